// Tables as they come: row objects, and Arrow.
import assert from 'node:assert/strict';
import * as arrow from 'apache-arrow';
import { assertFails, assertTensor, leakTest, mapValues } from '../support/context.js';

const described = (columns) => mapValues(columns, (x) => [x.dtype, x.array()]);

leakTest('columns of row objects, with every kind of gap', (tl) => {
  const rows = [
    { at: null, n: '', city: null, ok: true, id: 1n, seen: true, none: null },
    { at: new Date(5), n: 2, city: 'Lima', ok: false, id: 2n, late: 7 },
    { city: '', at: new Date(Number.NaN), n: undefined, ok: true, id: 3n, seen: false },
  ];
  assert.deepEqual(described(tl.columns(rows)), {
    at: ['float64', [NaN, 5, NaN]],
    n: ['float64', [NaN, 2, NaN]],
    city: ['string', ['', 'Lima', '']],
    ok: ['bool', [true, false, true]],
    id: ['int64', [1n, 2n, 3n]],
    seen: ['float64', [1, NaN, 0]],
    none: ['float64', [NaN, NaN, NaN]],
    late: ['float64', [NaN, 7, NaN]],
  });
  assert.deepEqual(tl.columns([]), {});
  assertTensor(tl.tensor(tl.columns([], ['city']).city, null, 'string'), [], 'string');
  assertTensor(tl.columns([{ place: [1, 2] }]).place, [[1, 2]]);
  const odd = [JSON.parse('{ "__proto__": 1, "constructor": 2 }'), {}];
  assert.deepEqual(Object.values(described(tl.columns(odd))), [
    ['float64', [1, NaN]],
    ['float64', [2, NaN]],
  ]);
});

leakTest(
  'dates keep their milliseconds whatever the default float is',
  (tl) => assertTensor(tl.columns([{ at: new Date(1700000000123) }]).at, [1700000000123]),
  { defaultFloat: 'float32' },
);

leakTest('a column that cannot be a tensor is named, and can be left out', (tl) => {
  const rows = [
    { n: 1, mixed: 2 },
    { n: 3, mixed: 'n/a' },
  ];
  const fails = (call, message) => assertFails(call, 'INVALID_ARGUMENT', message);
  fails(() => tl.columns(rows), /column "mixed": the value at \[1\] is "n\/a"/);
  assert.deepEqual(described(tl.columns(rows, ['n'])), { n: ['float64', [1, 3]] });
  fails(() => tl.columns(rows, ['N']), /no column named "N", only "n", "mixed"/);
  fails(() => tl.columns([{}, null]), /row 1 must be an object/);
  fails(() => tl.columns(new Map()), /an array of objects, an object of columns or an Arrow table/);
  fails(() => tl.columns({ n: 1 }), /column "n": it must be a list of cells/);
  fails(
    () => tl.columns({ a: [1], b: [1, 2] }),
    /column "b": it has 2 rows, and those before it 1/,
  );
});

leakTest('columns of an Arrow table: chunked, sliced, dictionary, nullable and timestamp', (tl) => {
  const { vectorFromArray } = arrow;
  const batch = (start, cities) =>
    new arrow.Table({
      at: vectorFromArray([start, null, start + 2], new arrow.TimestampMillisecond()),
      city: vectorFromArray(cities, new arrow.Utf8()),
      count: vectorFromArray([1, null, 3], new arrow.Int32()),
      level: vectorFromArray([0.5, 1.5, 2.5], new arrow.Float32()),
    });
  const whole = batch(1.7e12, ['a', 'b', null]).concat(batch(1.8e12, ['c', 'a', 'a']));
  const table = arrow.tableFromIPC(arrow.tableToIPC(whole)).slice(1, 5);
  assert.deepEqual(described(tl.columns(table)), {
    at: ['float64', [NaN, 1.7e12 + 2, 1.8e12, NaN]],
    city: ['string', ['b', '', 'c', 'a']],
    count: ['float64', [NaN, 3, 1, NaN]],
    level: ['float32', [1.5, 2.5, 0.5, 1.5]],
  });
  const coded = arrow.tableFromArrays({ key: ['y', 'x', 'y'], value: Float64Array.of(1, 2, 4) });
  assert.ok(arrow.DataType.isDictionary(coded.getChild('key').type));
  const { key, value } = tl.columns(coded.batches[0]);
  assertTensor(tl.groupBy(key, value, 'sum').values, [2, 5]);
});

leakTest('an object of columns has the gaps that rows would', (tl) => {
  const table = { city: ['Oslo', null], open: [true, undefined], rain: Float32Array.of(1, 2) };
  assert.deepEqual(described(tl.columns(table)), {
    city: ['string', ['Oslo', '']],
    open: ['float64', [1, NaN]],
    rain: ['float32', [1, 2]],
  });
});

leakTest('a missing key is empty text, also where a push has no other', (tl) => {
  assertTensor(tl.groupBy(['a', null, 'a'], [1, 2, 3]).keys, ['', 'a']);
  const inputs = { key: { dtype: 'string', shape: ['T'] }, x: { shape: ['T'] } };
  const graph = tl.trace(({ key, x }) => tl.groupBy(key, x, 'sum'), inputs);
  const stream = graph.stream({ axes: { key: 0, x: 0 } });
  stream.push(tl.columns([{ key: null, x: 1 }]));
  stream.push({ key: [null, 'a'], x: [2, 4] });
  stream.push(tl.columns([], ['key', 'x']));
  assertFails(() => stream.push(tl.columns([{ key: 7, x: 1 }])), 'INVALID_ARGUMENT', /'key'/);
  const { keys, values } = stream.flush();
  assertTensor(keys, ['', 'a']);
  assertTensor(values, [3, 4]);
  stream.dispose();
  graph.dispose();
});
