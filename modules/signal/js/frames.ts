// Frames, and the short-time Fourier transform and its inverse.

import { DTYPES } from '../../../js/base/dtypes.js';
import { checkWhole, invalid } from '../../../js/base/errors.js';
import {
  allAxes,
  axisOf,
  cutAxis,
  describe,
  isEmpty,
  knownLength,
  lengthOf,
  shapeFrom,
} from '../../../js/functions/axes.js';
import { asType, toFloat } from '../../../js/functions/elementwise/promotion.js';
import type { RealLike } from '../../../js/functions/elementwise/result-types.js';
import { zeros } from '../../../js/functions/movement/creating.js';
import { inverseOf, moveTo, transposed } from '../../../js/functions/permuting.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';
import { type AxisOptions, extendTo, padEndOf, splitOptions } from './axis.js';
import { type Spectrum, transformTypes } from './precision.js';
import { checkVector } from './samples.js';
import { irfft, rfft } from './spectral.js';
import { hannWindow } from './windows.js';

/**
 * An image has two axes for signals. One that may be time keeps the first to itself, so that it can
 * stream, and all the others share the second.
 */
function cutMany(x: Tensor, leading: number[], length: number, step: number): Tensor {
  const first = leading.find((axis) => knownLength(x, axis) === undefined) ?? 0;
  const order = [first, ...leading.filter((axis) => axis !== first)];
  const sizes = order.map((axis) => lengthOf(x, axis));
  const rows = sizes
    .slice(1)
    .reduce((a, b) =>
      typeof a === 'number' && typeof b === 'number' ? a * b : run('Mul', [a, b]),
    );
  const moved = transposed(x, [...order, x.rank - 1]);
  const merged = run('Reshape', [moved, shapeFrom([sizes[0], rows, lengthOf(x, -1)])]);
  const frames = cut(merged, length, step);
  const apart = run('Reshape', [frames, shapeFrom([...sizes, lengthOf(frames, 2), length])]);
  return transposed(apart, [...inverseOf(order), x.rank - 1, x.rank]);
}

/** A signal is one row of an image, and its frames are that image's patches. */
function cut(x: Tensor, length: number, step: number): Tensor {
  const samples = knownLength(x, -1);
  const leading = allAxes(x).slice(0, -1);
  if (isEmpty(x) && samples !== undefined) {
    const frames = Math.floor((samples - length) / step) + 1;
    return zeros(shapeFrom([...leading.map((axis) => lengthOf(x, axis)), frames, length]), x.dtype);
  }
  if (x.rank > 3) return cutMany(x, leading, length, step);
  const added = [0, 1].slice(0, 3 - x.rank);
  const images = [-1, ...added].reduce((it, axis) => run('ExpandDims', [it, axis]), x);
  const frames = run('ExtractImagePatches', [images], {
    ksizes: [1, 1, length, 1],
    strides: [1, 1, step, 1],
    rates: [1, 1, 1, 1],
    padding: 'VALID',
  });
  return added.length ? run('Squeeze', [frames], { squeeze_dims: added }) : frames;
}

/** Applies a function that makes two axes of the last to another axis, in its place. */
function splitAxis(x: Tensor, axis: number, body: (x: Tensor) => Tensor): Tensor<never> {
  if (axis === -1) return body(x) as Tensor<never>;
  const place = axisOf(x, axis);
  return moveTo(moveTo(body(moveTo(x, place, -1)), -1, place), -1, place);
}

/** The reverse: `axis` is that of the result, where the two axes of `x` lie. */
function joinAxes(x: Tensor, axis: number, body: (x: Tensor) => Tensor): Tensor<never> {
  if (axis === -1) return body(x) as Tensor<never>;
  const place = axis < 0 ? axis + x.rank - 1 : axis;
  if (!(place >= 0 && place < x.rank - 1)) {
    invalid(`axis ${axis} is outside the signal of ${describe(x)}, which has one axis fewer`);
  }
  return moveTo(body(moveTo(moveTo(x, place, -1), place, -1)), -1, place);
}

/**
 * Cuts the axis of time into `[frames, frameLength]`. With `padEnd`, a frame starts at every step
 * within the signal, and `padValue` fills it up.
 * @example
 * tl.signal.frame([1, 2, 3, 4, 5], 3, 2); // [[1, 2, 3], [3, 4, 5]]
 * tl.signal.frame([1, 2, 3], 2, 2, true); // [[1, 2], [3, 0]]
 */
export function frame<X extends TensorLike>(
  signal: X,
  frameLength: number,
  frameStep: number,
  padEnd?: boolean | AxisOptions,
  padValue?: number | AxisOptions,
  options?: AxisOptions,
): Like<X> {
  const [axis, isPadded, value] = splitOptions(padEnd, padValue, options);
  checkWhole('frameLength', frameLength);
  checkWhole('frameStep', frameStep);
  return splitAxis(toTensor(signal), axis, (x) => {
    if (isPadded) return cut(padEndOf(x, frameLength - 1, value), frameLength, frameStep);
    // One sample short of a frame gives none; the op refuses to be much shorter.
    const isKnown = knownLength(x, -1) !== undefined;
    return cut(isKnown ? extendTo(x, frameLength - 1) : x, frameLength, frameStep);
  });
}

const enclosingPowerOfTwo = (length: number): number => 2 ** (32 - Math.clz32(length - 1));

type WindowFunction = (length: number) => TensorLike;

/** In the precision of `like`. */
function taperFor(like: Tensor, length: number, windowFn?: WindowFunction): Tensor {
  const { Treal } = transformTypes(like);
  return asType(windowFn ? windowFn(length) : hannWindow(length, Treal), DTYPES[Treal]);
}

/**
 * The spectrum of each windowed frame: the axis of time becomes `[frames, fftLength / 2 + 1]`.
 * `fftLength` defaults to the least power of two that holds a frame, and the window to Hann's.
 * @example
 * tl.signal.stft([1, 2, 3, 4], 2, 2); // [[[2, 0], [-2, 0]], [[4, 0], [-4, 0]]]
 */
export function stft<X extends TensorLike>(
  signal: X,
  frameLength: number,
  frameStep: number,
  fftLength?: number | AxisOptions,
  windowFn?: WindowFunction | AxisOptions,
  options?: AxisOptions,
): Spectrum<X> {
  const [axis, length, windowOf] = splitOptions(fftLength, windowFn, options);
  const x = toFloat(signal);
  if (x.type.kind !== 'f') invalid(`stft takes a real signal, not ${x.dtype}`);
  return splitAxis(castTo(x, DTYPES[transformTypes(x).Treal]), axis, (samples) => {
    const frames = frame(samples, frameLength, frameStep);
    const windowed = run('Mul', [frames, taperFor(x, frameLength, windowOf)]);
    return rfft(windowed, length ?? enclosingPowerOfTwo(frameLength));
  });
}

function overlapAdd(
  x: Tensor,
  frameLength: number,
  frameStep: number,
  fftLength?: number,
  windowFn?: WindowFunction,
): Tensor {
  const length = fftLength ?? enclosingPowerOfTwo(frameLength);
  const bins = (length >>> 1) + 1;
  if (fftLength === undefined && (knownLength(x, -1) ?? bins) !== bins) {
    invalid(`${describe(x)} lacks the ${bins} bins of the default fftLength, ${length}: give it`);
  }
  const window = taperFor(x, frameLength, windowFn);
  checkVector('the window', window);
  // A transform that is shorter than a frame saw only its start.
  const seen = Math.min(length, frameLength);
  const fitted = (part: Tensor): Tensor =>
    length === frameLength ? part : padEndOf(cutAxis(part, -1, 0, seen), frameLength - seen);
  return run('OverlapAdd', [fitted(irfft(x, length)), fitted(window)], { step: frameStep });
}

/**
 * Undoes `stft`, given the same arguments, wherever its windows cover the signal; elsewhere it gives
 * zero. Of spectra that were changed, it gives the signal whose own are nearest to them.
 * @example
 * tl.signal.inverseStft(tl.signal.stft([1, 2, 3, 4, 5, 6], 4, 2), 4, 2); // [0, 2, 3, 4, 5, 6]
 */
export function inverseStft<X extends TensorLike>(
  spectra: X,
  frameLength: number,
  frameStep: number,
  fftLength?: number | AxisOptions,
  windowFn?: WindowFunction | AxisOptions,
  options?: AxisOptions,
): RealLike<Spectrum<X>> {
  checkWhole('frameLength', frameLength);
  checkWhole('frameStep', frameStep);
  const [axis, length, windowOf] = splitOptions(fftLength, windowFn, options);
  const x = toFloat(spectra);
  if (x.rank < 2) invalid(`spectra must be [..., frames, bins], not ${describe(x)}`);
  return joinAxes(x, axis, (it) => overlapAdd(it, frameLength, frameStep, length, windowOf));
}
