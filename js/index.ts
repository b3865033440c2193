export { type Context, createContext, type MemoryInfo } from './context.js';
export type { Attributes } from './core/attributes.js';
export { TensorBuffer } from './core/buffer.js';
export type { StridedArray, TensorLike } from './core/convert.js';
export type { DataOf, DType, ItemOf } from './core/dtypes.js';
export { type ErrorCode, TensorletError } from './core/errors.js';
export type { ContextOptions } from './core/options.js';
export { Tensor } from './core/tensor.js';
export * from './graph/index.js';
