export * from './convolution.js';
export * from './matrix.js';
export * from './pooling.js';
