export * from './arranging.js';
export * from './elementwise.js';
export * from './statistics.js';
