export * from './sampling.js';
export * from './series.js';
