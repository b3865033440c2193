// Convolutions. Each takes a batch or a single image, and filters as TensorFlow lays them out.

import { textOf } from '../../../js/base/errors.js';
import { integersOf } from '../../../js/base/values.js';
import { promote, toFloat, Use } from '../../../js/functions/elementwise/promotion.js';
import type { FloatLike, Promoted } from '../../../js/functions/elementwise/result-types.js';
import { batched, checkRank, withAxis } from '../../../js/functions/ranks.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import {
  batchedAs,
  type DataFormat,
  type Padding,
  type Pair,
  padded,
  perAxis,
  type RoundingMode,
  type VolumeFormat,
  windowAttributes,
} from './window.js';

/** Integers become floats, so that sums neither wrap nor fail. */
const floats = (x: TensorLike, filter: TensorLike): Tensor[] =>
  promote([x, filter], Use.Arithmetic).map((it) => toFloat(it));

function convolve(
  op: string,
  x: TensorLike,
  filter: TensorLike,
  strides: Pair,
  pad: Padding,
  format?: DataFormat,
  dilations: Pair = 1,
  rounding?: RoundingMode,
): Tensor<never> {
  const [input, weights] = floats(x, filter);
  checkRank('filter', weights, [4], '[height, width, inChannels, outChannels]');
  const attrs = {
    ...windowAttributes(strides, pad, rounding, format),
    dilations: perAxis(dilations, format),
  };
  return batched(input, (images) => run(op, [images, weights], attrs));
}

/**
 * Convolves images with a filter of `[height, width, inChannels, outChannels]`. A filter with
 * fewer channels than the images makes groups of them.
 * @example
 * tl.conv2d([[[1], [2], [3]]], [[[[1]], [[1]]]], 1, 'valid'); // [[[3], [5]]]
 */
export function conv2d<X extends TensorLike, W extends TensorLike>(
  x: X,
  filter: W,
  strides: Pair,
  pad: Padding,
  dataFormat?: DataFormat,
  dilations?: Pair,
  dimRoundingMode?: RoundingMode,
): FloatLike<Promoted<X, W>> {
  return convolve('Conv2D', x, filter, strides, pad, dataFormat, dilations, dimRoundingMode);
}

/**
 * Convolves `[batch, width, channels]` or `[width, channels]` with a filter of
 * `[width, inChannels, outChannels]`. A list of paddings is as for images of height 1.
 * @example
 * tl.conv1d([[1], [2], [3]], [[[1]], [[1]], [[1]]], 1, 'same'); // [[3], [6], [5]]
 */
export function conv1d<X extends TensorLike, W extends TensorLike>(
  x: X,
  filter: W,
  stride: number,
  pad: Padding,
  dataFormat: 'NWC' | 'NCW' = 'NWC',
  dilation = 1,
  dimRoundingMode?: RoundingMode,
): FloatLike<Promoted<X, W>> {
  const [input, weights] = floats(x, filter);
  checkRank('x', input, [2, 3], '[batch, width, channels] or [width, channels]');
  checkRank('filter', weights, [3], '[width, inChannels, outChannels]');
  const format = textOf(dataFormat).replace('W', 'HW') as DataFormat;
  const sides =
    typeof pad === 'number'
      ? perAxis([0, 2], format).map((n) => (n > 1 ? [pad, pad] : [0, 0]))
      : pad;
  return withAxis(input, format === 'NCHW' ? -2 : -3, (images) =>
    conv2d(
      images,
      run('ExpandDims', [weights, 0]),
      [1, stride],
      sides,
      format,
      [1, dilation],
      dimRoundingMode,
    ),
  );
}

/**
 * Convolves each channel by itself, with a filter of `[height, width, channels, multiplier]`.
 * @example
 * tl.depthwiseConv2d([[[1, 2]]], [[[[3], [4]]]], 1, 'valid'); // [[[3, 8]]]
 */
export function depthwiseConv2d<X extends TensorLike, W extends TensorLike>(
  x: X,
  filter: W,
  strides: Pair,
  pad: Padding,
  dataFormat?: DataFormat,
  dilations?: Pair,
  dimRoundingMode?: RoundingMode,
): FloatLike<Promoted<X, W>> {
  return convolve(
    'DepthwiseConv2dNative',
    x,
    filter,
    strides,
    pad,
    dataFormat,
    dilations,
    dimRoundingMode,
  );
}

/**
 * A depthwise convolution, and then one of 1 by 1 that mixes the channels.
 * @example
 * tl.separableConv2d([[[1, 2]]], [[[[3], [4]]]], [[[[1], [1]]]], 1, 'valid'); // [[[11]]]
 */
export function separableConv2d<X extends TensorLike, W extends TensorLike, P extends TensorLike>(
  x: X,
  depthwiseFilter: W,
  pointwiseFilter: P,
  strides: Pair,
  pad: Padding,
  dilation?: Pair,
  dataFormat?: DataFormat,
): FloatLike<Promoted<FloatLike<Promoted<X, W>>, P>> {
  const spread = depthwiseConv2d(x, depthwiseFilter, strides, pad, dataFormat, dilation);
  return conv2d(spread, pointwiseFilter, 1, 'valid', dataFormat) as never;
}

/**
 * The transpose of `conv2d` on images of `outputShape`, with a filter of
 * `[height, width, outChannels, inChannels]`.
 * @example
 * tl.conv2dTranspose([[[1], [2]]], [[[[1]], [[3]]]], [1, 4, 1], 2, 'same'); // [[[1], [3], [2], [6]]]
 */
export function conv2dTranspose<X extends TensorLike, W extends TensorLike>(
  x: X,
  filter: W,
  outputShape: readonly number[],
  strides: Pair,
  pad: Padding,
  dimRoundingMode?: RoundingMode,
): FloatLike<Promoted<X, W>> {
  const [input, weights] = floats(x, filter);
  checkRank('filter', weights, [4], '[height, width, outChannels, inChannels]');
  const sizes = integersOf('outputShape', outputShape);
  const shape = sizes.length === 3 ? [1, ...sizes] : sizes;
  const attrs = windowAttributes(strides, pad, dimRoundingMode);
  return batched(input, (images) => run('Conv2DBackpropInput', [shape, weights, images], attrs));
}

/**
 * Convolves volumes with a filter of `[depth, height, width, inChannels, outChannels]`. A filter
 * with fewer channels than the volumes makes groups of them.
 * @example
 * tl.conv3d([[[[1]]], [[[2]]], [[[3]]]], tl.ones([2, 1, 1, 1, 1]), 1, 'valid'); // [[[[3]]], [[[5]]]]
 */
export function conv3d<X extends TensorLike, W extends TensorLike>(
  x: X,
  filter: W,
  strides: Pair,
  pad: Padding,
  dataFormat: VolumeFormat = 'NDHWC',
  dilations: Pair = 1,
): FloatLike<Promoted<X, W>> {
  const [input, weights] = floats(x, filter);
  checkRank('filter', weights, [5], '[depth, height, width, inChannels, outChannels]');
  const { explicit_paddings: sides, ...attrs } = windowAttributes(
    strides,
    pad,
    'floor',
    dataFormat,
  );
  if (sides) attrs.padding = 'VALID';
  return batchedAs(dataFormat, input, (volumes) =>
    run('Conv3D', [sides ? padded(volumes, sides, 0) : volumes, weights], {
      ...attrs,
      dilations: perAxis(dilations, dataFormat),
    }),
  );
}

/**
 * The transpose of `conv3d` on volumes of `outputShape`, with a filter of
 * `[depth, height, width, outChannels, inChannels]`.
 * @example
 * tl.conv3dTranspose([[[[2]]]], [[[[[1]]]], [[[[3]]]]], [2, 1, 1, 1], 2, 'same'); // [[[[2]]], [[[6]]]]
 */
export function conv3dTranspose<X extends TensorLike, W extends TensorLike>(
  x: X,
  filter: W,
  outputShape: readonly number[],
  strides: Pair,
  pad: 'same' | 'valid',
): FloatLike<Promoted<X, W>> {
  const [input, weights] = floats(x, filter);
  checkRank('filter', weights, [5], '[depth, height, width, outChannels, inChannels]');
  const sizes = integersOf('outputShape', outputShape);
  const shape = sizes.length === 4 ? [1, ...sizes] : sizes;
  const attrs = windowAttributes(strides, pad, 'floor', 'NDHWC');
  return batchedAs('NDHWC', input, (volumes) =>
    run('Conv3DBackpropInputV2', [shape, weights, volumes], attrs),
  );
}

/**
 * Grayscale dilation: the largest sum of a pixel and its tap of a filter of
 * `[height, width, channels]`. Padding takes no part.
 * @example
 * tl.dilation2d([[[1], [5], [2]]], [[[0], [1]]], 1, 'valid'); // [[[6], [5]]]
 */
export function dilation2d<X extends TensorLike, W extends TensorLike>(
  x: X,
  filter: W,
  strides: Pair,
  pad: 'same' | 'valid',
  dilations: Pair = 1,
  _dataFormat?: 'NHWC',
): FloatLike<Promoted<X, W>> {
  const [input, weights] = floats(x, filter);
  checkRank('filter', weights, [3], '[height, width, channels]');
  const attrs = {
    strides: perAxis(strides),
    rates: perAxis(dilations),
    padding: pad.toUpperCase(),
  };
  return batched(input, (images) => run('Dilation2D', [images, weights], attrs));
}
