export * as signal from './signal.js';
export * from './spectral.js';
export * as spectral from './spectral.js';
