// Moving the pixels of an image, or of a batch: rotations, shears and changes of perspective.

import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid, mustBe } from '../../../js/base/errors.js';
import { knownLength, lengthOf, shapeFrom } from '../../../js/functions/axes.js';
import { asType } from '../../../js/functions/elementwise/promotion.js';
import { batched } from '../../../js/functions/ranks.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';

export type FillMode = 'constant' | 'reflect' | 'wrap' | 'nearest';

/** A fill value that the images' integers cannot hold is an error. */
function project(
  images: Tensor,
  transforms: Tensor,
  interpolation: string,
  fillMode: string,
  fillValue: number,
  size?: TensorLike | null,
): Tensor {
  const fill = castTo(toTensor(fillValue, images.type), DTYPES.float32);
  const shape = size ?? shapeFrom([lengthOf(images, 1), lengthOf(images, 2)]);
  return run('ImageProjectiveTransformV3', [images, transforms, shape, fill], {
    interpolation: interpolation.toUpperCase(),
    fill_mode: fillMode.toUpperCase(),
  });
}

/**
 * The output's pixel (x, y) is the input's at `((a0 x + a1 y + a2) / k, (b0 x + b1 y + b2) / k)`,
 * where `k = c0 x + c1 y + 1`. `transforms` has a row `[a0, a1, a2, b0, b1, b2, c0, c1]` for each
 * image, or one for all. The result is float32.
 * @example
 * tl.image.transform([[[1], [3]]], [[1, 0, 0.5, 0, 1, 0, 0, 0]], 'bilinear'); // [[[2], [1.5]]]
 */
export function transform(
  image: TensorLike,
  transforms: TensorLike,
  interpolation: 'nearest' | 'bilinear' = 'nearest',
  fillMode: FillMode = 'constant',
  fillValue = 0,
  outputShape?: TensorLike | null,
): Tensor<'float32'> {
  const matrices = asType(transforms, DTYPES.float32);
  return batched(asType(image, DTYPES.float32), (images) =>
    project(images, matrices, interpolation, fillMode, fillValue, outputShape),
  );
}

/** One row of `transform`'s, worked out in float64. */
function rotation(images: Tensor, radians: number, [across, down]: readonly number[]): Tensor {
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  const row = (x: number, y: number): Tensor =>
    toTensor([[0, 0, x, 0, 0, y, 0, 0]], DTYPES.float64);
  const times = (axis: number, terms: Tensor): Tensor =>
    run('Mul', [terms, asType(lengthOf(images, axis), DTYPES.float64)]);
  const shift = run('AddV2', [
    times(2, row(across * (1 - cos), -across * sin)),
    times(1, row(down * sin, down * (1 - cos))),
  ]);
  return castTo(run('AddV2', [shift, [[cos, -sin, 0, sin, cos, 0, 0, 0]]]), DTYPES.float32);
}

/**
 * Turns images counterclockwise about `center`, a fraction of their width and of their height, and
 * keeps their size and dtype. `fillValue` is a level or a colour; with three numbers, a fourth
 * channel is 255.
 * @example
 * tl.image.rotateWithOffset([[[1], [2]], [[3], [4]]], Math.PI / 2, 0, 0.25); // [[[2], [4]], [[1], [3]]]
 * tl.image.rotateWithOffset([[[1, 2], [3, 4]]], Math.PI, [8, 9], [0, 0]); // [[[1, 2], [8, 9]]]
 */
export function rotateWithOffset<X extends TensorLike>(
  image: X,
  radians: number,
  fillValue: number | readonly number[] = 0,
  center: number | readonly number[] = 0.5,
): Like<X> {
  const point = typeof center === 'number' ? [center, center] : center;
  if (point.length !== 2) mustBe('center', 'one number or two', center);
  if (![radians, ...point].every(Number.isFinite)) invalid('the angle and center must be finite');
  return batched(toTensor(image), (images) => {
    const matrix = rotation(images, radians, point);
    const turn = (x: Tensor, fill: number): Tensor =>
      project(x, matrix, 'nearest', 'constant', fill);
    if (typeof fillValue === 'number') return turn(images, fillValue);
    const channels = knownLength(images, 3) ?? fillValue.length;
    const colour = [...fillValue, 255].slice(0, channels);
    if (fillValue.length !== channels && (fillValue.length !== 3 || channels > 4)) {
      mustBe('fillValue', `one number or ${channels}`, fillValue);
    }
    const covered = run('Fill', [
      shapeFrom([lengthOf(images, 0), lengthOf(images, 1), lengthOf(images, 2), 1]),
      toTensor(1, DTYPES.uint8),
    ]);
    const inside = castTo(turn(covered, 0), DTYPES.bool);
    return run('SelectV2', [inside, turn(images, 0), toTensor(colour, images.type)]);
  });
}
