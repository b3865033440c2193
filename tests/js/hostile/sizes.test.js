// The recorded calls of every op, with sizes that overflow 32 bits: in shapes that hold nothing,
// in attributes, and in integer inputs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertContained, contextWithoutParking, withoutLeaks } from '../support/context.js';
import { seeded } from '../support/random.js';
import { checkEach, decode, recordedCases } from '../support/recorded.js';

const ROUNDS = Number(process.env.MUTATIONS ?? 2);
const LONG = [2 ** 16, 2 ** 16 + 1, 2 ** 30, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1];
const EXTREME = [...LONG, 2 ** 32, 2 ** 32 + 1, 2 ** 53 - 1].flatMap((size) => [size, -size]);
const tl = await contextWithoutParking({ memoryLimit: 2 ** 24 });

/** Equal dimensions change together, so that the inputs still fit one another. */
function withEmptyShapes({ inputs }, random) {
  const lengths = inputs.flatMap(([, shape]) => shape);
  const changes = new Map([
    [random.pick(lengths), random.pick(LONG)],
    [random.pick(lengths), random.pick(LONG)],
    [random.pick(lengths), 0],
  ]);
  return inputs.map((input) => {
    const shape = input[1].map((length) => changes.get(length) ?? length);
    return shape.includes(0) ? tl.zeros(shape, input[0]) : decode(tl, input);
  });
}

/** A number, or some items of a list, made extreme. */
function extreme(value, random) {
  if (Array.isArray(value))
    return value.map((it) => (random.integer(0, 1) ? it : extreme(it, random)));
  return typeof value === 'number' || typeof value === 'bigint' ? random.pick(EXTREME) : value;
}

function extremeTensor(x, random) {
  if (!/^int(32|64)$/.test(x.dtype) || x.size > 16) return x;
  const items = extreme([...x.data()], random).map(BigInt);
  return tl.tensor(BigInt64Array.from(items), x.shape).cast(x.dtype);
}

function runChanged(entry, random) {
  const emptied = random.integer(0, 1);
  const inputs = emptied
    ? withEmptyShapes(entry, random)
    : entry.inputs.map((it) => decode(tl, it));
  const attrs = { ...entry.attrs };
  for (let left = random.integer(1 - emptied, 2); left--; ) {
    const key = random.pick([...inputs.keys(), ...Object.keys(attrs)]);
    if (typeof key === 'number') inputs[key] = extremeTensor(inputs[key], random);
    else if (key) attrs[key] = extreme(attrs[key], random);
  }
  tl.op(entry.op, inputs, attrs);
}

for (const [op, cases] of recordedCases()) {
  test(op, () => {
    const random = seeded(cases.length);
    checkEach(cases, (entry) => {
      for (let round = 0; round < ROUNDS; round++) {
        assertContained(tl, op, () => runChanged(entry, random));
      }
    });
  });
}

test('functions that loop over an axis do not walk a long one of an empty tensor', () => {
  const long = 2 ** 20;
  withoutLeaks(tl, () => {
    assert.deepEqual(tl.diff(tl.zeros([2 ** 31, 0]), 2 ** 30, 0).shape, [2 ** 30, 0]);
    assert.deepEqual(tl.unique(tl.zeros([0, long, long])).values.shape, [0, long, long]);
    assert.deepEqual(tl.unique(tl.zeros([3, 0])).counts.array(), [3]);
    assert.deepEqual(tl.signal.frame(tl.zeros([long, long, 0, 7]), 3, 2).shape, [
      long,
      long,
      0,
      3,
      3,
    ]);
    assert.deepEqual(tl.signal.frame(tl.zeros([0, 1, 1, 1]), 3, 2).shape, [0, 1, 1, 0, 3]);
  });
});
