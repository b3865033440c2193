// Chains that run as generated code, against ops that run one at a time in the bare core.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { createContext as createCore } from 'tensorlet/core';
import { codegen } from 'tensorlet/modules';
import { watchingCompiles } from './support/compiles.js';
import { withoutLeaks } from './support/context.js';
import { seeded, seeds } from './support/random.js';

const SPECIAL = [0, -0, Number.NaN, Infinity, -Infinity, 1e-42, 1e-310, 3e38, 0.5, -2.5];
const SOURCES = ['bool', 'int8', 'uint8', 'int16', 'uint16', 'int32', 'float32'];
const COMPARISONS = 'less lessEqual greater greaterEqual equal notEqual'.split(' ');

function stepsOf(dtype, random) {
  const floats = dtype !== 'int32';
  const unary = `neg abs square relu${floats ? ' sqrt floor ceil round reciprocal' : ''}`.split(
    ' ',
  );
  const binary = `add sub mul maximum minimum squaredDifference${floats ? ' div' : ''}`.split(' ');
  const test = (a, b) => a[random.pick(COMPARISONS)](b);
  return [
    (a) => a[random.pick(unary)](),
    (a, b) => a[random.pick(binary)](b),
    (a, b) => b[random.pick(binary)](a),
    (a) => a[random.pick(binary)](random.pick([2, -3])),
    (a) => a.clipByValue(-1, 2),
    (a, b) => a.where(test(a, b), b),
    (a, b, mask) => a.where(mask.logicalOr(test(b, a).logicalNot()), b),
    (a, b) => a.add(test(a, b).cast(dtype)),
    (a, _, __, other) => a.mul(other.cast(dtype)),
  ];
}

function randomChain(tl, seed) {
  const random = seeded(seed);
  const dtype = random.pick(['float32', 'float64', 'float64', 'int32']);
  const columns = random.pick([1, 2, 3, 7, 37, 64, 301, 1499, 9001]);
  const shape = [random.pick([1, 3]), Math.ceil(random.integer(33000, 45000) / columns), columns];
  const drawn = (dims, to) => {
    const values = random.floats(
      dims.reduce((a, b) => a * b),
      Float64Array,
    );
    for (let i = 0; i < values.length >> 7; i++)
      values[random.integer(0, values.length - 1)] = random.pick(SPECIAL);
    const x = tl.tensor(values, dims);
    return to === 'bool' ? x.greater(0) : x.mul(to.startsWith('float') ? 3 : 300).cast(to);
  };
  const partial = () => shape.map((size) => (random.next() < 0.6 ? size : 1));
  const inputs = [
    drawn(shape, dtype),
    drawn(partial(), dtype),
    drawn(partial(), dtype),
    drawn(partial(), 'bool'),
    drawn(partial(), random.pick(SOURCES.slice(0, dtype === 'int32' ? -1 : undefined))),
  ];
  for (const input of inputs) input.data();
  const chain = (whole, first, second, mask, other) => {
    const choices = seeded(seed);
    const steps = stepsOf(dtype, choices);
    const values = [first, second, whole];
    for (let left = choices.integer(2, 4); left; left--) {
      values.push(choices.pick(steps)(values.at(-1), choices.pick(values), mask, other));
    }
    const last = choices.next() < 0.3 ? values.at(-1).less(first) : values.at(-1);
    if (choices.next() < 0.6) return last;
    return last[choices.pick(['sum', 'max'])](choices.pick([null, -1, 1]));
  };
  return { chain, inputs };
}

const firstDifference = (actual, expected) =>
  actual.findIndex((value, i) => !Object.is(value, expected[i]));

/** Runs it until something has been compiled, or for long after that was due. */
function runUntilGenerated(tl, run) {
  for (let left = 150; left; left--) {
    if (watchingCompiles(() => tl.tidy(() => run().data()))) return true;
  }
  return false;
}

for (const options of [{ threads: 1 }, { threads: 2, relaxedSimd: false }]) {
  test(`generated chains give the bits of single ops, with ${JSON.stringify(options)}`, async () => {
    const tl = await createContext(options);
    const plain = await createCore({ ...options, threads: 1 });
    let [tried, generated] = [0, 0];
    for (const seed of seeds(80)) {
      const expected = plain.tidy(() => {
        const { chain, inputs } = randomChain(plain, seed);
        return chain(...inputs).data();
      });
      withoutLeaks(tl, () => {
        const { chain, inputs } = randomChain(tl, seed);
        const compiled = tl.compile(chain);
        const run = () => (seed % 2 ? chain : compiled)(...inputs);
        tried++;
        generated += runUntilGenerated(tl, run);
        assert.equal(firstDifference(run().data(), expected), -1, `seed ${seed}`);
        compiled.dispose();
      });
    }
    // The others mix widths, or have the form of an earlier one.
    assert.ok(generated > 0.6 * tried, `only ${generated} of ${tried} were generated`);
    tl.dispose();
    plain.dispose();
  });
}

test('a chain is interpreted while it is little used, and where the host forbids compiling', async () => {
  for (const refuses of [false, true]) {
    const tl = await createCore({ threads: 1, use: [codegen] });
    const expected = Float64Array.from({ length: 40001 }, (_, i) => (i - 7) * i + 1);
    withoutLeaks(tl, () => {
      const x = tl.range(0, expected.length);
      const check = () => assert.deepEqual(x.sub(7).mul(x).add(1).data(), expected);
      assert.equal(watchingCompiles(check), 0);
      const compiles = watchingCompiles(() => {
        for (let i = 0; i < 100; i++) tl.tidy(check);
      }, refuses);
      assert.equal(compiles, refuses ? 0 : 1);
    });
    tl.dispose();
  }
});
