export * from './groups.js';
export * from './order.js';
