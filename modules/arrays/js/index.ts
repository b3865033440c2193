export * from './arranging.js';
export * from './elementwise.js';
export * from './ensure-shape.js';
export * from './statistics.js';
