// `tensorlet/npy`: NumPy's .npy and .npz files, in and out.

export { fromNpz, toNpz } from './archive.js';
export { fromNpy, toNpy } from './array.js';
export { datesOf } from './dates.js';
export type { FileBytes } from './input.js';
