// Every recorded op case, traced with its inputs fed, gives what the eager op gives.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext, TensorletError } from 'tensorlet';
import { withoutLeaks } from '../support/context.js';
import { assertSame, checkEach, decode, recordedCases } from '../support/recorded.js';

const tl = await createContext();
const named = (list, prefix) => Object.fromEntries(list.map((item, i) => [prefix + i, item]));

/** What a trace may know of an input's shape: all of it, the rank, or nothing. */
const KNOWLEDGE = [(shape) => shape, (shape) => shape.map(() => null), () => null];

function runTraced(entry, inputs, known) {
  const specs = inputs.map(({ dtype, shape }) => ({ dtype, shape: known(shape) }));
  const body = (traced) => named(tl.op(entry.op, Object.values(traced), entry.attrs), 'y');
  const graph = tl.trace(body, named(specs, 'x'));
  try {
    return [Object.values(graph.run(named(inputs, 'x'))), graph.outputs];
  } finally {
    graph.dispose();
  }
}

function check(entry) {
  const inputs = entry.inputs.map((input) => decode(tl, input));
  for (const known of KNOWLEDGE) {
    if (entry.error) {
      assert.throws(() => runTraced(entry, inputs, known), TensorletError);
      continue;
    }
    const eager = tl.op(entry.op, inputs, entry.attrs);
    if (!eager.length) return;
    const [outputs, facts] = runTraced(entry, inputs, known);
    assert.equal(outputs.length, eager.length);
    for (const [i, { dtype, shape }] of facts.entries()) {
      assertSame(outputs[i], eager[i]);
      const filled = shape?.map((dim, axis) => dim ?? eager[i].shape[axis]) ?? eager[i].shape;
      assert.deepEqual([dtype, filled], [eager[i].dtype, eager[i].shape], 'inferred');
    }
  }
}

for (const [op, cases] of recordedCases()) {
  test(`${op} gives the same answers traced`, () => {
    checkEach(cases, (entry) => withoutLeaks(tl, () => check(entry)));
  });
}
