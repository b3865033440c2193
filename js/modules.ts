// `tensorlet/modules`: what the `use` option of `tensorlet/core` takes.
export * from '../modules/graphs/js/types.js';
export * from '../modules/streams/js/types.js';
export * from '../modules/tensorflow/js/types.js';
export * from './generated/modules.js';
