export * as linalg from './linalg.js';
export * from './polynomials.js';
