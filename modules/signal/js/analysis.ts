// Power spectra and the analytic signal.

import { type DefaultFloat, DTYPES } from '../../../js/base/dtypes.js';
import { checkWhole, invalid } from '../../../js/base/errors.js';
import {
  axisOf,
  cutAxis,
  describe,
  knownLength,
  lengthOf,
  shapeFrom,
} from '../../../js/functions/axes.js';
import { asType } from '../../../js/functions/elementwise/promotion.js';
import type { ComplexLike } from '../../../js/functions/elementwise/result-types.js';
import { moveTo } from '../../../js/functions/permuting.js';
import type { Measured } from '../../../js/functions/reductions/arguments.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { extendTo } from './axis.js';
import { checkPositive } from './designs.js';
import { frame } from './frames.js';
import { transformTypes } from './precision.js';
import { complexOf, realSignal } from './samples.js';
import { rfft, rfftfreq } from './spectral.js';
import { isWindowName, type WindowName, windowValues } from './window-shapes.js';

export interface WelchOptions {
  /** The axis of time, which becomes that of frequency; the last unless given. */
  readonly axis?: number;
  /** The sampling rate; 1 unless given. */
  readonly fs?: number;
  /** The samples in a segment: 256 unless given, and no more than the signal has. */
  readonly nperseg?: number;
  /** The samples that two segments share; half of them unless given. */
  readonly noverlap?: number;
  /** The length to which a segment is padded. */
  readonly nfft?: number;
  /** A name, taken as periodic, or the values; `'hann'` unless given. */
  readonly window?: WindowName | TensorLike;
  /** What is taken off each segment; its mean unless given. */
  readonly detrend?: 'constant' | 'linear' | boolean;
  /** Power for each unit of frequency, the default; or the power of a tone at that frequency. */
  readonly scaling?: 'density' | 'spectrum';
}

function segmentWindow(x: Tensor, { window = 'hann', nperseg }: WelchOptions): Tensor {
  const samples = knownLength(x, -1) ?? Number.POSITIVE_INFINITY;
  if (nperseg !== undefined) checkWhole('nperseg', nperseg);
  if (!samples) invalid('x has no samples');
  if (isWindowName(window)) {
    return toTensor(windowValues(window, Math.min(nperseg ?? 256, samples), true), x.type);
  }
  const values = asType(window, x.type);
  const length = values.rank === 1 && knownLength(values, 0);
  if (!length || length > samples || length !== (nperseg ?? length)) {
    invalid(
      `window must be a vector of nperseg values, no more than x has, not ${describe(values)}`,
    );
  }
  return values;
}

function detrended(segments: Tensor, how: WelchOptions['detrend']): Tensor {
  if (how === 'linear') return run('Detrend', [segments, -1]);
  return how ? run('Sub', [segments, run('Mean', [segments, -1], { keep_dims: true })]) : segments;
}

/**
 * Welch's estimate of the power spectrum: the mean over overlapping, windowed segments, with the
 * negative frequencies folded in.
 * @example
 * const options = { fs: 8, window: 'boxcar', scaling: 'spectrum' };
 * const { frequencies, power } = tl.signal.welch([2, 0, -2, 0], options);
 * frequencies; // [0, 2, 4]
 * power; // [0, 2, 0]
 */
export function welch<X extends TensorLike>(
  x: X,
  options: WelchOptions = {},
): { frequencies: Tensor<DefaultFloat>; power: Measured<X> } {
  const { axis = -1, fs = 1, detrend = true } = options;
  checkPositive('fs', fs);
  const signal = moveTo(realSignal(x), axis, -1);
  const window = segmentWindow(signal, options);
  const length = window.dim(0);
  const { noverlap = length >>> 1, nfft = length } = options;
  checkWhole('noverlap', noverlap, 0);
  checkWhole('nfft', nfft, length);
  if (noverlap >= length) invalid(`noverlap must be less than nperseg, ${length}, not ${noverlap}`);
  const segments = detrended(frame(signal, length, length - noverlap), detrend);
  const parts = run('Bitcast', [rfft(run('Mul', [segments, window]), nfft)], {
    type: signal.dtype,
  });
  const squares = run('Sum', [run('Mean', [run('Square', [parts]), -3]), -1]);
  const unit =
    options.scaling === 'spectrum'
      ? run('Square', [run('Sum', [window, 0])])
      : run('Mul', [run('Sum', [run('Square', [window]), 0]), fs]);
  const folds = new Float64Array((nfft >>> 1) + 1).fill(1).fill(2, 1, Math.ceil(nfft / 2));
  const weights = run('RealDiv', [toTensor(folds, signal.type), unit]);
  const power = moveTo(run('Mul', [squares, weights]), -1, axis);
  return { frequencies: rfftfreq(nfft, 1 / fs), power };
}

export interface HilbertOptions {
  /** The axis of time; the last unless given. */
  readonly axis?: number;
  /** The length to which the signal is cut or padded. */
  readonly n?: number;
}

export type Analytic<X, F extends DefaultFloat = DefaultFloat> = Tensor<
  ComplexLike<Measured<X, F>, F>['dtype']
>;

/**
 * The analytic signal: `x`, with its Hilbert transform as the imaginary part. Its magnitude is the
 * envelope.
 * @example
 * tl.signal.hilbert([1, 0, -1, 0]); // [[1, 0], [0, 1], [-1, 0], [0, -1]]
 */
export function hilbert<X extends TensorLike>(x: X, options: HilbertOptions = {}): Analytic<X> {
  const { n } = options;
  let signal = realSignal(x);
  const axis = axisOf(signal, options.axis ?? -1);
  signal = moveTo(signal, axis, -1);
  if (n !== undefined) {
    checkWhole('n', n);
    signal = cutAxis(extendTo(signal, n), -1, 0, n);
  }
  const types = transformTypes(signal);
  const length = shapeFrom([n ?? lengthOf(signal, -1)]);
  // The bins that must be real become imaginary, and the inverse then ignores them.
  const turn = castTo(toTensor(Float32Array.of(0, -1), DTYPES.complex64), DTYPES[types.Tcomplex]);
  const turned = run('Mul', [run('RFFT', [signal, length], types), turn]);
  return moveTo(complexOf(signal, run('IRFFT', [turned, length], types)), -1, axis);
}
