// The functions of `tl.signal`.

export { hilbert, welch } from './analysis.js';
export { butter } from './butter.js';
export { convolve, correlate, resamplePoly } from './convolution.js';
export { firwin } from './firwin.js';
export { detrend, savgolFilter } from './fitting.js';
export { frame, inverseStft, stft } from './frames.js';
export { findPeaks } from './peaks.js';
export { filtfilt, lfilter, sosfilt, sosfiltfilt } from './recursion.js';
export { getWindow, hammingWindow, hannWindow } from './windows.js';
