// Fourier transforms along the last axis, of any length.

import { DTYPES } from '../../../js/base/dtypes.js';
import { checkWhole, invalid } from '../../../js/base/errors.js';
import { toFloat } from '../../../js/functions/elementwise/promotion.js';
import type { RealLike } from '../../../js/functions/elementwise/result-types.js';
import { castTo } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { extendTo, lastLength } from './axis.js';
import { type Spectrum, transformTypes } from './precision.js';

function toComplex(input: TensorLike): Tensor {
  const x = toFloat(input);
  return castTo(x, DTYPES[transformTypes(x).Tcomplex]);
}

/**
 * The discrete Fourier transform. Real input is taken as complex of the same precision.
 * @example
 * tl.spectral.fft([1, 2, 3, 4]); // [[10, 0], [-2, 2], [-2, 0], [-2, -2]]
 */
export function fft<X extends TensorLike>(input: X): Spectrum<X> {
  return run('FFT', [toComplex(input)]);
}

/**
 * The inverse of `fft`.
 * @example
 * tl.spectral.ifft([4, 2]); // [[3, 0], [1, 0]]
 */
export function ifft<X extends TensorLike>(input: X): Spectrum<X> {
  return run('IFFT', [toComplex(input)]);
}

/**
 * The first `fftLength / 2 + 1` bins of a real signal's transform. The signal is cut, or padded
 * with zeros, to `fftLength`.
 * @example
 * tl.spectral.rfft([1, 2, 3, 4]); // [[10, 0], [-2, 2], [-2, 0]]
 */
export function rfft<X extends TensorLike>(input: X, fftLength?: number): Spectrum<X> {
  let x = toFloat(input);
  if (x.type.kind !== 'f') invalid(`rfft takes a real signal, not ${x.dtype}`);
  const types = transformTypes(x);
  x = castTo(x, DTYPES[types.Treal]);
  if (fftLength == null) return run('RFFT', [x, lastLength(x)], types);
  checkWhole('fftLength', fftLength);
  return run('RFFT', [extendTo(x, fftLength), [fftLength]], types);
}

/**
 * The inverse of `rfft`. For n bins the signal has 2(n - 1) samples, unless `fftLength` says so.
 * @example
 * tl.spectral.irfft(tl.spectral.rfft([1, 2, 3]), 3); // [1, 2, 3]
 */
export function irfft<X extends TensorLike>(input: X, fftLength?: number): RealLike<Spectrum<X>> {
  const x = toComplex(input);
  if (fftLength == null) {
    const bins = lastLength(x);
    const length = Array.isArray(bins) ? [2 * bins[0] - 2] : run('Mul', [run('Sub', [bins, 1]), 2]);
    return run('IRFFT', [x, length], transformTypes(x));
  }
  checkWhole('fftLength', fftLength);
  return run('IRFFT', [extendTo(x, (fftLength >>> 1) + 1), [fftLength]], transformTypes(x));
}
