export * from './batch-norm.js';
export * from './blocks.js';
export * from './convolution.js';
export * from './layers.js';
export * from './pooling.js';
export * from './softmax.js';
