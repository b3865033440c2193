export * as sparse from './sparse.js';
