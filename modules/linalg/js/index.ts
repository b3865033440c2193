export * from './correlation.js';
export * from './diag.js';
export * as linalg from './linalg.js';
export * from './norms.js';
export * from './polynomials.js';
