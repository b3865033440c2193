export * from './matrices.js';
export * from './tensors.js';
