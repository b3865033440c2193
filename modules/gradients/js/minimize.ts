import { invalid, mustBe } from '../../../js/base/errors.js';
import { describe } from '../../../js/functions/axes.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { Minimizer } from './lbfgs.js';
import { isUsable, type Point } from './line-search.js';
import {
  asDoubles,
  Box,
  checkIterations,
  precisionOf,
  readStart,
  type Vector,
  withTraced,
} from './parameters.js';
import { checkResult, withTape } from './tape.js';

export interface MinimizeOptions {
  /** `[low, high]` for each parameter, or one such pair in a list for all. A null is no bound. */
  bounds?: readonly (readonly (number | null)[])[];
  /** 15,000 unless set. */
  maxIterations?: number;
}

export interface Minimum {
  x: Tensor<'float64'>;
  value: Tensor<'float64'>;
  /** Whether `x` is a local minimum. If not, it is the best point that was found. */
  converged: boolean;
  iterations: number;
}

function boxOf(count: number, bounds: MinimizeOptions['bounds']): Box {
  for (const pair of bounds ?? []) {
    if (pair?.length !== 2) mustBe('each of the bounds', '[low, high]', pair);
  }
  return new Box(
    count,
    bounds?.map(([low]) => low),
    bounds?.map(([, high]) => high),
  );
}

/**
 * The parameters near `start` at which a smooth function is least, by L-BFGS. `f` is traced once, with
 * float64 parameters of the shape of `start`.
 * @example
 * tl.minimize((p) => p.sub([1, 5]).square().sum(), [0, 0], { bounds: [[null, 2]] }).x; // [1, 2]
 */
export function minimize(
  f: (parameters: Tensor<'float64'>) => Tensor,
  start: TensorLike,
  options: MinimizeOptions = {},
): Minimum {
  const { bounds, maxIterations = 15000 } = options;
  checkIterations(maxIterations);
  const given = asDoubles(start);
  const box = boxOf(given.size, bounds);
  const first = box.move(readStart(given));
  let precision = 0;
  const withGradient = (parameters: Tensor): Record<string, Tensor> =>
    withTape((tape) => {
      const watched = tape.watch(parameters);
      const value = checkResult(f(watched.clone() as never));
      if (value.size !== 1 || value.type.kind !== 'f') {
        invalid(`the function must give one float, not ${describe(value)}`);
      }
      precision = precisionOf(value);
      return { value, gradient: tape.gradients(value, [watched])[0] };
    });
  return withTraced(withGradient, given.shape, (evaluate) => {
    const at = (x: Vector): Point =>
      evaluate(x, ['value', 'gradient'], ([value, gradient]) => ({
        x,
        value: value.item() as number,
        gradient: gradient.data() as Vector,
      }));
    const point = at(first);
    if (!isUsable(point)) invalid('the function and its gradient must be finite at the start');
    const minimizer = new Minimizer({ at, box, precision }, point);
    const converged = minimizer.run(maxIterations);
    const { x, value } = minimizer.point;
    const { iterations } = minimizer;
    return { x: asDoubles(x, given.shape), value: asDoubles(value), converged, iterations };
  });
}
