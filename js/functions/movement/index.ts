export * from './arranging.js';
export * from './creating.js';
export * from './joining.js';
export * from './shapes.js';
export * from './slicing.js';
