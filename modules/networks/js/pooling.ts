// Maxima and means over windows of a batch of NHWC images, or of one. Padding takes no part.

import { invalid } from '../../../js/base/errors.js';
import { toFloat } from '../../../js/functions/elementwise/promotion.js';
import type { FloatLike } from '../../../js/functions/elementwise/result-types.js';
import { batched } from '../../../js/functions/ranks.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';
import {
  type Padding,
  type Pair,
  pairOf,
  perAxis,
  type RoundingMode,
  windowAttributes,
} from './window.js';

/** Otherwise a window could hold nothing but padding. */
function checkSides(sides: number[], window: number[]): void {
  const side = sides.findIndex((amount, i) => amount >= window[i >> 1]);
  if (side < 0) return;
  invalid(`the padding of axis ${side >> 1} must be less than the window, ${window[side >> 1]}`);
}

/** Pools padded images by `reduce`, which knows no padding and gives means if `averages`. */
function poolPadded(
  x: Tensor,
  sides: number[],
  averages: boolean,
  reduce: (padded: Tensor) => Tensor,
): Tensor<never> {
  const pooled = (images: Tensor): Tensor =>
    reduce(
      run('PadV2', [
        images,
        toTensor(Int32Array.from(sides), undefined, [4, 2]),
        averages ? 0 : -Infinity,
      ]),
    );
  return batched(x, (images) =>
    averages ? run('RealDiv', [pooled(images), pooled(run('OnesLike', [images]))]) : pooled(images),
  );
}

/**
 * The largest value in each window.
 * @example
 * tl.maxPool([[[1], [4], [3], [2]]], [1, 2], 2, 'valid'); // [[[4], [3]]]
 */
export function maxPool<X extends TensorLike>(
  x: X,
  filterSize: Pair,
  strides: Pair,
  pad: Padding,
  dimRoundingMode?: RoundingMode,
): Like<X> {
  const attrs = {
    ...windowAttributes(strides, pad, dimRoundingMode, 'NHWC', filterSize),
    ksize: perAxis(filterSize),
  };
  return batched(toTensor(x), (images) => run('MaxPool', [images], attrs)) as Like<X>;
}

/**
 * The mean of each window.
 * @example
 * tl.avgPool([[[1], [4], [3]]], [1, 2], 2, 'same'); // [[[2.5], [3]]]
 */
export function avgPool<X extends TensorLike>(
  x: X,
  filterSize: Pair,
  strides: Pair,
  pad: Padding,
  dimRoundingMode?: RoundingMode,
): FloatLike<X> {
  const { explicit_paddings: sides, ...attrs } = windowAttributes(
    strides,
    pad,
    dimRoundingMode,
    'NHWC',
    filterSize,
  );
  if (sides) attrs.padding = 'VALID';
  if (sides) checkSides(sides, perAxis(filterSize));
  const average = (images: Tensor): Tensor =>
    run('AvgPool', [images], { ...attrs, ksize: perAxis(filterSize) });
  return sides ? poolPadded(toFloat(x), sides, true, average) : batched(toFloat(x), average);
}

/**
 * Either pool. A window may have dilations or strides, and with dilations the result is a float.
 * @example
 * tl.pool([[[1], [9], [3]]], [1, 2], 'avg', 'valid', [1, 2]); // [[[2]]]
 */
export function pool<X extends TensorLike>(
  input: X,
  windowShape: Pair,
  poolingType: 'avg' | 'max',
  pad: Padding,
  dilations: Pair = 1,
  strides: Pair = 1,
  dimRoundingMode?: RoundingMode,
): Like<X> | FloatLike<X> {
  const averages = poolingType === 'avg';
  const gaps = perAxis(dilations);
  if (`${gaps}` === '1,1,1,1')
    return (averages ? avgPool : maxPool)(input, windowShape, strides, pad, dimRoundingMode);
  const spans = perAxis(windowShape).map((size, axis) => (size - 1) * gaps[axis]);
  if (`${pairOf(strides)}` !== '1,1' || !(Math.min(...gaps) > 0 && Math.min(...spans) >= 0)) {
    invalid('a dilated window needs positive sizes and strides of 1');
  }
  const halves = spans.flatMap((span) =>
    pad === 'same' ? [span >> 1, span - (span >> 1)] : [0, 0],
  );
  const sides = windowAttributes(1, pad, dimRoundingMode).explicit_paddings ?? halves;
  checkSides(
    sides,
    spans.map((span) => span + 1),
  );
  // Along each axis, joins a slice for each tap.
  const fold = (x: Tensor, span: number, axis: number): Tensor => {
    const at = (index: number): number[] => spans.map((_, i) => (i === axis ? index : 0));
    let result: Tensor = run('StridedSlice', [x, at(span), at(0), [1, 1, 1, 1]], { end_mask: 15 });
    for (let start = 0; start < span; start += gaps[axis]) {
      const slice = run('Slice', [x, at(start), run('Shape', [result])]);
      result = run(averages ? 'AddV2' : 'Maximum', [result, slice]);
    }
    return result;
  };
  return poolPadded(toFloat(input), sides, averages, (padded) => spans.reduce(fold, padded));
}
