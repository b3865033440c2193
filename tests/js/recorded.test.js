import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext, TensorletError } from 'tensorlet';
import { withoutLeaks } from './support/context.js';
import { assertSame, checkEach, decode, recordedCases } from './support/recorded.js';

const tl = await createContext();

function check(entry) {
  const inputs = entry.inputs.map((input) => decode(tl, input));
  const run = () => tl.op(entry.op, inputs, entry.attrs);
  if (entry.error) return assert.throws(run, TensorletError);
  const outputs = run();
  assert.equal(outputs.length, entry.outputs.length);
  for (const [i, output] of outputs.entries())
    assertSame(output, decode(tl, entry.outputs[i]), entry);
}

for (const [op, cases] of recordedCases()) {
  test(`${op} gives the recorded answers`, () => {
    assert.ok(cases.length >= 20, `only ${cases.length} cases`);
    checkEach(cases, (entry) => withoutLeaks(tl, () => check(entry)));
  });
}
