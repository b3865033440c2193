// Each allocation of each everyday function and each op fails in turn. Loads, plans, runs and
// pushes have such tests beside their others.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Tensor } from 'tensorlet';
import { contextWithoutParking, withoutLeaks } from '../support/context.js';
import { visitExampleCalls } from '../support/examples.js';
import { despiteFailures } from '../support/graphs.js';
import { assertSame, checkEach, decode, recordedCases } from '../support/recorded.js';

const tl = await contextWithoutParking();

for (const [op, cases] of recordedCases()) {
  test(`${op} gives its answers after each failure`, () => {
    const check = (entry) => {
      const inputs = entry.inputs.map((input) => decode(tl, input));
      const outputs = despiteFailures(tl, () => tl.op(op, inputs, entry.attrs));
      for (const [i, output] of outputs.entries()) {
        assertSame(output, decode(tl, entry.outputs[i]), entry);
      }
    };
    const valid = cases.filter((entry) => !entry.error);
    checkEach(valid, (entry) => withoutLeaks(tl, () => check(entry)));
  });
}

const contents = (result) =>
  JSON.stringify(result, (_, it) => {
    if (it instanceof Tensor) return [it.dtype, it.shape, it.data().join()];
    return it?.freeze ? it.shape : typeof it === 'bigint' ? `${it}` : it;
  });

test('so does every everyday function', () =>
  visitExampleCalls(tl, (name, call, args) =>
    withoutLeaks(tl, () => {
      const results = [call(...args), call(...args), despiteFailures(tl, () => call(...args))];
      const [first, second, after] = results.map(contents);
      // Unseeded random numbers differ anyway.
      if (first === second && !/^(rand|truncated|multinomial)/.test(name))
        assert.equal(after, first, name);
    }),
  ));
