// Casts, and the parts of complex numbers.

import { DTYPES, type DType, dtypeNamed, promoteTypes } from '../../base/dtypes.js';
import { castTo } from '../../tensor/convert.js';
import { run } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { Like, TensorLike } from '../../tensor/types.js';
import { partOf, unless } from './apply.js';
import { asType, isTensor, promote, tensorOf, toFloat, typed, Use, weakType } from './promotion.js';
import type { Blended, ComplexLike, PartLike, RealLike } from './result-types.js';

/**
 * Converts to another dtype, whatever that loses. Floats are truncated into integers and saturate,
 * with NaN as 0; integers wrap; whatever is not zero is true.
 * @example
 * tl.cast([1.9, -1.9, 300], 'int8'); // [1, -1, 127]
 */
export function cast<D extends DType>(x: TensorLike, dtype: D): Tensor<D> {
  const given = typed(x);
  // Plain numbers keep all their digits until the cast, whatever the default float.
  const value = isTensor(given) ? given : asType(given, weakType(given) ?? DTYPES.float64);
  return castTo(value, dtypeNamed(dtype)) as Tensor<D>;
}

/**
 * Complex numbers from their parts: complex128 if those are float64.
 * @example
 * tl.complex([1, 2], [3, 4]); // [[1, 3], [2, 4]]
 */
export function complex<A extends TensorLike, B extends TensorLike>(
  re: A,
  im: B,
): ComplexLike<Blended<[A, B]>> {
  const parts = promote([re, im], Use.Arithmetic).map((part) => toFloat(part));
  const type = promoteTypes(parts[0].type, DTYPES.float32);
  const Tout = promoteTypes(type, DTYPES.complex64).name;
  return run(
    'Complex',
    parts.map((part) => castTo(part, type)),
    { Tout },
  );
}

/**
 * The real part.
 * @example
 * tl.real(tl.complex(3, 4)); // 3
 */
export function real<X extends TensorLike>(x: X): RealLike<X> {
  const value = tensorOf(x);
  return value.type.kind === 'c' ? partOf('Real', value) : (value as never);
}

/**
 * The imaginary part.
 * @example
 * tl.imag(tl.complex(3, 4)); // 4
 */
export function imag<X extends TensorLike>(x: X): PartLike<X> {
  return partOf('Imag', tensorOf(x));
}

/**
 * The angle of a complex number, from -pi to pi.
 * @example
 * tl.angle(tl.complex(0, 2)); // 1.571
 */
export function angle<X extends TensorLike>(x: X): PartLike<X> {
  return partOf('Angle', tensorOf(x));
}

/**
 * The complex conjugate.
 * @example
 * tl.conj(tl.complex([3], [4])); // [[3, -4]]
 */
export function conj<X extends TensorLike>(x: X): Like<X> {
  return unless('biuf', 'Conj', x);
}
