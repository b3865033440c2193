// Filters that fit lines and polynomials.

import { DTYPES } from '../../../js/base/dtypes.js';
import { checkWhole, invalid } from '../../../js/base/errors.js';
import { allAxes, axisOf, cutAxis, lengthOf } from '../../../js/functions/axes.js';
import { type Centred, measurable } from '../../../js/functions/reductions/arguments.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { checkSize, remembered } from './designs.js';
import { byParts } from './samples.js';

export interface DetrendOptions {
  /** The axis of time; the last unless given. */
  readonly axis?: number;
  /** `'linear'` unless given; `'constant'` takes off only the mean. */
  readonly type?: 'linear' | 'constant';
  /** Rising indices, at each of which a new line starts. */
  readonly bp?: readonly number[];
}

/**
 * Each series less its least-squares line.
 * @example
 * tl.signal.detrend([1, 5, 3]); // [-1, 2, -1]
 * tl.signal.detrend([1, 5, 3], { type: 'constant' }); // [-2, 2, 0]
 */
export function detrend<X extends TensorLike>(x: X, options: DetrendOptions = {}): Centred<X> {
  const { axis = -1, type, bp = [] } = options;
  const starts = [0, ...bp];
  for (let i = 1; i < starts.length; i++) checkWhole('a breakpoint', starts[i], starts[i - 1]);
  const remove = (piece: Tensor): Tensor => run('Detrend', [piece, axis], { type });
  return byParts(measurable(x), (part) => {
    if (!bp.length || type === 'constant') return remove(part);
    const pieces = starts.map((start, i) => cutAxis(part, axis, start, starts[i + 1] ?? null));
    return run('ConcatV2', [...pieces.map(remove), axis]);
  });
}

export interface SavgolOptions {
  /** The axis of time; the last unless given. */
  readonly axis?: number;
  /** Which derivative of the fit to give; 0 unless given. */
  readonly deriv?: number;
  /** The spacing of the samples, for a derivative; 1 unless given. */
  readonly delta?: number;
  /** `'interp'`, the default, fits each end's own window. The others extend the signal. */
  readonly mode?: 'interp' | 'mirror' | 'nearest' | 'wrap' | 'constant';
  /** What `'constant'` extends it with; 0 unless given. */
  readonly cval?: number;
}

/**
 * A derivative at `t`, from the window's middle, of each of the first `terms` polynomials that are
 * orthonormal over its samples. Unlike powers of t, these need no system to be solved.
 */
function gramPolynomials(length: number, terms: number, t: number, deriv: number): number[] {
  const step = (k: number): number =>
    k * Math.sqrt((length ** 2 - k ** 2) / (16 * k ** 2 - 4) || 0);
  let lower: number[] = [];
  for (let d = 0; d <= Math.min(deriv, terms); d++) {
    const values = [d ? 0 : 1 / Math.sqrt(length)];
    for (let k = 0; k + 1 < terms; k++) {
      const earlier = k ? step(k) * values[k - 1] : 0;
      values.push((t * values[k] + (d ? d * lower[k] : 0) - earlier) / step(k + 1));
    }
    lower = values;
  }
  return lower;
}

/** The kernel, and the matrices from a window to its fit and from that to the outputs. */
function savgolWeights(length: number, terms: number, deriv: number, delta: number) {
  const scale = delta ** -deriv;
  const outputAt = (t: number) => gramPolynomials(length, terms, t, deriv).map((it) => it * scale);
  const middle = outputAt(0);
  const [kernel, analysis, synthesis] = [1, terms, terms].map((n) => new Float64Array(n * length));
  for (let i = 0; i < length; i++) {
    const t = i - (length - 1) / 2;
    for (const [k, value] of gramPolynomials(length, terms, t, 0).entries()) {
      analysis[k * length + i] = value;
      kernel[length - 1 - i] += value * middle[k];
    }
    synthesis.set(outputAt(t), i * terms);
  }
  return { kernel, analysis, synthesis };
}

/** Extends an axis far enough for a window of `length` at every sample. */
function extendFor(x: Tensor, axis: number, length: number, options: SavgolOptions): Tensor {
  const margins = [(length - 1) >>> 1, length >>> 1];
  if (options.mode === 'constant') {
    const paddings = allAxes(x).map((it) => (it === axis ? margins : [0, 0]));
    return run('PadV2', [x, paddings, options.cval ?? 0]);
  }
  const count = toTensor(lengthOf(x, axis), DTYPES.int32);
  const last = run('Sub', [count, 1]);
  const folded = (indices: Tensor): Tensor => {
    if (options.mode === 'wrap') return run('FloorMod', [indices, count]);
    if (options.mode === 'nearest') return run('Minimum', [run('Maximum', [indices, 0]), last]);
    const turned = run('FloorMod', [indices, run('Maximum', [run('Mul', [last, 2]), 1])]);
    return run('Sub', [last, run('Abs', [run('Sub', [turned, last])])]);
  };
  const [head, tail] = [-margins[0], count].map((start, i) => {
    const indices = run('AddV2', [run('Range', [0, margins[i], 1], { Tidx: 'int32' }), start]);
    return run('GatherV2', [x, folded(indices), axis]);
  });
  return run('ConcatV2', [head, x, tail, axis]);
}

/**
 * The Savitzky-Golay filter: at each sample, the value of the polynomial of that `order` that best
 * fits the `length` samples around it.
 * @example
 * tl.signal.savgolFilter([0, 3, 0, 3, 0], 3, 1); // [1, 1, 2, 1, 1]
 * tl.signal.savgolFilter([1, 4, 9, 16], 3, 2, { deriv: 1 }); // [2, 4, 6, 8]
 */
export function savgolFilter<X extends TensorLike>(
  x: X,
  length: number,
  order: number,
  options: SavgolOptions = {},
): Centred<X> {
  const { deriv = 0, delta = 1, mode = 'interp' } = options;
  checkSize('length', length);
  checkWhole('order', order, 0);
  checkWhole('deriv', deriv, 0);
  if (order >= length) invalid(`order must be less than the length of ${length}, not ${order}`);
  if (!delta || !Number.isFinite(delta)) invalid(`delta cannot be ${delta}`);
  const terms = order + 1;
  checkSize('length × order', length * terms);
  const signal = measurable(x);
  const axis = axisOf(signal, options.axis ?? -1);
  const key = `savgol ${length} ${terms} ${deriv} ${delta}`;
  const { kernel, analysis, synthesis } = remembered(key, length * terms, () =>
    savgolWeights(length, terms, deriv, delta),
  );
  return byParts(signal, (part) => {
    const taps = toTensor(kernel, part.type);
    if (mode !== 'interp') {
      const extended = extendFor(part, axis, length, options);
      return run('Convolve', [extended, axis, taps], { mode: 'valid' });
    }
    const fit = [
      toTensor(analysis, undefined, [terms, length]),
      toTensor(synthesis, undefined, [length, terms]),
    ];
    return run('ConvolveFitted', [part, axis, taps, ...fit]);
  });
}
