// Images are [height, width, channels], or a batch of them.

import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid } from '../../../js/base/errors.js';
import { describe, knownLength } from '../../../js/functions/axes.js';
import { toFloat } from '../../../js/functions/elementwise/promotion.js';
import { type Promised, promised } from '../../../js/functions/promised.js';
import { batched, checkRank } from '../../../js/functions/ranks.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';

export * from './transforms.js';

const float32 = (value: TensorLike): Tensor => toTensor(value, DTYPES.float32);

function resize(
  op: string,
  images: TensorLike,
  size: TensorLike,
  align_corners: boolean,
  half_pixel_centers: boolean,
): Tensor<never> {
  const attrs = { align_corners, half_pixel_centers };
  return batched(toTensor(images), (batch) => run(op, [batch, size], attrs)) as Tensor<never>;
}

/**
 * Resizes to `[height, width]` by linear interpolation. The result is float32, as in TensorFlow.
 * @example
 * tl.image.resizeBilinear([[[0], [4]]], [1, 3], true); // [[[0], [2], [4]]]
 */
export function resizeBilinear(
  images: TensorLike,
  size: TensorLike,
  alignCorners = false,
  halfPixelCenters = false,
): Tensor<'float32'> {
  return resize('ResizeBilinear', images, size, alignCorners, halfPixelCenters);
}

/**
 * Resizes to `[height, width]` by picking pixels, and keeps the dtype.
 * @example
 * tl.image.resizeNearestNeighbor([[[1], [2]]], [1, 4]); // [[[1], [1], [2], [2]]]
 */
export function resizeNearestNeighbor<X extends TensorLike>(
  images: X,
  size: TensorLike,
  alignCorners = false,
  halfPixelCenters = false,
): Like<X> {
  return resize('ResizeNearestNeighbor', images, size, alignCorners, halfPixelCenters);
}

/**
 * Resizes to `[height, width]` by cubic interpolation, which may overshoot. The result is float32.
 * @example
 * tl.image.resizeBicubic([[[0], [4]]], [1, 3], true); // [[[0], [2], [4]]]
 */
export function resizeBicubic(
  images: TensorLike,
  size: TensorLike,
  alignCorners = false,
  halfPixelCenters = false,
): Tensor<'float32'> {
  return resize('ResizeBicubic', images, size, alignCorners, halfPixelCenters);
}

/**
 * Cuts each box `[y1, x1, y2, x2]`, in fractions of the image, out of the image of the batch that
 * `boxInd` names, and resizes it to `cropSize`.
 * @example
 * tl.image.cropAndResize([[[[0], [4]]]], [[0, 0.5, 0, 1]], [0], [1, 2]); // [[[[2], [4]]]]
 */
export function cropAndResize(
  image: TensorLike,
  boxes: TensorLike,
  boxInd: TensorLike,
  cropSize: TensorLike,
  method: 'bilinear' | 'nearest' = 'bilinear',
  extrapolationValue = 0,
): Tensor<'float32'> {
  return run('CropAndResize', [image, float32(boxes), toTensor(boxInd, DTYPES.int32), cropSize], {
    method,
    extrapolation_value: extrapolationValue,
  });
}

function suppress(
  boxes: TensorLike,
  scores: TensorLike,
  most: number | Tensor,
  iou = 0.5,
  least = -Infinity,
  sigma = 0,
  pad_to_max_output_size = false,
): Tensor<never>[] {
  // No limit is as good as the largest one, unless it is to be padded to.
  const limit = most === Infinity && !pad_to_max_output_size ? 2 ** 31 - 1 : most;
  const inputs = [float32(boxes), float32(scores), limit, iou, least, sigma];
  return runAll('NonMaxSuppressionV5', inputs, { pad_to_max_output_size });
}

/**
 * The indices of the best boxes, leaving out each that overlaps a better one by more than
 * `iouThreshold`. Boxes are two opposite corners, y before x. The thresholds default to 0.5 and
 * -Infinity.
 * @example
 * tl.image.nonMaxSuppression([[0, 0, 2, 2], [0, 0, 2, 3], [5, 5, 6, 6]], [1, 3, 2], 9); // [1, 2]
 */
export function nonMaxSuppression(
  boxes: TensorLike,
  scores: TensorLike,
  maxOutputSize: number | Tensor,
  iouThreshold?: number,
  scoreThreshold?: number,
): Tensor<'int32'> {
  return suppress(boxes, scores, maxOutputSize, iouThreshold, scoreThreshold)[0];
}

/**
 * As `nonMaxSuppression`, with the scores. With `softNmsSigma`, an overlap only lowers a score.
 * @example
 * tl.image.nonMaxSuppressionWithScore([[0, 0, 1, 1]], [0.5], 9).selectedScores; // [0.5]
 */
export function nonMaxSuppressionWithScore(
  boxes: TensorLike,
  scores: TensorLike,
  maxOutputSize: number | Tensor,
  iouThreshold?: number,
  scoreThreshold?: number,
  softNmsSigma?: number,
): {
  selectedIndices: Tensor<'int32'>;
  selectedScores: Tensor<'float32'>;
} {
  const [selectedIndices, selectedScores] = suppress(
    boxes,
    scores,
    maxOutputSize,
    iouThreshold,
    scoreThreshold,
    softNmsSigma,
  );
  return { selectedIndices, selectedScores };
}

/**
 * As `nonMaxSuppression`, with the count, and zeros up to `maxOutputSize` if asked for.
 * @example
 * tl.image.nonMaxSuppressionPadded([[0, 0, 1, 1]], [1], 2, 0.5, 0, true).selectedIndices; // [0, 0]
 */
export function nonMaxSuppressionPadded(
  boxes: TensorLike,
  scores: TensorLike,
  maxOutputSize: number | Tensor,
  iouThreshold?: number,
  scoreThreshold?: number,
  padToMaxOutputSize?: boolean,
): {
  selectedIndices: Tensor<'int32'>;
  validOutputs: Tensor<'int32'>;
} {
  const [selectedIndices, , validOutputs] = suppress(
    boxes,
    scores,
    maxOutputSize,
    iouThreshold,
    scoreThreshold,
    0,
    padToMaxOutputSize,
  );
  return { selectedIndices, validOutputs };
}

/**
 * `nonMaxSuppression` as a promise, for code from TF.js.
 * @example
 * tl.image.nonMaxSuppressionAsync([[0, 0, 1, 1]], [1], 9);
 */
export const nonMaxSuppressionAsync: Promised<typeof nonMaxSuppression> =
  promised(nonMaxSuppression);

/**
 * `nonMaxSuppressionWithScore` as a promise.
 * @example
 * tl.image.nonMaxSuppressionWithScoreAsync([[0, 0, 1, 1]], [1], 9);
 */
export const nonMaxSuppressionWithScoreAsync: Promised<typeof nonMaxSuppressionWithScore> =
  promised(nonMaxSuppressionWithScore);

/**
 * `nonMaxSuppressionPadded` as a promise.
 * @example
 * tl.image.nonMaxSuppressionPaddedAsync([[0, 0, 1, 1]], [1], 9);
 */
export const nonMaxSuppressionPaddedAsync: Promised<typeof nonMaxSuppressionPadded> =
  promised(nonMaxSuppressionPadded);

/**
 * Mirrors each row.
 * @example
 * tl.image.flipLeftRight([[[1], [2]]]); // [[[2], [1]]]
 */
export function flipLeftRight<X extends TensorLike>(image: X): Like<X> {
  return run('ReverseV2', [image, [-2]]);
}

function withChannels(image: TensorLike, channels: number): Tensor {
  const x = toTensor(image);
  if ((knownLength(x, -1) ?? channels) !== channels) {
    invalid(`the last axis of ${describe(x)} must have size ${channels}`);
  }
  return x;
}

/**
 * The brightness of each pixel as one channel, in the image's dtype; integers are rounded.
 * @example
 * tl.image.rgbToGrayscale([[[0, 1, 0]]]); // [[[0.587]]]
 */
export function rgbToGrayscale<X extends TensorLike>(image: X): Like<X> {
  const x = withChannels(image, 3);
  const colours = toFloat(x, x.type.width < 4 ? DTYPES.float32 : DTYPES.float64);
  const gray = run('Sum', [run('Mul', [colours, [0.2989, 0.587, 0.114]]), -1], { keep_dims: true });
  return (colours === x ? gray : castTo(run('Round', [gray]), x.type)) as Like<X>;
}

/**
 * Repeats the one channel three times.
 * @example
 * tl.image.grayscaleToRGB([[[7]]]); // [[[7, 7, 7]]]
 */
export function grayscaleToRGB<X extends TensorLike>(image: X): Like<X> {
  const x = withChannels(image, 1);
  return run('ConcatV2', [x, x, x, -1]);
}

/** The level that splits 256 bins of gray into the two classes that lie farthest apart. */
function otsuLevel(gray: Tensor): Tensor {
  const levels = castTo(
    castTo(run('Round', [run('Reshape', [gray, [-1, 1]])]), DTYPES.uint8),
    DTYPES.int32,
  );
  const ones = run('Fill', [
    run('Slice', [run('Shape', [levels]), [0], [1]]),
    toTensor(1, DTYPES.float64),
  ]);
  const counts = run('ScatterNd', [levels, ones, [256]]);
  const sums = run('Mul', [counts, run('Range', [0, 256, 1], { Tidx: 'float64' })]);
  const side = (above: boolean): Tensor[] => {
    const total = (x: Tensor): Tensor =>
      run('Cumsum', [x, 0], { exclusive: above, reverse: above });
    const weight = total(counts);
    return [weight, run('DivNoNan', [total(sums), weight])];
  };
  const [[darkCount, darkMean], [brightCount, brightMean]] = [side(false), side(true)];
  const spread = run('Mul', [
    run('Mul', [darkCount, brightCount]),
    run('SquaredDifference', [darkMean, brightMean]),
  ]);
  // An image of one level has no split, and is all bright.
  return run('Sub', [run('ArgMax', [run('ConcatV2', [[0], spread, 0]), 0]), 1]);
}

/**
 * 255 where an RGB or gray image of values up to 255 is brighter than a level, and else 0. The
 * level is `threshValue` of 255, or the one that Otsu's method finds.
 * @example
 * tl.image.threshold([[[10], [30], [200]]]); // [[[0], [0], [255]]]
 * tl.image.threshold([[[10], [12], [30]]], 'otsu'); // [[[0], [0], [255]]]
 */
export function threshold(
  image: TensorLike,
  method: 'binary' | 'otsu' = 'binary',
  inverted = false,
  threshValue = 0.5,
): Tensor<'int32'> {
  const x = toFloat(image, DTYPES.float32);
  checkRank('image', x, [3], '[height, width, channels]');
  const gray = knownLength(x, -1) === 1 ? x : rgbToGrayscale(x);
  const level = method === 'otsu' ? castTo(otsuLevel(gray), x.type) : threshValue * 255;
  const chosen = run(inverted ? 'LessEqual' : 'Greater', [gray, level]);
  return run('Mul', [castTo(chosen, DTYPES.int32), 255]);
}
