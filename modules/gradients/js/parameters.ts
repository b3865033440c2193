// What `minimize` and `curveFit` share: parameters as plain vectors, their bounds, and a function of
// them that is traced once.

import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid, misuse, mustBe } from '../../../js/base/errors.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { toTensor } from '../../../js/tensor/convert.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Graph } from '../../graphs/js/graph.js';
import { trace } from '../../graphs/js/trace.js';
import { tracesOf } from '../../graphs/js/tracing.js';

export type Vector = Float64Array;

export const asDoubles = (values: unknown, shape?: readonly number[]): Tensor<'float64'> =>
  toTensor(values, DTYPES.float64, shape) as Tensor<'float64'>;

export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

export const allFinite = (values: Vector): boolean => values.every(Number.isFinite);

/** The spacing of a result's floats, which limits what can be known of a minimum. */
export const precisionOf = ({ dtype }: Tensor): number =>
  dtype === 'float64' ? 2 ** -52 : dtype === 'float32' ? 2 ** -23 : 2 ** -10;

export function checkIterations(limit: number): void {
  if (!(limit >= 0)) mustBe('maxIterations', '0 or more', limit);
}

/** The bounds of each parameter. */
export class Box {
  readonly low: Vector;
  readonly high: Vector;

  /** Each side has one bound for all the parameters, or one for each. A null is none. */
  constructor(count: number, low: readonly unknown[] = [null], high: readonly unknown[] = [null]) {
    const read = (side: readonly unknown[], none: number): Vector => {
      if (side.length !== 1 && side.length !== count) {
        invalid(`there are bounds for ${side.length} parameters, not ${count}`);
      }
      return Float64Array.from({ length: count }, (_, i) => {
        const bound = side[i % side.length] ?? none;
        return typeof bound === 'number' ? bound : mustBe('a bound', 'a number or null', bound);
      });
    };
    this.low = read(low, Number.NEGATIVE_INFINITY);
    this.high = read(high, Number.POSITIVE_INFINITY);
    const bad = this.low.findIndex((bound, i) => !(bound <= this.high[i]));
    if (bad >= 0) invalid(`parameter ${bad} cannot lie from ${this.low[bad]} to ${this.high[bad]}`);
  }

  /** The nearest point inside to `x + length * direction`. */
  move(x: Vector, direction: Vector = x, length = 0): Vector {
    const { low, high } = this;
    return x.map((it, i) => Math.min(Math.max(it + length * direction[i], low[i]), high[i]));
  }

  /** Whether parameter `i` is at the bound that `change` leads across. */
  blocks(x: Vector, i: number, change: number): boolean {
    return (change <= 0 && x[i] <= this.low[i]) || (change >= 0 && x[i] >= this.high[i]);
  }
}

export function readStart(start: Tensor<'float64'>): Vector {
  const values = start.data();
  if (!values.length || !allFinite(values)) invalid('start must hold finite numbers');
  return values;
}

/** Runs the graph of a function of the parameters, and lends `use` the outputs of these names. */
export type Evaluate = <R>(x: Vector, names: string[], use: (outputs: Tensor[]) => R) => R;

export function withTraced<R>(
  fn: (parameters: Tensor<'float64'>) => Record<string, Tensor>,
  shape: readonly number[],
  solve: (evaluate: Evaluate) => R,
): R {
  const rt = current;
  if (tracesOf(rt).tapes) misuse('its result has no gradient: call it outside grad');
  const graph: Graph = rt.enter(() =>
    trace(({ parameters }) => fn(parameters), { parameters: { dtype: 'float64', shape } }),
  );
  try {
    return solve((x, names, use) =>
      rt.enter(() => use(Object.values(graph.run({ parameters: asDoubles(x, shape) }, names)))),
    );
  } finally {
    graph.dispose();
  }
}
