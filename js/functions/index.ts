// Every function here becomes a function of a context, and a module a group such as `tl.image`.
export * from '../graph/functions.js';
export * from './core.js';
export * from './dense/index.js';
export * from './maps/index.js';
export * from './movement/index.js';
export * from './signal/index.js';
export * from './statistics/index.js';
