// Deferred and fused ops against the core alone, which runs each op by itself.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { createContext as createCore } from 'tensorlet/core';
import { assertFails, assertTensor, leakTest, runtimeOf, withoutLeaks } from './support/context.js';
import { seeded } from './support/random.js';

const SHAPES = [[40003], [150001], [1031, 37], [3, 50021], [20011, 3], [7, 301, 19], [300, 2100]];
const DTYPES = ['float32', 'float64', 'float64', 'int32', 'uint8', 'float16'];
const UNARY = ['neg', 'abs', 'square', 'sqrt', 'tanh', 'relu', 'floor', 'isNaN', 'clone'];
const BINARY = ['add', 'sub', 'mul', 'div', 'maximum', 'minimum', 'less', 'squaredDifference'];
const REDUCTIONS = ['sum', 'sum', 'mean', 'max', 'min', 'nanSum', 'prod'];

/** Runs the program of a seed on three inputs, and gives some of its values. */
function program(seed, inputs, disposes) {
  const random = seeded(seed);
  const below = (count) => random.integer(0, count - 1);
  const values = [...inputs];
  const results = [];
  const recent = () => values.at(-1 - (below(3) ? 0 : below(values.length)));
  for (let left = 3 + below(20); left; left--) {
    const x = recent();
    const kind = below(10);
    if (kind < 2) values.push(x[random.pick(UNARY)]());
    else if (kind < 6) values.push(x[random.pick(BINARY)](below(3) ? random.pick(values) : 3));
    else if (kind < 7)
      values.push(x.where(recent().greater(0), recent()).cast(random.pick(DTYPES)));
    else results.push(x[random.pick(REDUCTIONS)](below(3) ? below(x.rank) : null));
    if (values.length > inputs.length + 2 && !below(3)) {
      const [dropped] = values.splice(inputs.length, 1);
      if (disposes) dropped.dispose();
    }
  }
  return [...results, values.at(-1), recent()];
}

function inputsOf(tl, seed) {
  const random = seeded(seed);
  const below = (count) => random.integer(0, count - 1);
  const shape = random.pick(SHAPES);
  const dtype = random.pick(DTYPES);
  return [shape.slice(-1), shape, shape].map((dims) => {
    const step = 0.1 + below(100) / 37;
    const count = dims.reduce((a, b) => a * b);
    return tl.range(0, count).mul(step).sin().mul(9).cast(dtype).reshape(dims);
  });
}

/** The bytes of a tensor, with one NaN for all. */
function bitsOf(x) {
  const data = x.data();
  return [
    x.dtype,
    x.shape,
    Buffer.from(
      (x.dtype.startsWith('float') ? data.map((it) => (Number.isNaN(it) ? Number.NaN : it)) : data)
        .buffer,
    ),
  ];
}

for (const threads of [1, 3]) {
  test(`deferred and compiled chains give the bits of single ops, on ${threads} threads`, async () => {
    const [tl, core] = await Promise.all([createContext({ threads }), createCore({ threads: 1 })]);
    for (let seed = 30 * threads; seed < 30 * threads + 40; seed++) {
      const expected = core.tidy(() => program(seed, inputsOf(core, seed), true).map(bitsOf));
      const agree = (results) => {
        for (const [i, x] of results.entries()) {
          const [dtype, shape, bytes] = bitsOf(x);
          assert.deepEqual([dtype, shape], expected[i].slice(0, 2));
          assert.ok(bytes.equals(expected[i][2]), `result ${i} of seed ${seed}`);
        }
      };
      withoutLeaks(tl, () => agree(program(seed, inputsOf(tl, seed), true)));
      withoutLeaks(tl, () => {
        const compiled = tl.compile((...inputs) => program(seed, inputs, false));
        agree(compiled(...inputsOf(tl, seed)));
        compiled.dispose();
      });
    }
    tl.dispose();
    core.dispose();
  });
}

const N = 50_000;

leakTest('every way to the elements of a deferred tensor computes them', (tl) => {
  const x = tl.ones([N]);
  const deferred = () => x.add(1).mul(3);
  const captured = deferred();
  const compiled = tl.compile((y) => y.add(captured));
  const buffer = tl.buffer([N]);
  buffer.assign([], deferred());
  for (const y of [
    deferred().reshape([-1, 2]),
    deferred().clone(),
    deferred().toBuffer().freeze(),
    buffer.freeze(),
    tl.concat([deferred(), deferred()]),
    compiled(deferred()).div(2),
  ]) {
    assert.ok(y.data().every((value) => value === 6));
  }
  assert.equal(
    deferred().borrow((view) => view[0] + view[N - 1]),
    12,
  );
  assert.match(String(deferred()), /\[6\. 6\. 6\. \.\.\. 6\. 6\. 6\.\]/);
  compiled.dispose();
});

leakTest('a deferred result does not see later writes to a buffer of its input', (tl) => {
  const x = tl.ones([N]);
  const y = x.add(1);
  const buffer = x.toBuffer();
  x.dispose();
  buffer.fill([], 5);
  buffer.borrow((view) => view.fill(7));
  assertTensor(y.max(), 2);
});

leakTest('errors come at the call', (tl) => {
  const zeros = tl.ones([N], 'int32').sub(1n);
  assertFails(() => zeros.floorDiv(zeros), 'INVALID_ARGUMENT', /zero/);
  assertFails(() => zeros.add(zeros.at('1:')), 'INVALID_ARGUMENT', /broadcast/);
  assertFails(() => tl.op('_Defer', []), 'INVALID_ARGUMENT');
});

test('deferred results keep no more than their last inputs alive', async () => {
  const tl = await createContext();
  const kept = [];
  for (let i = 0; i < 300; i++) kept.push(tl.tidy(() => tl.fill([N], i).greater(100)));
  assert.ok(runtimeOf(tl).exports.allocatedBytes() < 300 * N + 4 * 8 * N);
  assertTensor(tl.stack(kept).sum(), 199 * N);
  tl.dispose();
});

test('intermediates that were parked uncomputed keep their values', async () => {
  const [tl, core] = await Promise.all([createContext(), createCore({ threads: 1 })]);
  const steps = ([row, x, y]) => {
    const first = x.sub(row);
    const second = first.mul(3).maximum(y);
    const third = second.greater(x);
    return [first, second, third, third.cast('int32').sum()];
  };
  for (let seed = 0; seed < 12; seed++) {
    const expected = core.tidy(() => steps(inputsOf(core, seed)).map(bitsOf));
    withoutLeaks(tl, () => {
      const inputs = tl.tidy(() => inputsOf(tl, seed).map((x) => tl.tensor(x.data(), x.shape)));
      const values = steps(inputs.map((x) => x.cast(expected[0][0])));
      tl.scalar(0);
      runtimeOf(tl).eviction.sweep(true);
      for (const input of inputs) input.dispose();
      const read = seed % 2 ? values : values.map((value) => value.clone());
      assert.deepEqual(read.map(bitsOf), expected);
    });
  }
  tl.dispose();
  core.dispose();
});

test('forgotten chains on one input do not copy it again and again', async () => {
  const tl = await createContext();
  const x = tl.ones([1 << 20], 'float64');
  const before = process.memoryUsage().arrayBuffers;
  const held = [];
  for (let i = 0; i < 100; i++) {
    held.push(x.add(i));
    assert.equal(held[i].max().item(), i + 1);
  }
  assert.ok(process.memoryUsage().arrayBuffers - before < 20 * x.size * 8);
  x.dispose();
  assertTensor(held[7].min(), 8);
  tl.dispose();
});
