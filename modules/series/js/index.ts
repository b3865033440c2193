export * from './columns.js';
export * from './correlation.js';
export * from './groups.js';
export * from './rolling.js';
export * from './sampling.js';
export * from './series.js';
