// Graphs of control flow with edges moved at random give a result or an error, and never leak.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext, TensorletError } from 'tensorlet';
import { usage } from '../support/context.js';
import { delimited, message } from '../support/graphdef.js';
import { seeded } from '../support/random.js';
import { PROGRAMS } from './support.js';

const [NODE, LIBRARY, FUNCTION, FUNCTION_NODE, INPUT] = [1, 2, 1, 3, 3];

/** Rebuilds a message of delimited fields, with `change` applied to those numbered `field`. */
function mapField(bytes, field, change) {
  const parts = [];
  for (let at = 0; at < bytes.length; ) {
    const number = bytes[at++] >> 3;
    let length = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      more = bytes[at] > 127;
      length |= (bytes[at++] & 127) << shift;
    }
    const body = bytes.subarray(at, at + length);
    parts.push(delimited(number, number === field ? change(body) : body));
    at += length;
  }
  return message(parts);
}

/** A few inputs of the nodes become others that were seen shortly before. */
function miswire(bytes, field, { next, pick }) {
  const seen = [];
  const rate = 250 / bytes.length;
  const move = (input) => {
    seen.push(input);
    return next() < rate ? pick(seen.slice(-30)) : input;
  };
  return mapField(bytes, field, (node) => mapField(node, INPUT, move));
}

test('miswired branches and loops', async () => {
  const tl = await createContext({ memoryLimit: 2 ** 28 });
  const before = usage(tl);
  const outcomes = { results: 0, errors: 0 };
  for (let seed = 0; seed < 400; seed++) {
    const random = seeded(seed);
    const { bytes, fetches, runs } = random.pick(PROGRAMS);
    const functions = (library) =>
      mapField(library, FUNCTION, (it) =>
        random.next() < 0.2 ? miswire(it, FUNCTION_NODE, random) : it,
      );
    const damaged = mapField(miswire(bytes, NODE, random), LIBRARY, functions);
    let graph;
    try {
      graph = await tl.loadGraph(damaged);
      for (const { feeds } of runs)
        tl.tidy(() => void graph.run(feeds, fetches, { loopLimit: 12 }));
      outcomes.results++;
    } catch (error) {
      assert.ok(error instanceof TensorletError, `seed ${seed}: ${error.stack}`);
      outcomes.errors++;
    }
    graph?.dispose();
    assert.deepEqual(usage(tl), before, `seed ${seed} leaked`);
  }
  assert.ok(outcomes.results > 20 && outcomes.errors > 20, JSON.stringify(outcomes));
  tl.dispose();
});
