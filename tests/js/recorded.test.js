import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { readOps } from '../../scripts/generate/ops.mjs';
import { assertPlain, withoutLeaks } from './support/context.js';
import { assertSame, checkEach, decode, recordedCases } from './support/recorded.js';

const tl = await createContext();

const OPS = new Map((await readOps('dist/tensorlet.wasm')).map((op) => [op.name, op]));

/** After the op, a message must give a number, a shape, a dtype, or a name from the op's descriptor. */
function assertTelling(error, op) {
  assertPlain(error, op);
  const { inputs, attrs } = OPS.get(op);
  const names = [...inputs, ...attrs].map(({ name }) => name).filter((name) => name.length > 1);
  const telling = new RegExp([/\d|\[|'.+'|\b(bool|string)\b/.source, ...names].join('|'));
  assert.match(error.message.slice(op.length), telling);
  return true;
}

function check(entry) {
  const inputs = entry.inputs.map((input) => decode(tl, input));
  const run = () => tl.op(entry.op, inputs, entry.attrs);
  if (entry.error) return assert.throws(run, (error) => assertTelling(error, entry.op));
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
