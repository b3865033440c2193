export * from './diag.js';
export * from './matrices.js';
export * from './tensors.js';
