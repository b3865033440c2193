export * from './activation.js';
export * from './arithmetic.js';
export * from './comparison.js';
export * from './conversion.js';
export * from './logic.js';
export * from './transcendental.js';
