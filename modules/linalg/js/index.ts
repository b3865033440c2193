export * from './correlation.js';
export * as linalg from './linalg.js';
