export * from './groups.js';
export * from './labels.js';
export * as math from './math.js';
export * from './order.js';
