import assert from 'node:assert/strict';
import { runtimeOf, usage } from '../support/context.js';
import { readRecorded } from '../support/recorded.js';

/** What tests/oracle/control_flow.py recorded. */
export const PROGRAMS = readRecorded('oracle/control-flow.json.gz').map((program) => ({
  ...program,
  bytes: Buffer.from(program.graph, 'base64'),
}));

/** How many blocks C allocates during `body`. */
export function countAllocations(tl, body) {
  const { failAllocation } = runtimeOf(tl).exports;
  const before = failAllocation(0);
  tl.tidy(() => void body());
  return failAllocation(0) - before;
}

/**
 * Fails each allocation in turn of a graph's first run, which plans, and of a later one. `open`
 * gives a new graph, and `check` runs it and checks the answer.
 */
export async function assertSurvivesFailures(tl, open, check) {
  const { failAllocation } = runtimeOf(tl).exports;
  const before = usage(tl);
  const sample = await open();
  const counts = [0, 1].map(() => countAllocations(tl, () => check(sample)));
  sample.dispose();
  for (const [warm, count] of counts.entries()) {
    for (let nth = 1; nth <= count; nth++) {
      const graph = await open();
      if (warm) tl.tidy(() => void check(graph));
      failAllocation(nth);
      try {
        tl.tidy(() => void check(graph));
      } catch (error) {
        assert.equal(error.code, 'RESOURCE_EXHAUSTED', error);
      }
      failAllocation(0);
      tl.tidy(() => void check(graph));
      graph.dispose();
      assert.deepEqual(usage(tl), before, `failing allocation ${nth} leaked`);
    }
  }
}
