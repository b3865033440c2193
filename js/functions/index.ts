// Every function here becomes a function of a context.
export * from './core.js';
export * from './elementwise/index.js';
export * from './movement/index.js';
export * from './reductions/index.js';
