export * from './dense.js';
export * as sparse from './sparse.js';
