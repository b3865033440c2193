import { exerciseEntry } from '../../entries.js';

export const GET = async ({ url }) => Response.json(await exerciseEntry(url));
