// TF.js's constructors that insist on a rank.

import { shapeText } from '../../base/dimensions.js';
import { type DType, optionalType } from '../../base/dtypes.js';
import { invalid } from '../../base/errors.js';
import { toTensor } from '../../tensor/convert.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { DTypeOf, TensorLike } from '../../tensor/types.js';

type Constructor = <V extends TensorLike, D extends DType = DTypeOf<V>>(
  values: V,
  shape?: readonly number[] | null,
  dtype?: D,
) => Tensor<D>;

const ofRank =
  (rank: number): Constructor =>
  (values, shape, dtype) => {
    const x = toTensor(values, optionalType(dtype), shape);
    return x.rank === rank
      ? (x as never)
      : invalid(`the values have shape ${shapeText(x.staticShape)}, not rank ${rank}`);
  };

/**
 * `tensor` for a vector.
 * @example
 * tl.tensor1d([1, 2], 'int32'); // [1, 2]
 */
export const tensor1d = <V extends TensorLike, D extends DType = DTypeOf<V>>(
  values: V,
  dtype?: D,
): Tensor<D> => ofRank(1)(values, null, dtype);

/**
 * `tensor` for a matrix.
 * @example
 * tl.tensor2d([1, 2], [2, 1]); // [[1], [2]]
 */
export const tensor2d: Constructor = ofRank(2);

/**
 * `tensor` for rank 3.
 * @example
 * tl.tensor3d([1, 2], [1, 1, 2]); // [[[1, 2]]]
 */
export const tensor3d: Constructor = ofRank(3);

/**
 * `tensor` for rank 4.
 * @example
 * tl.tensor4d([1, 2], [1, 1, 1, 2]); // [[[[1, 2]]]]
 */
export const tensor4d: Constructor = ofRank(4);

/**
 * `tensor` for rank 5.
 * @example
 * tl.tensor5d([1, 2], [1, 1, 1, 1, 2]); // [[[[[1, 2]]]]]
 */
export const tensor5d: Constructor = ofRank(5);

/**
 * `tensor` for rank 6.
 * @example
 * tl.tensor6d([1, 2], [1, 1, 1, 1, 1, 2]); // [[[[[[1, 2]]]]]]
 */
export const tensor6d: Constructor = ofRank(6);
