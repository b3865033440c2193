// Fourier transforms of any length, along one axis or two, and their frequencies.

import { type DefaultFloat, DTYPES } from '../../../js/base/dtypes.js';
import { checkWhole, invalid } from '../../../js/base/errors.js';
import { allAxes, axisOf, lengthOf, shapeFrom } from '../../../js/functions/axes.js';
import { toFloat } from '../../../js/functions/elementwise/promotion.js';
import type { RealLike } from '../../../js/functions/elementwise/result-types.js';
import { inverseOf, transposed } from '../../../js/functions/permuting.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';
import { type AxisOptions, alongAxis, extendTo, lastLength, splitOptions } from './axis.js';
import { asFloats, checkSize } from './designs.js';
import { type Spectrum, transformTypes } from './precision.js';

function toComplex(input: TensorLike): Tensor {
  const x = toFloat(input);
  return castTo(x, DTYPES[transformTypes(x).Tcomplex]);
}

/**
 * The discrete Fourier transform. Real input is taken as complex of the same precision.
 * @example
 * tl.spectral.fft([1, 2, 3, 4]); // [[10, 0], [-2, 2], [-2, 0], [-2, -2]]
 * tl.spectral.fft([[1, 2], [3, 4]], { axis: 0 }).real(); // [[4, 6], [-2, -2]]
 */
export function fft<X extends TensorLike>(input: X, options?: AxisOptions): Spectrum<X> {
  return alongAxis(toComplex(input), options?.axis ?? -1, (x) => run('FFT', [x]));
}

/**
 * The inverse of `fft`.
 * @example
 * tl.spectral.ifft([4, 2]); // [[3, 0], [1, 0]]
 */
export function ifft<X extends TensorLike>(input: X, options?: AxisOptions): Spectrum<X> {
  return alongAxis(toComplex(input), options?.axis ?? -1, (x) => run('IFFT', [x]));
}

/**
 * The first `fftLength / 2 + 1` bins of a real signal's transform. The signal is cut, or padded
 * with zeros, to `fftLength`.
 * @example
 * tl.spectral.rfft([1, 2, 3, 4]); // [[10, 0], [-2, 2], [-2, 0]]
 */
export function rfft<X extends TensorLike>(
  input: X,
  fftLength?: number | AxisOptions,
  options?: AxisOptions,
): Spectrum<X> {
  const [axis, length] = splitOptions(fftLength, options);
  const signal = toFloat(input);
  if (signal.type.kind !== 'f') invalid(`rfft takes a real signal, not ${signal.dtype}`);
  const types = transformTypes(signal);
  return alongAxis(castTo(signal, DTYPES[types.Treal]), axis, (x) => {
    if (length === undefined) return run('RFFT', [x, lastLength(x)], types);
    checkWhole('fftLength', length);
    return run('RFFT', [extendTo(x, length), [length]], types);
  });
}

/**
 * The inverse of `rfft`. For n bins the signal has 2(n - 1) samples, unless `fftLength` says so.
 * @example
 * tl.spectral.irfft(tl.spectral.rfft([1, 2, 3]), 3); // [1, 2, 3]
 */
export function irfft<X extends TensorLike>(
  input: X,
  fftLength?: number | AxisOptions,
  options?: AxisOptions,
): RealLike<Spectrum<X>> {
  const [axis, length] = splitOptions(fftLength, options);
  return alongAxis(toComplex(input), axis, (x) => {
    if (length === undefined) {
      const bins = lastLength(x);
      const even = Array.isArray(bins) ? [2 * bins[0] - 2] : run('Mul', [run('Sub', [bins, 1]), 2]);
      return run('IRFFT', [x, even], transformTypes(x));
    }
    checkWhole('fftLength', length);
    return run('IRFFT', [extendTo(x, (length >>> 1) + 1), [length]], transformTypes(x));
  });
}

export interface PlaneOptions {
  /** The two axes to transform; the last two unless given. */
  readonly axes?: readonly [number, number];
}

function overPlane(op: string, input: TensorLike, { axes }: PlaneOptions): Tensor<never> {
  const x = toComplex(input);
  if (!axes) return run(op, [x]);
  const plane = Array.from(axes, (axis) => axisOf(x, axis));
  if (plane.length !== 2 || plane[0] === plane[1]) invalid(`axes must be two axes, not [${axes}]`);
  const order = [...allAxes(x).filter((axis) => !plane.includes(axis)), ...plane];
  return transposed(run(op, [transposed(x, order)]), inverseOf(order));
}

/**
 * The discrete Fourier transform in two dimensions.
 * @example
 * tl.spectral.fft2([[1, 2], [3, 4]]); // [[[10, 0], [-2, 0]], [[-4, 0], [0, 0]]]
 */
export function fft2<X extends TensorLike>(input: X, options: PlaneOptions = {}): Spectrum<X> {
  return overPlane('FFT2D', input, options);
}

/**
 * The inverse of `fft2`.
 * @example
 * tl.spectral.ifft2([[10, -2], [-4, 0]]).real(); // [[1, 2], [3, 4]]
 */
export function ifft2<X extends TensorLike>(input: X, options: PlaneOptions = {}): Spectrum<X> {
  return overPlane('IFFT2D', input, options);
}

export interface ShiftOptions {
  /** One axis or several; every axis unless given. */
  readonly axis?: number | readonly number[];
  /** NumPy's name for the same. */
  readonly axes?: number | readonly number[];
}

function rollHalf(input: TensorLike, sign: number, { axis, axes }: ShiftOptions): Tensor<never> {
  if (axis !== undefined && axes !== undefined) invalid('axis and axes cannot both be given');
  const x = toTensor(input);
  const given = axis ?? axes ?? allAxes(x);
  const along = typeof given === 'number' ? [given] : Array.from(given);
  if (!along.length) return x as Tensor<never>;
  const lengths = toTensor(shapeFrom(along.map((it) => lengthOf(x, it))), DTYPES.int32);
  return run('Roll', [x, run('Mul', [run('FloorDiv', [lengths, 2]), sign]), along]);
}

/**
 * Moves frequency zero to the middle of each axis.
 * @example
 * tl.spectral.fftshift([0, 1, 2, -2, -1]); // [-2, -1, 0, 1, 2]
 */
export function fftshift<X extends TensorLike>(x: X, options: ShiftOptions = {}): Like<X> {
  return rollHalf(x, 1, options);
}

/**
 * The inverse of `fftshift`.
 * @example
 * tl.spectral.ifftshift([-2, -1, 0, 1, 2]); // [0, 1, 2, -2, -1]
 */
export function ifftshift<X extends TensorLike>(x: X, options: ShiftOptions = {}): Like<X> {
  return rollHalf(x, -1, options);
}

function frequencies(n: number, d: number, isOneSided: boolean): Tensor<never> {
  checkSize('n', n);
  if (!d || !Number.isFinite(d)) invalid(`the spacing d cannot be ${d}`);
  const spacing = 1 / (n * d);
  const bins = new Float64Array(isOneSided ? (n >>> 1) + 1 : n);
  return asFloats(bins.map((_, k) => (isOneSided || 2 * k < n ? k : k - n) * spacing));
}

/**
 * The frequency of each bin of the `fft` of `n` samples that are `d` apart.
 * @example
 * tl.spectral.fftfreq(4, 1 / 8); // [0, 2, -4, -2]
 */
export function fftfreq(n: number, d = 1): Tensor<DefaultFloat> {
  return frequencies(n, d, false);
}

/**
 * The same for `rfft`.
 * @example
 * tl.spectral.rfftfreq(4, 1 / 8); // [0, 2, 4]
 */
export function rfftfreq(n: number, d = 1): Tensor<DefaultFloat> {
  return frequencies(n, d, true);
}
