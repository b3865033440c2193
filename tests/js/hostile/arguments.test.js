// Every everyday function, with each part of a valid call replaced by each odd value in turn.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { assertContained, contextWithoutParking } from '../support/context.js';
import { visitExampleCalls } from '../support/examples.js';

const tl = await contextWithoutParking({ memoryLimit: 2 ** 24 });
const other = await contextWithoutParking();
const disposed = tl.ones([2]);
disposed.dispose();
const circular = [];
circular.push(circular);

const ODD_VALUES = [
  ...[undefined, null, true, '', 'x', 'constructor', 3n, 2n ** 70n, () => 1],
  ...[NaN, Infinity, -Infinity, 0, -1, -9, 1.5, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), 2 ** 32, 1e300],
  ...[{}, { length: 1e9 }, [], [[]], [null], ['x'], [1, [2]], circular],
  ...[[-1, -1], [2 ** 31, 0], Array(9).fill(1), Array(3), new Uint8Array(2), new ArrayBuffer(4)],
  ...[disposed, other.ones([2]), tl.buffer([2]), tl.scalar(2), tl.tensor(['a', 'b'])],
  ...[tl.zeros([0]), tl.zeros([2 ** 31, 0]), tl.zeros([0, 2 ** 31]), tl.ones(Array(8).fill(1))],
  ...['bool', 'uint64', 'float16', 'complex64'].map((dtype) => tl.ones([2, 2], dtype)),
];

/** Copies of an array or a plain object with one part replaced, at any depth. */
function* variants(value) {
  if (!Array.isArray(value) && value?.constructor !== Object) return;
  for (const key of Object.keys(value).slice(0, 8)) {
    const inner = Array.isArray(value[key]) ? value[key].slice(0, 1) : value[key];
    const nested = [...variants(inner)].map((it) =>
      Array.isArray(it) ? value[key].with(0, it[0]) : it,
    );
    for (const part of [...ODD_VALUES, ...nested]) {
      yield Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: part });
    }
  }
}

test('any argument gives a result or a TensorletError, and leaks nothing', async () => {
  const failures = new Map();
  const seen = new Set();
  await visitExampleCalls(tl, (name, call, args) => {
    const form = `${name}/${args.length}`;
    if (seen.has(form)) return;
    seen.add(form);
    // The two after the last stand for the optional ones that the example leaves out.
    for (const odd of variants([...args, undefined, undefined])) {
      try {
        assertContained(tl, name, () => call(...odd));
      } catch (error) {
        failures.set(error.message, inspect(odd, { breakLength: Infinity }));
      }
    }
  });
  assert.ok(seen.size > 200, `only ${seen.size} calls were found`);
  assert.ok(!failures.size, [...failures].map((it) => it.join(' for ')).join('\n'));
});
