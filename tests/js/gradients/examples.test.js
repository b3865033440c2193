// The gradient of every function's example, by each argument that holds numbers. It must be right or
// be refused: a function that read an argument out, or let a NaN spread, would be neither.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext, Tensor, TensorletError } from 'tensorlet';
import { visitExampleCalls } from '../support/examples.js';
import { isInexact, weigh } from './support.js';

const tl = await createContext({ threads: 1 });

const RANDOM = /^(rand|truncatedNormal|dropout|multinomial|permutation)/;
/** By design, or for one triangle of a matrix, or up to the phase of a vector. */
const NOT_THE_DERIVATIVE = /^(stopGradient|cholesky|eig)$/;
/** Their examples lie at the edge of where they are defined. */
const AT_AN_EDGE = /^(asin|acos)$/;

const noise = (shape, seed) => tl.randomNormal(shape, 0, 1, 'float64', seed);

/** Undefined where the library refuses. */
function attempt(body) {
  try {
    return body();
  } catch (error) {
    if (!(error instanceof TensorletError)) throw error;
  }
}

/** The slope of `f` in some direction near `given`: by differences, and by its gradient. */
function slopesOf(f, given) {
  const start = tl.tensor(given, undefined, 'float64');
  const x = start.add(tl.randomUniform(start.shape, 0.01, 0.05, 'float64', 1));
  const direction = noise(x.shape, 2);
  const outputsAt = (at) =>
    [f(at)]
      .flatMap((result) => (result instanceof Tensor ? result : Object.values(result ?? {})))
      .filter((y) => y instanceof Tensor && isInexact(y));
  // With `at` itself among the terms, a gradient that is lost is no error.
  const value = (at) =>
    [at, ...outputsAt(at)].map((y, i) => weigh(tl, y, noise(y.shape, 3 + i))).reduce(tl.add);
  const step = outputsAt(x).every(({ dtype }) => /float64|complex128/.test(dtype)) ? 1e-6 : 1e-3;
  const [after, before] = [step, -step].map((by) => value(x.add(direction.mul(by))).item());
  const found = tl.grad(value)(x).mul(direction).sum().item();
  return { expected: (after - before) / (2 * step), found, tolerance: step > 1e-6 ? 2e-2 : 1e-4 };
}

test("the gradients of the functions' examples agree with finite differences", async () => {
  const wrong = [];
  let checked = 0;
  await visitExampleCalls(tl, (name, fn, args) => {
    if ([RANDOM, NOT_THE_DERIVATIVE, AT_AN_EDGE].some((it) => it.test(name))) return;
    for (const [i, given] of args.entries()) {
      const slopes = attempt(() => tl.tidy(() => slopesOf((x) => fn(...args.with(i, x)), given)));
      if (!slopes) continue;
      const { expected, found, tolerance } = slopes;
      checked++;
      if (Math.abs(found - expected) <= tolerance * (1 + Math.abs(expected))) continue;
      wrong.push(`${name}, by argument ${i}: ${found}, not ${expected}`);
    }
  });
  assert.deepEqual(wrong, []);
  assert.ok(checked > 400, `only ${checked} were checked`);
});
