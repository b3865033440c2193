// What both entry points export.
export type { Dimension } from './base/dimensions.js';
export type { DataOf, DType, ItemOf } from './base/dtypes.js';
export { type ErrorCode, TensorletError } from './base/errors.js';
export type { CoreContext, MemoryInfo } from './context/context.js';
export type {} from './context/methods.js';
export { TensorBuffer } from './tensor/buffer.js';
export { Tensor } from './tensor/tensor.js';
export type { Attributes, StridedArray, TensorLike } from './tensor/types.js';
