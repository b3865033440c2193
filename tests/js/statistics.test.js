// Reductions and order at sizes that recorded cases cannot hold, against plain loops.
import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor, leakTest, sizeOf } from './support/context.js';
import { seeded } from './support/random.js';

const ARRAYS = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};
const numbers = (tensor) => Array.from(tensor.data(), Number);

/** Whole numbers over the dtype's range; floats get small ones, whose sums are exact. */
const draw = (random, dtype, size) =>
  ARRAYS[dtype].from({ length: size }, () =>
    dtype[0] === 'f' ? random.integer(-99, 99) : random.integer(0, 2 ** 32 - 1),
  );

/** The values that go into each result of a reduction. */
function groupsOf(data, shape, axes) {
  const groups = [];
  data.forEach((value, flat) => {
    let [rest, at, scale] = [flat, 0, 1];
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      if (!axes.includes(axis)) {
        at += (rest % shape[axis]) * scale;
        scale *= shape[axis];
      }
      rest = Math.floor(rest / shape[axis]);
    }
    groups[at] ??= [];
    groups[at].push(value);
  });
  return groups;
}

const total = (values) => values.reduce((sum, value) => sum + value, 0);
const largest = (values) => values.reduce((a, b) => Math.max(a, b));
const smallest = (values) => values.reduce((a, b) => Math.min(a, b));
const rising = (a, b) => Number.isNaN(a) - Number.isNaN(b) || (a < b ? -1 : +(a > b));

const SHAPES = [
  [[140001], [0]],
  [[2, 17001], [1]],
  [[50001, 3], [0]],
  [[9001, 3], [1]],
  [[7, 301], [1]],
  [[3, 4999], [0]],
  [[515, 301], [0]],
  [[9, 21, 70], [1]],
  [
    [5, 1, 33, 4, 9],
    [0, 2, 4],
  ],
];

leakTest('reductions agree with loops on every path', (tl) => {
  const random = seeded(1);
  for (const dtype of Object.keys(ARRAYS)) {
    for (const [shape, axes] of SHAPES) {
      const data = draw(random, dtype, sizeOf(shape));
      const x = tl.tensor(data, shape);
      const groups = groupsOf(data, shape, axes);
      const check = (tensor, loop, rtol = 0) =>
        assertClose(numbers(tensor), groups.map(loop), 0, rtol);
      check(x.sum(axes), total);
      check(x.mean(axes), (group) => total(group) / group.length, 1e-7);
      check(x.max(axes), largest);
      check(x.min(axes), smallest);
      if (axes.length > 1) continue;
      check(x.argMax(axes[0]), (group) => group.indexOf(largest(group)));
      check(x.argMin(axes[0]), (group) => group.indexOf(smallest(group)));
      const running = groupsOf(numbers(x.cumsum(axes[0])), shape, axes);
      for (const [at, group] of groups.entries()) {
        let sum = 0;
        assertClose(
          running[at],
          group.map((value) => (sum += value)),
          0,
        );
      }
    }
  }
});

leakTest('one NaN anywhere reaches its extreme, and only that', (tl) => {
  const random = seeded(2);
  for (const dtype of ['float32', 'float64']) {
    for (const [shape, axes] of SHAPES.slice(0, -1)) {
      const data = draw(random, dtype, sizeOf(shape));
      data[random.integer(0, data.length - 1)] = Number.NaN;
      const x = tl.tensor(data, shape);
      const groups = groupsOf(data, shape, axes);
      const present = groups.map((group) => group.filter((value) => !Number.isNaN(value)));
      const first = (group, best) => group.findIndex((value) => Object.is(value, best));
      assertClose(x.max(axes).data(), groups.map(largest), 0);
      assertClose(x.min(axes).data(), groups.map(smallest), 0);
      assertClose(
        x.argMax(axes[0]).data(),
        groups.map((it) => first(it, largest(it))),
        0,
      );
      assertClose(x.nanMin(axes).data(), present.map(smallest), 0);
      assertClose(x.nanSum(axes).data(), present.map(total), 0);
    }
  }
});

leakTest('a float32 sum errs by at most 1e-6 of its magnitudes along any axis', (tl) => {
  for (const [shape, axes] of [...SHAPES, [[100000], [0]], [[100000, 2], [0]]]) {
    // A 1 swallows each of the small terms that is added to it alone.
    for (const valueAt of [() => 0.1, (i) => (i % 4999 ? 2 ** -24 : 1)]) {
      const data = Float32Array.from({ length: sizeOf(shape) }, (_, i) => valueAt(i));
      const exact = groupsOf(data, shape, axes).map(total);
      assertClose(tl.tensor(data, shape).sum(axes).data(), exact, 0, 1e-6);
    }
  }
});

leakTest('integers are summed exactly, in wider dtypes', (tl) => {
  assertTensor(tl.sum([2n ** 53n, 1n]), 9007199254740993n, 'int64');
  assertTensor(tl.max([2n ** 53n, 2n ** 53n + 1n]), 9007199254740993n);
  assertTensor(tl.unique([2n ** 53n, 2n ** 53n + 1n]).indices, [0, 1]);
  assertTensor(tl.op('Sum', [Int32Array.of(16777216, 1, 1, 1), 0])[0], 16777219, 'int32');
  assertTensor(tl.sum(Uint8Array.of(200, 200)), 400n, 'uint64');
  assertTensor(tl.sum([true, true, false]), 2, 'int32');
  assertTensor(tl.prod(Int8Array.of(100, -100)), -10000n, 'int64');
  assertTensor(tl.mean([2n ** 62n, 2n ** 62n, 2n ** 62n]), 2 ** 62, 'float64');
  assertTensor(tl.unsortedSegmentSum(Uint8Array.of(200, 200), [0, 0], 1), [400n]);
});

leakTest('empty reductions give their identities', (tl) => {
  const results = ['sum', 'prod', 'max', 'min', 'mean', 'all', 'any', 'median', 'nanMax'];
  assert.deepEqual(
    results.map((name) => tl[name]([]).item()),
    [0, 1, -Infinity, Infinity, NaN, true, false, NaN, NaN],
  );
  assertFails(() => tl.argMax([]), 'INVALID_ARGUMENT', /axis 0 of \[0\] is empty/);
});

/** Spread out, crowded into a few values, differing only in the last bits, and already in order. */
const SERIES = [
  (random) => (random.next() - 0.5) * 10 ** random.integer(-3, 9),
  (random) => random.pick([-Infinity, -1, -0, 0, 2, Infinity, NaN]),
  (random) => (random.next() < 0.01 ? -5 : 1 + random.integer(0, 999) * 2 ** -52),
  (_, i) => i,
];

leakTest('sorts are stable with NaN last, and top-k is their other end', (tl) => {
  const random = seeded(3);
  for (const Type of Object.values(ARRAYS)) {
    for (const valueAt of SERIES) {
      for (const length of [1, 13, 48, 96, 97, 1030, 5003]) {
        const data = Type.from({ length }, (_, i) => valueAt(random, i));
        const order = [...data.keys()].sort((a, b) => rising(data[a], data[b]));
        assertTensor(tl.argSort(data), order);
        assertTensor(
          tl.sort(data),
          order.map((i) => data[i]),
        );
        const falling = [...data.keys()].sort((a, b) => rising(data[b], data[a]));
        for (const k of [1, Math.ceil(length / 40), Math.ceil(length / 8), length]) {
          assertTensor(tl.topk(data, k).indices, falling.slice(0, k));
        }
      }
    }
  }
});

leakTest('sorts and quantiles work along any axis', (tl) => {
  const x = tl.tensor([7, 2, 5, 1, 8, 3, 6, 4], [2, 2, 2]);
  assertTensor(x.sort(0).flatten(), [7, 2, 5, 1, 8, 3, 6, 4]);
  assertTensor(x.sort(-2).flatten(), [5, 1, 7, 2, 6, 3, 8, 4]);
  assertTensor(x.argSort(1).flatten(), [1, 1, 0, 0, 1, 0, 0, 1]);
  assertTensor(x.median(0).flatten(), [7.5, 2.5, 5.5, 2.5]);
  assertTensor(x.quantile([0, 1], [0, -1]).flatten(), [2, 1, 8, 6]);
  assertTensor(tl.median([1, Infinity, Infinity]), Infinity);
  assertFails(() => x.sort(3), 'INVALID_ARGUMENT', /axis 3/);
});

leakTest('quantiles of long rows are those of a sort', (tl) => {
  const random = seeded(4);
  for (const Type of [Float32Array, Float64Array]) {
    for (const valueAt of SERIES) {
      const data = Type.from({ length: 40001 }, (_, i) => valueAt(random, i));
      const sorted = data.filter((value) => !Number.isNaN(value)).sort();
      for (const q of [0, 0.001, 0.3, 0.5, 0.99, 1]) {
        const at = q * (sorted.length - 1);
        const got = tl.nanQuantile(data, q).item();
        assert.ok(got >= sorted[Math.floor(at)] && got <= sorted[Math.ceil(at)], `${q}: ${got}`);
        assertClose([tl.quantile(data, q).item()], [sorted.length < data.length ? NaN : got], 0);
      }
    }
  }
});

leakTest('unique grows its table for many values', (tl) => {
  const random = seeded(5);
  const data = Float64Array.from({ length: 60000 }, () => random.integer(0, 30000) * 1024);
  const { values, indices, counts } = tl.unique(data);
  const distinct = values.data();
  assert.deepEqual([...distinct], [...new Set(data)]);
  assert.deepEqual(
    Float64Array.from(indices.data(), (i) => distinct[i]),
    data,
  );
  assert.equal(total(counts.data()), data.length);
});

leakTest('softmax is the same along any axis', (tl) => {
  const x = tl.tensor(seeded(6).floats(301 * 37), [301, 37]).mul(30);
  for (const name of ['softmax', 'logSoftmax']) {
    assertClose(x[name](0).data(), x.transpose()[name]().transpose().data(), 1e-6, 1e-6);
  }
  assertClose(x.softmax().sum(1).data(), Array(301).fill(1), 1e-6);
  assertTensor(
    tl.logSumExp(
      [
        [-Infinity, -Infinity],
        [Infinity, 0],
      ],
      1,
    ),
    [-Infinity, Infinity],
  );
});

leakTest('moments and norms', (tl) => {
  assertTensor(tl.variance([1e9 + 1, 1e9 + 2, 1e9 + 3, 1e9 + 4]), 1.25);
  assertTensor(tl.std(Uint8Array.of(0, 200)), 100, 'float64');
  assertTensor(tl.variance(tl.tensor([0, 1, 0, -1], [2], 'complex64')), 1, 'float32');
  assertTensor(
    tl.nanStd(
      [
        [1, NaN, 3],
        [1, Infinity, 3],
        [NaN, NaN, NaN],
      ],
      1,
    ),
    [1, NaN, NaN],
  );
  const matrix = [
    [1, -2],
    [3, 4],
  ];
  assertTensor(tl.moments(matrix, 0, true).mean, [[2, 1]]);
  assertTensor(tl.norm(matrix, Infinity, [0, 1]), 7);
  assertTensor(tl.norm(matrix, -Infinity, 1), [1, 3]);
  assertTensor(tl.norm(matrix, 1), 10);
  assertFails(() => tl.norm(matrix, 3, [0, 1]), 'INVALID_ARGUMENT', /matrix norm of order 3/);
  assertClose(
    tl
      .corrcoef(
        [
          [1, 1],
          [2, 3],
          [3, 2],
        ],
        null,
        false,
      )
      .data(),
    [1, 0.5, 0.5, 1],
    1e-15,
  );
});

leakTest('unique compares whole slices', (tl) => {
  const x = tl.tensor([1, 2, 1, 3, 4, 3, 1, 2, 1, 3, 4, 3], [2, 2, 3]);
  assertTensor(x.unique().indices, [0, 0]);
  assertTensor(x.unique(-1).indices, [0, 1, 0]);
  assertTensor(x.unique(2).values.flatten(), [1, 2, 3, 4, 1, 2, 3, 4]);
  assertTensor(
    tl.unique([
      ['a', 'b'],
      ['b', 'a'],
      ['a', 'b'],
    ]).counts,
    [2, 1],
  );
});
