// The two precisions that Fourier transforms come in.
import type { Tensor } from '../../core/tensor.js';

export type ComplexTensor = Tensor<'complex64' | 'complex128'>;

/** The type attributes of a transform that loses nothing of `x`, a float or complex tensor. */
export const transformTypes = ({ type }: Tensor) =>
  type.width / type.lanes === 8
    ? ({ Treal: 'float64', Tcomplex: 'complex128' } as const)
    : ({ Treal: 'float32', Tcomplex: 'complex64' } as const);
