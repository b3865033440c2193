// `tensorlet/npy`: NumPy's .npy and .npz files, in and out.
export { fromNpy, toNpy } from './array.js';
export { fromNpz, toNpz } from './archive.js';
export type { FileBytes } from './input.js';
