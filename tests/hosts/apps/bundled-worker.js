import { exerciseEntry } from './entries.js';
import { reportOf } from './exercise.js';

self.onmessage = async ({ data }) => postMessage(await reportOf(exerciseEntry(data)));
