export * from './choosing.js';
export * from './distributions.js';
