export type {} from './install.js';
export type { GraphSource, LoadOptions } from './sources.js';
