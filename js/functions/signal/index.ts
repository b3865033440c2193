export * as image from './image.js';
export * from './pixels.js';
export * from './random.js';
export * as signal from './signal.js';
export * as sparse from './sparse.js';
export * from './spectral.js';
export * as spectral from './spectral.js';
export * as string from './string.js';
