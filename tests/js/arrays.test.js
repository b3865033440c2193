// Indexing and the array functions against NumPy's recorded answers, eagerly and traced.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import {
  assertFails,
  assertPlain,
  assertTensor,
  leakTest,
  withoutLeaks,
} from './support/context.js';
import { assertSame, decode, readRecorded } from './support/recorded.js';

const tl = await createContext();
const CALLS = readRecorded('oracle/arrays.json.gz');
const ROUNDED = /^(hypot|logAddExp|average|trapezoid|unwrap|nanVariance)$/;

const mapTensors = (value, replace) =>
  Array.isArray(value)
    ? value.map((item) => mapTensors(item, replace))
    : value?.tensor
      ? replace(value.tensor)
      : value;

/** Runs a call with each tensor as an input of a graph, which knows this of its shape. */
function runTraced(name, args, known) {
  const [feeds, specs] = [{}, {}];
  const named = mapTensors(args, (encoded) => {
    const key = `x${Object.keys(feeds).length}`;
    feeds[key] = decode(tl, encoded);
    specs[key] = { dtype: encoded[0], shape: encoded[1].map(known) };
    return { tensor: key };
  });
  const graph = tl.trace(
    (inputs) => ({ y: tl[name](...mapTensors(named, (key) => inputs[key])) }),
    specs,
  );
  try {
    return graph.run(feeds).y;
  } finally {
    graph.dispose();
  }
}

function check([name, args, result]) {
  const eager = () => tl[name](...mapTensors(args, (encoded) => decode(tl, encoded)));
  if (!result) return assert.throws(eager, (error) => assertPlain(error, name) ?? true);
  const expected = decode(tl, result);
  const atol = expected.dtype === 'float32' ? 2e-6 : 4e-15;
  const actual = eager();
  assertSame(
    actual,
    expected,
    ROUNDED.test(name) ? { ulps: 4, atol } : { ulps: +/^nanMedian|cummax/.test(name) },
  );
  for (const known of [(size) => size, () => null])
    assertSame(runTraced(name, args, known), actual);
}

for (const name of new Set(CALLS.map(([name]) => name))) {
  test(`${name} gives NumPy's answers`, () => {
    const failures = [];
    for (const call of CALLS.filter((it) => it[0] === name)) {
      try {
        withoutLeaks(tl, () => check(call));
      } catch (error) {
        const shown = mapTensors(call[1], ([dtype, shape]) => `${dtype}[${shape}]`);
        failures.push(
          `${JSON.stringify(shown)}: ${error.message.slice(0, 200).replace(/\s+/g, ' ')}`,
        );
      }
    }
    assert.ok(!failures.length, `${failures.length} failed\n${failures.slice(0, 8).join('\n')}`);
  });
}

leakTest('a bad index is an error that shows it', (tl) => {
  const x = tl.zeros([3, 2], 'int32');
  const fails = (body, message) => assertFails(body, 'INVALID_ARGUMENT', message);
  fails(() => x.at(3), /index 3 is outside axis 0/);
  fails(() => x.at([0, -4]), /index \[-4\]/);
  fails(() => x.at(0.5), /whole number, not 0.5/);
  fails(() => x.at('1,2'), /a slice such as/);
  fails(() => x.at('::0'), /stride/);
  fails(() => x.at(0, 0, 0), /3 indices are too many for \[3,2\]/);
  fails(() => x.at('...', '...'), /only once/);
  fails(() => x.at(tl.tensor([0])), /not float64: cast it/);
  fails(() => x.at([true, false]), /mask \[2\] does not fit \[3,2\]/);
  fails(() => x.with([0], 0.5), /int32 cannot hold/);
  fails(() => x.with([0], [1, 2, 3]), /does not broadcast/);
});

leakTest('with takes one index by itself, gaps, and values with spare leading axes', (tl) => {
  const x = tl.tensor([1, 2, 3]);
  assertTensor(x.with(-1, null), [1, 2, Number.NaN]);
  assertTensor(x.with(x.less(3), [7, 8]), [7, 8, 3]);
  assertTensor(x.with('1:', [[[7, 8]]]), [1, 7, 8]);
  assertTensor(x, [1, 2, 3]);
});

leakTest('a tensor goes through its rows, and rows make a tensor', (tl) => {
  const x = tl.tensor([1, 2, 3, 4], [2, 2], 'int32');
  const [first, second] = x;
  assertTensor(
    tl.tensor([second, first]),
    [
      [3, 4],
      [1, 2],
    ],
    'int32',
  );
  assertTensor(
    tl.tensor([[first.at(0), 0.5], second]),
    [
      [1, 0.5],
      [3, 4],
    ],
    'float64',
  );
  assertTensor(tl.mean([...x], 0), [2, 3]);
  assertFails(() => [...first.at(0)], 'INVALID_ARGUMENT', /scalar/);
  assertFails(() => tl.tensor([first, x]), 'INVALID_ARGUMENT');
});

leakTest('powers of the base have whole logarithms', (tl) => {
  const counting = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);
  for (const [dtype, twos, tens] of [
    ['float32', counting(-149, 127), counting(-37, 38)],
    ['float64', counting(-1074, 1023), counting(-307, 308)],
  ]) {
    assertTensor(
      tl
        .tensor(
          twos.map((it) => 2 ** it),
          null,
          dtype,
        )
        .log2(),
      twos,
    );
    assertTensor(
      tl
        .tensor(
          tens.map((it) => Number(`1e${it}`)),
          null,
          dtype,
        )
        .log10(),
      tens,
    );
  }
});

test('indexing and running functions stream', () => {
  const body = ({ x }) => ({
    column: x.at(':', -1),
    picked: x.at('2::3', [2, 0]),
    replaced: x.with([':', 1], x.at(':', 0)).with([':', 2], 7),
    peak: x.cummax(),
    trough: x.at(':', 0).cummin(),
    phase: x.unwrap({ axis: 0 }),
    sorted: x.takeAlongAxis(x.argSort(), 1),
    area: x.trapezoid(null, { axis: 0 }),
  });
  withoutLeaks(tl, () => {
    const x = tl.randomUniformInt([40, 3], -9, 9, 1).cast('float64');
    const graph = tl.trace(body, { x: { shape: ['T', 3] } });
    const stream = graph.stream({ axes: { x: 0 } });
    const parts = ['0:1', '1:1', '1:9', '9:'].map((range) => stream.push({ x: x.at(range) }));
    parts.push(stream.flush());
    for (const [name, whole] of Object.entries(body({ x }))) {
      assertSame(tl.concat(parts.map((part) => part[name]).filter((it) => it.size)), whole);
    }
    stream.dispose();
    graph.dispose();
  });
});
