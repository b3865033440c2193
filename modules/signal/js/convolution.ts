// Convolution and resampling along an axis.

import type { DefaultFloat } from '../../../js/base/dtypes.js';
import { checkWhole, invalid } from '../../../js/base/errors.js';
import { axisOf, cutAxis, knownLength } from '../../../js/functions/axes.js';
import { asType, promote, Use } from '../../../js/functions/elementwise/promotion.js';
import type { Promoted } from '../../../js/functions/elementwise/result-types.js';
import { type Centred, measurable } from '../../../js/functions/reductions/arguments.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { checkSize, remembered } from './designs.js';
import { windowedSinc } from './firwin.js';
import { byParts, checkVector, complexOf, partsOf } from './samples.js';
import { isWindowName, type WindowName, windowValues } from './window-shapes.js';

/** All of the overlap; as many as `x` has, from its middle; or only where one covers the other. */
export type ConvolveMode = 'full' | 'same' | 'valid';

export interface ConvolveOptions {
  readonly mode?: ConvolveMode;
  /** The axis of time; the last unless given. */
  readonly axis?: number;
  /** `'auto'`, the default, takes the faster. */
  readonly method?: 'auto' | 'direct' | 'fft';
}

export type Convolved<X, K, F extends DefaultFloat = DefaultFloat> = Tensor<
  Centred<Promoted<X, K, F>, F>['dtype']
>;

function convolveReal(x: Tensor, kernel: Tensor, options: ConvolveOptions): Tensor<never> {
  const { mode, axis = -1, method } = options;
  const [length, taps] = [knownLength(x, axis), knownLength(kernel, 0)];
  if (!(mode === 'valid' && length && taps && length < taps)) {
    return run('Convolve', [x, axis, kernel], { mode, method });
  }
  return cutAxis(run('Convolve', [x, axis, kernel], { method }), axis, length - 1, taps);
}

function convolveWith(
  values: unknown[],
  adapt: (kernel: Tensor) => Tensor,
  mode: ConvolveMode | ConvolveOptions | undefined,
  given: ConvolveOptions | undefined,
): Tensor<never> {
  if (typeof mode === 'object' && given) invalid('the options are given twice');
  if (mode && given?.mode) invalid('the mode is given twice');
  const options = typeof mode === 'object' ? mode : { ...given, mode: mode ?? given?.mode };
  const [x, taps] = promote(values, Use.Arithmetic).map(measurable);
  if (x.type.kind === 'S') invalid('x must be numbers, not string');
  checkVector('kernel', taps);
  const kernel = adapt(taps);
  if (x.type.kind !== 'c') return convolveReal(x, kernel, options);
  const weights = partsOf(kernel);
  const [[rr, ri], [ir, ii]] = partsOf(x).map((part) =>
    weights.map((it) => convolveReal(part, it, options)),
  );
  return complexOf(run('Sub', [rr, ii]), run('AddV2', [ri, ir]));
}

/**
 * Convolves each series with a vector, directly or by FFT. Either way whole numbers are exact, and
 * a NaN or an outlier reaches only the outputs that it is a term of.
 * @example
 * tl.signal.convolve([1, 2, 3], [1, 10]); // [1, 12, 23, 30]
 * tl.signal.convolve([[1], [2], [3]], [1, 1], 'valid', { axis: 0 }); // [[3], [5]]
 */
export function convolve<X extends TensorLike, K extends TensorLike>(
  x: X,
  kernel: K,
  mode?: ConvolveMode | ConvolveOptions,
  options?: ConvolveOptions,
): Convolved<X, K> {
  return convolveWith([x, kernel], (taps) => taps, mode, options);
}

function reversedConjugate(kernel: Tensor): Tensor {
  const reversed = run('ReverseV2', [kernel, [0]]);
  return kernel.type.kind === 'c' ? run('Conj', [reversed]) : reversed;
}

/**
 * The cross-correlation of each series with a vector. In the full mode, output `i` is for a lag of
 * `i - (kernel.length - 1)`.
 * @example
 * tl.signal.correlate([1, 2, 3], [1, 10]); // [10, 21, 32, 3]
 */
export function correlate<X extends TensorLike, K extends TensorLike>(
  x: X,
  kernel: K,
  mode?: ConvolveMode | ConvolveOptions,
  options?: ConvolveOptions,
): Convolved<X, K> {
  return convolveWith([x, kernel], reversedConjugate, mode, options);
}

export interface ResamplePolyOptions {
  /** The axis of time; the last unless given. */
  readonly axis?: number;
  /** The window of the low-pass filter, `['kaiser', 5]` unless given; or that filter's own taps. */
  readonly window?: WindowName | TensorLike;
}

const commonFactor = (a: number, b: number): number => (b ? commonFactor(b, a % b) : a);

/** The filter reaches over this many zeros of its sinc on each side. */
const ZERO_CROSSINGS = 10;

function antiAliasing(rate: number, window: WindowName): Float64Array {
  const taps = 2 * ZERO_CROSSINGS * rate + 1;
  checkSize('the number of taps for this ratio', taps);
  // This checks the window, before its name goes into a key.
  windowValues(window, 1, false);
  return remembered(`sinc ${rate} ${window}`, taps, () =>
    windowedSinc(taps, [0, 1 / rate], window),
  );
}

/**
 * Changes the sampling rate by `up / down`, through a low-pass filter with no delay. `n` samples
 * give `ceil(n * up / down)`, and beyond its ends the signal counts as zero.
 * @example
 * tl.signal.resamplePoly(tl.zeros([4800]), 16000, 48000).shape; // [1600]
 * tl.signal.resamplePoly([2, 4], 2, 1, { window: [0.25, 0.5, 0.25] }); // [2, 3, 4, 2]
 */
export function resamplePoly<X extends TensorLike>(
  x: X,
  up: number,
  down: number,
  options: ResamplePolyOptions = {},
): Centred<X> {
  checkWhole('up', up);
  checkWhole('down', down);
  const { window = ['kaiser', 5] } = options;
  const factor = commonFactor(up, down);
  const rates = { up: up / factor, down: down / factor };
  const signal = measurable(x);
  const axis = axisOf(signal, options.axis ?? -1);
  if (up === down) return byParts(signal, (part) => part);
  const taps = isWindowName(window) ? antiAliasing(Math.max(up, down) / factor, window) : window;
  return byParts(signal, (part) => {
    const unscaled = asType(taps, part.type);
    checkVector('window', unscaled);
    const kernel = rates.up > 1 ? run('Mul', [unscaled, rates.up]) : unscaled;
    return run('Convolve', [part, axis, kernel], { mode: 'same', ...rates });
  });
}
