// Masks that cover some axes of a tensor.
import { shapeText } from '../../base/dimensions.js';
import { invalid } from '../../base/errors.js';
import { run } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import { allAxes, knownLength } from '../axes.js';
import { concat } from './joining.js';
import { flatten, reshape } from './shapes.js';
import { slice } from './slicing.js';

/** Refuses a mask that is known not to have the sizes of the axes from `first` on. */
export function checkMask(x: Tensor, mask: Tensor, first: number): void {
  const differs = (axis: number): boolean => {
    const lengths = [knownLength(mask, axis), knownLength(x, first + axis)];
    return !lengths.includes(undefined) && lengths[0] !== lengths[1];
  };
  if (first + mask.rank > x.rank || allAxes(mask).some(differs)) {
    invalid(
      `mask ${shapeText(mask.staticShape)} does not fit ${shapeText(x.staticShape)} at axis ${first}`,
    );
  }
}

/** `x` with the mask's axes merged into one, and the positions along that where the mask is true. */
export function mergeMasked(x: Tensor, mask: Tensor, first: number): [Tensor, Tensor] {
  checkMask(x, mask, first);
  const shape = run('Shape', [x]);
  const row = flatten(mask);
  const merged = concat([
    slice(shape, 0, first),
    run('Shape', [row]),
    slice(shape, first + mask.rank),
  ]);
  return [reshape(x, merged), flatten(run('Where', [row]))];
}
