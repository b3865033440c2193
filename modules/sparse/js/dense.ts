import { DTYPES } from '../../../js/base/dtypes.js';
import { asType, promote, typed } from '../../../js/functions/elementwise/promotion.js';
import type { Picked } from '../../../js/functions/elementwise/result-types.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';

/**
 * A tensor of `defaultValue`, by default zeros, with a value at each row of `sparseIndices`. A
 * scalar is the value of them all. The indices may come in any order, and the last of equals wins.
 * @example
 * tl.sparseToDense([[0, 1], [1, 0]], [5, 6], [2, 2], -1); // [[-1, 5], [6, -1]]
 */
export function sparseToDense<X extends TensorLike>(
  sparseIndices: TensorLike,
  sparseValues: X,
  outputShape: TensorLike,
): Like<X>;
export function sparseToDense<X extends TensorLike, V extends TensorLike>(
  sparseIndices: TensorLike,
  sparseValues: X,
  outputShape: TensorLike,
  defaultValue: V,
): Picked<X, V>;
export function sparseToDense(
  sparseIndices: TensorLike,
  sparseValues: TensorLike,
  outputShape: TensorLike,
  defaultValue?: TensorLike,
): Tensor {
  const given = typed(sparseIndices);
  const index = given instanceof Tensor && given.type === DTYPES.int32 ? given.type : DTYPES.int64;
  const [values, filler] = promote([sparseValues, defaultValue].filter((it) => it !== undefined));
  const zero = filler ?? (values.dtype === 'string' ? '' : asType(false, values.type));
  return run(
    'SparseToDense',
    [toTensor(given, index), toTensor(outputShape, index), values, zero],
    {
      validate_indices: false,
    },
  );
}
