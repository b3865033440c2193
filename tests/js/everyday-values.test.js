// Everyday functions lose nothing silently. The expected values are NumPy's and pandas's.
import assert from 'node:assert/strict';
import { reactive, ref } from '@vue/reactivity';
import { assertClose, assertFails, assertTensor, leakTest } from './support/context.js';
import { floats, graphTest } from './support/graphs.js';

const INVALID = 'INVALID_ARGUMENT';
const ENDS = { int8: [-128, 127], uint8: [0, 255], int16: [-32768, 32767], uint16: [0, 65535] };

leakTest('arithmetic on narrow integers is exact at the ends of every pair of dtypes', (tl) => {
  const exact = {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
    squaredDifference: (a, b) => (a - b) ** 2,
    prelu: (a, b) => (a > 0 ? a : a * b),
    outerProduct: (a, b) => a * b,
  };
  const numbers = (x) => Array.from(x.data(), Number);
  for (const [left, as] of Object.entries(ENDS)) {
    const a = tl.tensor(as, null, left);
    for (const [right, bs] of Object.entries(ENDS)) {
      const b = tl.tensor(bs, null, right);
      for (const [name, f] of Object.entries(exact)) {
        const result = tl[name](name === 'outerProduct' ? a : a.expandDims(1), b);
        assertClose(
          numbers(result),
          as.flatMap((x) => bs.map((y) => f(x, y))),
          0,
        );
      }
      for (const length of [2, 40_000]) {
        const [x, y] = [tl.fill([length], as[1], left), tl.fill([length], bs[1], right)];
        const products = [
          x.dot(y),
          x.expandDims(0).matMul(y.expandDims(1)),
          tl.einsum('i,i', x, y),
        ];
        for (const it of products) assert.deepEqual(numbers(it), [as[1] * bs[1] * length]);
      }
    }
    const [least, most] = as;
    assertClose(numbers(a.square()), [least ** 2, most ** 2], 0);
    assertClose(numbers(a.neg()), [-least, -most], 0);
    assertClose(numbers(a.abs()), [-least, most], 0);
    assertClose(numbers(a.reverse().diff()), [least - most], 0);
    assertClose(numbers(tl.addN([a, a, a])), [3 * least, 3 * most], 0);
    assertClose(numbers(a.pow(tl.scalar(3, left))), [least ** 3, most ** 3], 0, 1e-15);
    assertClose(numbers(tl.scatterND([0, 0], a.gather([1, 1]), [1])), [2 * most], 0);
    assertClose(numbers(a.tensorScatterAdd([1], a.slice(1))), [least, 2 * most], 0);
    assertClose(numbers(tl.sparse.sparseSegmentSum(a, [1, 1], [0, 0])), [2 * most], 0);
  }
  assertTensor(tl.square(Int16Array.of(1452)), [2108304], 'int32');
  assertTensor(tl.dot(Int8Array.of(100, 100), Int8Array.of(100, 100)), 20000, 'int32');
  assertTensor(tl.floorDiv(Int8Array.of(-128), Int8Array.of(-1)), [128]);
});

leakTest('raw ops, bigint operands and wide integers wrap', (tl) => {
  const three = tl.tensor(Uint8Array.of(3));
  assertTensor(three.sub(5n), [254], 'uint8');
  assertTensor(tl.op('Sub', [three, 5])[0], [254], 'uint8');
  assertTensor(tl.square(Int32Array.of(65536)), [0], 'int32');
});

leakTest('joining keeps every digit of plain numbers', (tl) => {
  const time = 1700000000123;
  const one = Float32Array.of(1);
  assertTensor(tl.stack([[time], one], 1), [[time, 1]], 'float64');
  assertTensor(tl.concat([one, [0.1]]), [1, 0.1], 'float64');
  assertTensor(tl.concat([one, [0.5, NaN]]), [1, 0.5, NaN], 'float32');
  assertTensor(tl.where([false], one, [time]), [time]);
  assertTensor(tl.tensorScatterUpdate(one, [0], [time]), [time]);
  assertTensor(tl.searchSorted(Float32Array.of(2 ** 24), [2 ** 24 + 1]), [1]);
  assert.equal(tl.where([false], one, 0.1).dtype, 'float32');
});

leakTest('norms neither overflow nor vanish', (tl) => {
  for (const [scale, dtype] of [
    [1e20, 'float32'],
    [1e-25, 'float32'],
    [1e-37, 'float32'],
    [1e200, 'float64'],
    [1e-200, 'float64'],
  ]) {
    const x = tl.tensor(
      [
        [3 * scale, 4 * scale],
        [3, 4],
        [0, 0],
      ],
      null,
      dtype,
    );
    assertClose(x.norm(2, 1).data(), [5 * scale, 5, 0], 0, 1e-6);
    assertClose(x.norm(3, 1).data(), [91 ** (1 / 3) * scale, 91 ** (1 / 3), 0], 0, 1e-6);
    assertClose(tl.corrcoef(x.gather(0), x.gather(1)).data(), [1, 1, 1, 1], 1e-6);
  }
  assertTensor(
    tl.norm(
      [
        [1, Infinity],
        [1, NaN],
      ],
      2,
      1,
    ),
    [Infinity, NaN],
  );
  const diagonal = [
    [3, 0],
    [0, 4],
  ];
  assertTensor(tl.norm(diagonal, 2, [0, 1]), 4);
  assertTensor(tl.norm(diagonal, 'fro', [0, 1]), 5);
});

leakTest('edge cases have the answers of NumPy and pandas', (tl) => {
  const z = tl.complex([[1, 2]], [[3, 4]]);
  assertTensor(tl.transpose(z, [1, 0], true), [[[1, -3]], [[2, -4]]]);
  assertTensor(tl.corrcoef([0.1, 0.1, 0.1], [0.7, 0.7, 0.7]), [
    [NaN, NaN],
    [NaN, NaN],
  ]);
  assertTensor(tl.searchSorted([1, 2, NaN], [NaN, 3]), [2, 2]);
  assertTensor(tl.searchSorted([1, NaN, NaN, NaN], [NaN, 3], 'right'), [4, 1]);
  assertTensor(tl.unique([NaN, 1, NaN]).counts, [2, 1]);
  assertTensor(
    tl.unique([
      [NaN, 1],
      [NaN, 1],
    ]).values,
    [[NaN, 1]],
  );
  assertTensor(
    tl.roll(
      [
        [1, 2],
        [3, 4],
      ],
      1,
    ),
    [
      [4, 1],
      [2, 3],
    ],
  );
  assertTensor(
    tl.roll(
      [
        [1, 2],
        [3, 4],
      ],
      1,
      [0, 1],
    ),
    [
      [4, 3],
      [2, 1],
    ],
  );
  assertTensor(
    tl.std(
      [
        [1, 2],
        [3, 6],
      ],
      0,
      { ddof: 1, keepDims: true },
    ),
    [[Math.SQRT2, Math.sqrt(8)]],
  );
  assertTensor(
    tl.nanStd(
      [
        [1, NaN],
        [3, 6],
      ],
      0,
      { ddof: 1 },
    ),
    [Math.SQRT2, NaN],
  );
  const tenths = Float32Array.from({ length: 10 }, (_, i) => (i + 1) / 10);
  assertTensor(tl.histogram(tenths, 9).counts, [1, 1, 1, 1, 1, 1, 1, 1, 2]);
  for (const pool of [tl.avgPool, tl.maxPool]) {
    assertFails(() => pool(tl.ones([1, 2, 2, 1]), 1, 2, 1), INVALID, /less than the window/);
  }
});

leakTest('a time on the edge of a bucket is in it, and a row with no time is left out', (tl) => {
  const tenths = Array.from({ length: 1000 }, (_, i) => i / 10);
  const ones = tenths.map(() => 1);
  const multiples = tenths.map((_, i) => i * 0.1);
  for (const times of [
    tenths,
    multiples,
    Float32Array.from(tenths),
    tenths.map((t) => t + 1.7e9),
  ]) {
    assertTensor(tl.resample(ones, times, 0.1, 'count'), ones);
    assert.equal(tl.resampleTimes(times, 0.1).size, 1000);
  }
  for (const times of [
    [0, NaN, 130000],
    [0, null, 130000],
    [0n, -(2n ** 63n), 130000n],
  ]) {
    assertTensor(tl.resample([2, 3, 5], times, 60000, 'sum'), [2, 0, 5]);
    assertTensor(tl.resampleTimes(times, 60000).cast('float64'), [0, 60000, 120000]);
  }
  assertTensor(tl.resample([1], [NaN], 1), []);
});

leakTest('uniform numbers stay inside their bounds', (tl) => {
  for (const [low, high, dtype] of [
    [100, 101, 'float32'],
    [0.7, 0.700001, 'float32'],
    [-2, -1.999, 'float16'],
    [1000, 1024, 'float16'],
    [-3e38, 3e38, 'float32'],
    [2 ** 52, 2 ** 52 + 4, 'float64'],
  ]) {
    const x = tl.randomUniform([1e6], low, high, dtype, 1);
    assert.ok(x.min() >= low && x.max() < high && x.min() < x.max(), `${x.min()} to ${x.max()}`);
  }
});

leakTest('text is decoded as TextDecoder does', (tl) => {
  const bytes = [
    [0x61, 0xe9, 0x20, 0x62, 0x63],
    [0xf0, 0x9f],
    [0xc0, 0x80],
    [0xef, 0xbb, 0xbf, 0x61],
  ];
  const strings = bytes.map((it) => Uint8Array.from(it));
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  assertTensor(
    tl.tensor(strings, null, 'string'),
    strings.map((it) => decoder.decode(it)),
  );
  assertTensor(tl.tensor('a\ud800b'), 'a\ufffdb');
});

leakTest('a tensor of one element compares as that element', (tl) => {
  assert.ok(tl.mean([10, 20]) > 5 && !(tl.scalar(2n) > 5));
  assertFails(() => tl.tensor([10, 20]) > 5, INVALID, /not a number/);
  assert.match(`${tl.tensor([10, 20])}`, /^Tensor/);
});

graphTest('null is NaN among floats, and the default of an optional argument', (tl, own) => {
  assertTensor(tl.nanMean([1, null]), 1);
  assertTensor(tl.add(Int32Array.of(1, 1), [1, null]), [2, NaN]);
  const graph = own(tl.trace(({ x }) => x.fillForward(), { x: floats('T') }));
  assertTensor(own(graph.stream({ axes: { x: 0 } })).push({ x: [1, null] }).output, [1, 1]);
  assertTensor(tl.gather([5, 6], [1], null), [6]);
  assertTensor(tl.batchNorm([1], 0, 0.999, null, null, null), [1]);
  assertTensor(tl.rollingMean([2], 1, null, { minPeriods: null }), [2]);
});

graphTest('no argument or option is ignored', (tl, own) => {
  const x = tl.tensor([1, 2, 3]);
  const graph = own(tl.trace(({ x }) => x.neg(), { x: floats('T') }));
  for (const [call, message] of [
    [() => x.rollingMean(3, { min_periods: 1 }), /rollingMean: .*"min_periods".*minPeriods/],
    [() => x.std(0, { dof: 1 }), /std: .*"dof"/],
    [() => x.sum(0, 'yes'), /sum: keepDims must be true or false, not "yes"/],
    [() => x.sum({ axis: 0 }), /sum: axis must be/],
    [() => x.abs(1), /abs: it takes \(x\)/],
    [() => tl.concat([x], 0, 'more'), /concat: .*"more"/],
    [() => tl.randomNormal([1], 0, 1, 'float32', {}), /seed must be/],
    [() => tl.op('Neg', [x], {}, { label: 'a' }), /"label"/],
    [() => tl.trace(({ x }) => x, { x: { dims: [1] } }), /"dims"/],
    [() => graph.run({ x }, null, { limit: 1 }), /"limit"/],
    [() => graph.stream({ axes: { x: 0 }, fetch: 'output' }), /"fetch"/],
  ]) {
    assertFails(call, INVALID, message);
  }
});

leakTest("a function that is passed to map or reduce ignores the callback's index", (tl) => {
  const xs = [tl.tensor([[-5, 10]]), tl.tensor([[-10, 5]])];
  assertTensor(xs.map(tl.neg).reduce(tl.add), [[15, -15]]);
  assertTensor(tl.concat(xs.map(tl.leakyRelu)).flatten(), [-1, 10, -2, 5]);
  assertTensor(tl.stack(xs.map(tl.sum)), [5, -5]);
  assertTensor(tl.stack(xs.map(tl.argMax)), tl.stack(xs.map((x) => x.argMax())).array());
  assertTensor([2, 2, 2].map(tl.pow)[2], 4);
  // A list that only looks like a callback's is kept.
  assertTensor(tl.clipByValue(5, 0, [5]), [5]);
});

graphTest('tensors, graphs and streams work inside reactive state', (tl, own) => {
  const [a, b] = [tl.tensor([1]), tl.tensor([2])];
  assertTensor(ref(a).value.add(b), [3]);
  const graph = own(tl.trace(({ x }) => x.cumsum(), { x: { shape: ['T'] } }));
  const stream = own(graph.stream({ axes: { x: 0 } }));
  const state = reactive({ tl, graph, stream, chunk: { x: [1, 2] }, buffer: tl.buffer([1]) });
  assertTensor(state.stream.push(state.chunk).output, [1, 3]);
  assertTensor(state.graph.run(state.chunk).output, [1, 3]);
  assertTensor(state.tl.add(state.buffer.freeze(), b), [2]);
});
