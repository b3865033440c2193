import assert from 'node:assert/strict';
import { leakTest, runtimeOf, sizeOf } from './context.js';

/** A leak test whose body gets `own`, which disposes graphs and streams at its end. */
export function graphTest(name, body, options) {
  const run = (tl) => {
    const owned = [];
    const own = (value) => {
      owned.push(value);
      return value;
    };
    try {
      body(tl, own);
    } finally {
      for (const value of owned) value.dispose();
    }
  };
  leakTest(name, run, options);
}

export const floats = (...shape) => ({ dtype: 'float32', shape });

export function randomTensor(tl, random, shape) {
  return tl.tensor(random.floats(sizeOf(shape)), shape);
}

/**
 * Calls `attempt` with its first allocation failing, then its second, and so on until it needs no
 * more, and gives that result. `afterFailure` runs between attempts.
 */
export function despiteFailures(tl, attempt, afterFailure = () => {}) {
  const { exports } = runtimeOf(tl);
  for (let nth = 1; ; nth++) {
    exports.failAllocation(nth);
    try {
      return attempt();
    } catch (error) {
      assert.equal(error.code, 'RESOURCE_EXHAUSTED', error);
    } finally {
      exports.failAllocation(0);
    }
    afterFailure();
  }
}
