export * from './histograms.js';
export * from './quantiles.js';
