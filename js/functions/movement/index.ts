export * from './arranging.js';
export * from './creating.js';
export * from './indexing.js';
export * from './joining.js';
export * from './padding.js';
export * from './ranked.js';
export * from './shapes.js';
export * from './slicing.js';
