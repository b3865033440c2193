// The two precisions that Fourier transforms come in.

import type { DefaultFloat } from '../../../js/base/dtypes.js';
import type { ComplexLike, FloatLike } from '../../../js/functions/elementwise/result-types.js';
import type { Tensor } from '../../../js/tensor/tensor.js';

export type Spectrum<X, F extends DefaultFloat = DefaultFloat> = Tensor<
  ComplexLike<FloatLike<X, F>>['dtype']
>;

/** The type attributes of a transform that loses nothing of `x`, a float or complex tensor. */
export const transformTypes = (x: Tensor) =>
  x.type.width / x.type.lanes === 8
    ? ({ Treal: 'float64', Tcomplex: 'complex128' } as const)
    : ({ Treal: 'float32', Tcomplex: 'complex64' } as const);
