import { invalid, mustBe } from '../../../js/base/errors.js';
import { describe } from '../../../js/functions/axes.js';
import * as ops from '../../../js/functions/index.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { inverseCurvature, LeastSquares, type Linearization } from './least-squares.js';
import {
  allFinite,
  asDoubles,
  Box,
  checkIterations,
  type Evaluate,
  precisionOf,
  readStart,
  type Vector,
  withTraced,
} from './parameters.js';
import { checkResult, withTape } from './tape.js';

export interface CurveFitOptions {
  /** `[lows, highs]`: each a number for all the parameters, or a list. A null is no bound. */
  bounds?: readonly (number | null | readonly (number | null)[])[];
  /** The standard deviation of each `y`. */
  sigma?: TensorLike;
  /** Whether `sigma` is in the units of `y`. If not, the scatter about the fit gives its scale. */
  absoluteSigma?: boolean;
  /** 2,000 unless set. */
  maxIterations?: number;
}

export interface Fit {
  parameters: Tensor<'float64'>;
  /** Infinite where the data do not determine the parameters. */
  covariance: Tensor<'float64'>;
  /** Whether the squared error is at a local minimum. If not, these are the best that were found. */
  converged: boolean;
  iterations: number;
}

function boxOf(count: number, bounds: CurveFitOptions['bounds']): Box {
  if (bounds && bounds.length !== 2) mustBe('bounds', '[lows, highs]', bounds);
  const [low, high] =
    bounds?.map((it) =>
      Array.isArray(it) || ArrayBuffer.isView(it) ? Array.from(it as number[]) : [it],
    ) ?? [];
  return new Box(count, low, high);
}

/**
 * The residuals, and the rows of their transposed Jacobian with one of the residuals last. Jᵀu is
 * linear in u, so its gradients by u are the columns of J: a pass a parameter, not a pass a point.
 */
function differentiate(f: (p: Tensor) => Tensor, parameters: Tensor): Record<string, Tensor> {
  return withTape((outer) => {
    const { residuals, weights, product } = withTape((inner) => {
      const watched = inner.watch(parameters);
      const residuals = f(watched.clone());
      const weights = outer.watch(ops.ones(residuals.shape, 'float64'));
      return { residuals, weights, product: inner.gradients(residuals, [watched], weights)[0] };
    });
    const { size, shape } = parameters;
    const columns = Array.from({ length: size }, (_, k) => {
      const unit = new Float64Array(size).fill(1, k, k + 1);
      return outer.gradients(product, [weights], asDoubles(unit, shape))[0];
    });
    return {
      residuals,
      rows: ops.stack([...columns, residuals]),
      cost: ops.sum(ops.square(residuals)),
    };
  });
}

function compress(rows: Tensor): Linearization | undefined {
  const [, triangle] = runAll<'float64'>('Qr', [ops.transpose(rows)]);
  const values = ops.transpose(triangle).data();
  if (!allFinite(values)) return;
  const [height, width] = triangle.shape;
  const columns = Array.from({ length: width }, (_, k) =>
    values.slice(k * height, (k + 1) * height),
  );
  return { residuals: columns.pop() as Vector, columns };
}

/** The chain rule gives NaN for 0 times infinity, as in `(x / b) ** c` at an x of 0. */
function mendByDifferences(rows: Tensor, x: Vector, evaluate: Evaluate, box: Box): Tensor {
  const all = ops.unstack(rows);
  const residuals = all.pop() as Tensor;
  const mended = all.map((row, k) => {
    const size = 2 ** -26 * (Math.abs(x[k]) || 1);
    const step = x[k] + size > box.high[k] ? -size : size;
    const estimate = evaluate(x.with(k, x[k] + step), ['residuals'], ([moved]) =>
      ops.div(ops.sub(moved, residuals), step),
    );
    return ops.where(ops.isFinite(row), row, estimate);
  });
  return ops.stack([...mended, residuals]);
}

const isAllFinite = (values: Tensor): boolean => ops.all(ops.isFinite(values)).item();

/**
 * The parameters near `start` with which `f(x, parameters)` comes nearest to `y` in least squares, by
 * Levenberg–Marquardt. `f` is traced once, in float64.
 * @example
 * const line = (x, p) => x.mul(p.at(0)).add(p.at(1));
 * tl.curveFit(line, [0, 1, 2], [1, 3, 5], [1, 0]).parameters; // [2, 1]
 */
export function curveFit(
  f: (x: Tensor<'float64'>, parameters: Tensor<'float64'>) => Tensor,
  x: TensorLike,
  y: TensorLike,
  start: TensorLike,
  options: CurveFitOptions = {},
): Fit {
  const { bounds, sigma = 1, absoluteSigma, maxIterations = 2000 } = options;
  checkIterations(maxIterations);
  if (f.length > 2) invalid('f gets its parameters as one tensor: write (x, [a, b]) => …');
  const [inputs, targets, given, spreads] = [x, y, start, sigma].map((it) => asDoubles(it));
  if (!targets.size || !isAllFinite(targets))
    invalid('y must hold finite numbers: leave out any gaps');
  if (!ops.all(ops.greater(spreads, 0)).item()) invalid('sigma must be above 0');
  const scales = ops.broadcastTo(spreads, targets.shape);
  const box = boxOf(given.size, bounds);
  const first = box.move(readStart(given));
  let precision = 0;
  const residualsAt = (parameters: Tensor): Tensor => {
    const fitted = checkResult(f(inputs.clone(), parameters as never));
    if (fitted.type.kind !== 'f' || (fitted.rank && `${fitted.shape}` !== `${targets.shape}`)) {
      invalid(`the function gives ${describe(fitted)}, but y is ${describe(targets)}`);
    }
    precision = precisionOf(fitted);
    return ops.reshape(ops.div(ops.sub(asDoubles(fitted), targets), scales), [-1]);
  };
  const traced = (parameters: Tensor): Record<string, Tensor> =>
    differentiate(residualsAt, parameters);
  return withTraced(traced, given.shape, (evaluate) => {
    const costAt = (at: Vector): number =>
      evaluate(at, ['cost'], ([cost]) => cost.item() as number);
    const linearize = (at: Vector): Linearization | undefined =>
      evaluate(at, ['rows'], ([rows]) => {
        const usable = isAllFinite(rows) ? rows : mendByDifferences(rows, at, evaluate, box);
        return usable === rows || isAllFinite(usable) ? current.enter(compress, usable) : undefined;
      });
    const model = Number.isFinite(costAt(first)) && linearize(first);
    if (!model && !isAllFinite(inputs)) invalid('x must hold finite numbers: leave out any gaps');
    if (!model) invalid('the function and its gradient must be finite at the start');
    const fit = new LeastSquares({ costAt, linearize, box, precision }, first, model);
    const converged = fit.run(maxIterations);
    const count = given.size;
    const variance = absoluteSigma ? 1 : fit.cost / (targets.size - count);
    const inverse =
      (absoluteSigma || targets.size > count) && inverseCurvature(fit.model, precision);
    const covariance = inverse
      ? inverse.map((it) => it * variance)
      : new Float64Array(count * count).fill(Number.POSITIVE_INFINITY);
    return {
      parameters: asDoubles(fit.x, given.shape),
      covariance: asDoubles(covariance, [count, count]),
      converged,
      iterations: fit.iterations,
    };
  });
}
