// Maxima and means over windows of a batch of images or volumes, or of one. Padding takes no part.

import { DTYPES, type DTypeInfo } from '../../../js/base/dtypes.js';
import { invalid, mustBe } from '../../../js/base/errors.js';
import { toFloat } from '../../../js/functions/elementwise/promotion.js';
import type { FloatLike } from '../../../js/functions/elementwise/result-types.js';
import { batched } from '../../../js/functions/ranks.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';
import {
  batchedAs,
  type Padding,
  type Pair,
  padded,
  pairOf,
  perAxis,
  type RoundingMode,
  type VolumeFormat,
  windowAttributes,
} from './window.js';

/** Otherwise a window could hold nothing but padding. */
function checkSides(sides: number[], window: number[]): void {
  const side = sides.findIndex((amount, i) => amount >= window[i >> 1]);
  if (side < 0) return;
  invalid(`the padding of axis ${side >> 1} must be less than the window, ${window[side >> 1]}`);
}

function lowestOf({ kind, width }: DTypeInfo): number | bigint {
  if (kind === 'i') return -(1n << BigInt(8 * width - 1));
  return kind === 'f' ? -Infinity : 0;
}

/** Pools a padded batch by `reduce`, which knows no padding and gives means if `averages`. */
function poolPadded(
  batch: Tensor,
  sides: number[],
  averages: boolean,
  reduce: (padded: Tensor) => Tensor,
): Tensor {
  const pooled = (x: Tensor): Tensor => reduce(padded(x, sides, averages ? 0 : lowestOf(x.type)));
  if (!averages) return pooled(batch);
  return run('RealDiv', [pooled(batch), pooled(run('OnesLike', [batch]))]);
}

/** For the ops that know only SAME and VALID. */
function poolBy(
  op: string,
  x: Tensor,
  size: Pair,
  strides: Pair,
  pad: Padding,
  rounding: RoundingMode | undefined,
  format: 'NHWC' | VolumeFormat,
): Tensor<never> {
  const ksize = perAxis(size, format);
  const { explicit_paddings: sides, ...attrs } = windowAttributes(
    strides,
    pad,
    rounding,
    format,
    size,
  );
  if (sides) checkSides(sides, ksize);
  const pads = sides?.some(Boolean);
  const reduce = (batch: Tensor): Tensor =>
    run(op, [batch], { ...attrs, ksize, padding: sides ? 'VALID' : attrs.padding });
  return batchedAs(format, x, (batch) =>
    sides && pads ? poolPadded(batch, sides, op.startsWith('Avg'), reduce) : reduce(batch),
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
  return poolBy('AvgPool', toFloat(x), filterSize, strides, pad, dimRoundingMode, 'NHWC');
}

/**
 * The largest value in each window of `[depth, height, width]`.
 * @example
 * tl.maxPool3d([[[[1], [4]]], [[[3], [2]]]], [2, 1, 1], 1, 'valid'); // [[[[3], [4]]]]
 */
export function maxPool3d<X extends TensorLike>(
  x: X,
  filterSize: Pair,
  strides: Pair,
  pad: Padding,
  dimRoundingMode?: RoundingMode,
  dataFormat: VolumeFormat = 'NDHWC',
): Like<X> {
  return poolBy('MaxPool3D', toTensor(x), filterSize, strides, pad, dimRoundingMode, dataFormat);
}

/**
 * The mean of each window of `[depth, height, width]`.
 * @example
 * tl.avgPool3d([[[[1], [4]]], [[[3], [2]]]], [2, 1, 2], 1, 'valid'); // [[[[2.5]]]]
 */
export function avgPool3d<X extends TensorLike>(
  x: X,
  filterSize: Pair,
  strides: Pair,
  pad: Padding,
  dimRoundingMode?: RoundingMode,
  dataFormat: VolumeFormat = 'NDHWC',
): FloatLike<X> {
  return poolBy('AvgPool3D', toFloat(x), filterSize, strides, pad, dimRoundingMode, dataFormat);
}

/**
 * The largest value in each window, and the flat index of the first element that has it: within
 * its image, or with `includeBatchInIndex` within the batch.
 * @example
 * tl.maxPoolWithArgmax([[[1], [4], [3], [2]]], [1, 2], 2, 'valid').indexes; // [[[1], [2]]]
 */
export function maxPoolWithArgmax<X extends TensorLike>(
  x: X,
  filterSize: Pair,
  strides: Pair,
  pad: 'same' | 'valid' | number,
  includeBatchInIndex = false,
): { result: Like<X>; indexes: Tensor<'int32'> } {
  if (typeof pad === 'number' && pad) mustBe('pad', "'same', 'valid' or 0", pad);
  let indexes!: Tensor;
  const input = toTensor(x);
  const result = batched(input, (images) => {
    const outputs = runAll('MaxPoolWithArgmax', [images], {
      ksize: perAxis(filterSize),
      strides: perAxis(strides),
      padding: pad === 'same' ? 'SAME' : 'VALID',
      include_batch_in_index: includeBatchInIndex,
    });
    indexes = input.rank === 4 ? outputs[1] : run('Squeeze', [outputs[1]], { squeeze_dims: [0] });
    return outputs[0];
  });
  return { result, indexes: castTo(indexes, DTYPES.int32) as Tensor<'int32'> };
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
  // Along each axis, the count of taps is built up bit by bit: doubled, and then one more.
  const fold = (x: Tensor, span: number, axis: number): Tensor => {
    const at = (index: number): number[] => spans.map((_, i) => (i === axis ? index : 0));
    const join = (near: Tensor, far: Tensor, taps: number): Tensor => {
      const later = run('StridedSlice', [far, at(taps * gaps[axis]), at(0), [1, 1, 1, 1]], {
        end_mask: 15,
      });
      const earlier = run('Slice', [near, at(0), run('Shape', [later])]);
      return run(averages ? 'AddV2' : 'Maximum', [earlier, later]);
    };
    let result = x;
    let taps = 1;
    for (const bit of (span / gaps[axis] + 1).toString(2).slice(1)) {
      result = join(result, result, taps);
      taps *= 2;
      if (bit === '1') result = join(result, x, taps++);
    }
    return result;
  };
  return batched(toFloat(input), (images) =>
    poolPadded(images, sides, averages, (wide) => spans.reduce(fold, wide)),
  );
}
