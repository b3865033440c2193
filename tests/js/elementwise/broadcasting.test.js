// Shapes large enough to be cut into blocks, against plain index arithmetic.
import assert from 'node:assert/strict';
import { assertFails, leakTest, sizeOf } from '../support/context.js';
import { seeded } from '../support/random.js';

function wholeShape(random) {
  const lengths = [1, 2, 3, 4, 5, 16, 19, 32, 67, 300, 1030, 5000, 20000];
  const shape = Array.from({ length: random.integer(1, 6) }, () => random.pick(lengths));
  return sizeOf(shape) <= 25000 ? shape : wholeShape(random);
}

function partOf(random, whole) {
  if (random.next() < 0.3) return whole;
  return whole.slice(random.integer(0, 2)).map((dim) => (random.next() < 0.5 ? dim : 1));
}

function sample(tl, random, shape, dtype) {
  const values = Uint8Array.from({ length: sizeOf(shape) }, () =>
    random.integer(0, dtype === 'bool' ? 1 : 9),
  );
  return tl.tensor(values, shape).cast(dtype);
}

/** The element of `x` under each element of `shape`. */
function spread(x, shape) {
  const [data, dims] = [x.cast('float64').data(), x.shape];
  return Float64Array.from({ length: sizeOf(shape) }, (_, flat) => {
    let [rest, index, stride] = [flat, 0, 1];
    for (let back = 1; back <= dims.length; back++) {
      index += ((rest % shape.at(-back)) % dims.at(-back)) * stride;
      stride *= dims.at(-back);
      rest = Math.floor(rest / shape.at(-back));
    }
    return data[index];
  });
}

leakTest('every kind of broadcast gives the elements that the indices say', (tl) => {
  const random = seeded(1);
  const dtypes = ['int8', 'int16', 'float16', 'float32', 'int64', 'float64', 'complex128'];
  for (let turn = 0; turn < 140; turn++) {
    tl.tidy(() => {
      const whole = wholeShape(random);
      const dtype = dtypes[turn % dtypes.length];
      const inputs = ['bool', dtype, dtype].map((each) =>
        sample(tl, random, partOf(random, whole), each),
      );
      const [condition, a, b] = inputs;
      const check = (result, expected) => {
        const [c, x, y] = inputs.map((input) => spread(input, result.shape));
        const wrong = result
          .cast('float64')
          .data()
          .findIndex((value, i) => value !== Number(expected(x[i], y[i], c[i])));
        assert.equal(wrong, -1, `${dtype} ${inputs.map(({ shape }) => `[${shape}]`)}`);
      };
      check(tl.sub(a, b), (x, y) => x - y);
      check(tl.notEqual(a, b), (x, y) => x !== y);
      check(tl.where(condition, a, b), (x, y, c) => (c ? x : y));
    });
  }
});

const STEPS = [
  ...['add', 'sub', 'mul', 'div', 'maximum', 'squaredDifference', 'add', 'mul'].map(
    (name) => (tl, a, b) => tl[name](a, b),
  ),
  ...['abs', 'square', 'sqrt', 'relu', 'relu6', 'neg', 'tanh', 'leakyRelu'].map(
    (name) => (tl, a) => tl[name](a),
  ),
  (tl, a, b) => tl.where(tl.greater(a, b), a, 2),
  (tl, a) => tl.cast(a, 'int16').cast(a.dtype),
];

leakTest('a compiled chain gives the bits of its ops run one by one', (tl) => {
  const random = seeded(2);
  for (let turn = 0; turn < 200; turn++) {
    tl.tidy(() => {
      const whole = wholeShape(random);
      const dtype = turn % 4 ? 'float32' : 'float64';
      const inputs = [whole, partOf(random, whole), partOf(random, whole)].map((shape) =>
        tl.tensor(random.floats(sizeOf(shape)), shape).cast(dtype),
      );
      const recent = () => -random.pick([1, 1, 1, 2, 3]);
      const steps = Array.from({ length: random.integer(2, 16) }, (_, i) => [
        random.pick(STEPS),
        ...(random.next() < 0.5
          ? [recent(), random.integer(0, i + 2)]
          : [random.integer(0, i + 2), recent()]),
      ]);
      const chain = (...values) => {
        for (const [step, a, b] of steps) values.push(step(tl, values.at(a), values.at(b)));
        return values.at(-1);
      };
      const compiled = tl.compile(chain);
      const [got, expected] = [compiled(...inputs).data(), chain(...inputs).data()];
      compiled.dispose();
      assert.equal(got.length, expected.length);
      assert.equal(
        got.findIndex((value, i) => !Object.is(value, expected[i])),
        -1,
        `turn ${turn}`,
      );
    });
  }
});

leakTest('any program of _Elementwise gives a result or an error', (tl) => {
  const random = seeded(3);
  const dtypes = ['bool', 'int8', 'uint32', 'int64', 'uint64', 'float16', 'float32', 'complex64'];
  let results = 0;
  for (let turn = 0; turn < 4000; turn++) {
    tl.tidy(() => {
      const dtype = random.pick(dtypes);
      const inputs = [[2, 16], [16], []].map((shape) => sample(tl, random, shape, dtype));
      const program = Array.from({ length: random.integer(1, 3) }, (_, i) => [
        random.integer(0, 75),
        ...[0, 0, 0].map(() => random.integer(-1, i + 3)),
        random.integer(0, 17),
      ]).flat();
      try {
        assert.deepEqual(tl.op('_Elementwise', inputs, { program })[0].shape, [2, 16]);
        results++;
      } catch (error) {
        assert.match(error.message, /the program is malformed/);
      }
    });
  }
  assert.ok(results > 200, `only ${results} programs ran`);
  assertFails(
    () => tl.op('_Elementwise', [['a']], { program: [1, 0, 0, 0, 15] }),
    'INVALID_ARGUMENT',
  );
});

leakTest('shapes flow backwards where only one input can explain them', (tl) => {
  const inputs = {
    x: { dtype: 'float32', shape: [null, null] },
    y: { dtype: 'float32', shape: [3] },
  };
  const graph = tl.trace(({ x, y }) => ({ z: x.add(y) }), inputs);
  assert.deepEqual(graph.infer({ z: { shape: ['T', 3] } })['x:0'].shape, ['T', null]);
  graph.dispose();
});
