export type { GraphSource, LoadOptions } from '../../models/js/sources.js';
export type {} from './install.js';
