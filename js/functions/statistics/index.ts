export * from './groups.js';
export * from './moments.js';
export * from './order.js';
export * from './reductions.js';
export * from './sampling.js';
export * from './series.js';
