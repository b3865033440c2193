// Steps that real tensors can skip.
import { DTYPES } from '../../../js/base/dtypes.js';
import { apply } from '../../../js/functions/reductions/arguments.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';

const isComplex = (x: Tensor): boolean => x.type.kind === 'c';
export const isSingle = (x: Tensor): boolean => x.type.width / x.type.lanes < 8;

export const realPart = (x: Tensor): Tensor<never> =>
  isComplex(x)
    ? run('Real', [x], { Tout: (isSingle(x) ? DTYPES.float32 : DTYPES.float64).name })
    : (x as never);

export const conjugate = (x: Tensor): Tensor<never> =>
  isComplex(x) ? apply('Conj', x) : (x as never);
