// Making tensors and buffers, and calling raw ops.

import { type DefaultFloat, type DType, optionalType } from '../base/dtypes.js';
import { checkArray } from '../base/errors.js';
import { integersOf } from '../base/values.js';
import { current } from '../lifetimes/runtime.js';
import { TensorBuffer } from '../tensor/buffer.js';
import { toTensor } from '../tensor/convert.js';
import { runAll } from '../tensor/dispatch.js';
import type { Tensor } from '../tensor/tensor.js';
import type { Attributes, Like, TensorLike } from '../tensor/types.js';
import { createHandle } from '../wasm/handles.js';
import { addressAt, sizeAt } from '../wasm/header.js';

/**
 * Copies values into a tensor. A typed array keeps its dtype unless one is given.
 * @example
 * tl.tensor([1, 2, 3, 4], [2, 2], 'int32'); // [[1, 2], [3, 4]]
 */
export function tensor<V extends TensorLike>(values: V, shape?: readonly number[] | null): Like<V>;
export function tensor<D extends DType>(
  values: TensorLike | null,
  shape: readonly number[] | null | undefined,
  dtype: D,
): Tensor<D>;
export function tensor(values: unknown, shape?: unknown, dtype?: DType): Tensor {
  return toTensor(values, optionalType(dtype), shape);
}

/**
 * A tensor of rank 0.
 * @example
 * tl.scalar(3, 'int32'); // 3
 */
export function scalar<V extends TensorLike>(value: V): Like<V>;
export function scalar<D extends DType>(value: TensorLike, dtype: D): Tensor<D>;
export function scalar(value: TensorLike, dtype?: DType): Tensor {
  return tensor(value, [], dtype as DType);
}

/**
 * A second handle on the same storage, with a lifetime of its own.
 * @example
 * tl.clone([1, 2]); // [1, 2]
 */
export const clone = <X extends TensorLike>(x: X): Like<X> => toTensor(x) as Like<X>;

/**
 * A mutable buffer of zeros.
 * @example
 * tl.buffer([2], 'int32').freeze(); // [0, 0]
 */
export function buffer<D extends DType = DefaultFloat>(
  shape: readonly number[],
  dtype?: D,
): TensorBuffer<D> {
  const rt = current;
  const type = optionalType(dtype) ?? rt.defaultFloat;
  const made = new TensorBuffer<D>(rt, createHandle(rt, type, integersOf('shape', shape), true));
  const start = addressAt(rt, made.slot);
  rt.heap.u8.fill(0, start, start + sizeAt(rt, made.slot) * type.width);
  return made;
}

/**
 * TensorFlow's raw op: inputs flat, attributes by their `NodeDef` names, always a list of outputs.
 * @example
 * tl.op('Squeeze', [[[1, 2]]], { squeeze_dims: [0] })[0]; // [1, 2]
 */
export function op(
  type: string,
  inputs: readonly TensorLike[] = [],
  attrs?: Attributes,
  options?: { name?: string },
): Tensor[] {
  checkArray('the inputs of an op', inputs);
  return runAll(type, inputs, attrs, options?.name);
}
