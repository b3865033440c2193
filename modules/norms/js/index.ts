export * from './correlation.js';
export * from './norms.js';
