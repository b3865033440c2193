// Dates, gaps, Arrow vectors and strings, as tables hold them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { receiveMessageOnPort } from 'node:worker_threads';
import * as arrow from 'apache-arrow';
import { createContext } from 'tensorlet';
import { assertTensor, leakTest, withoutLeaks } from './support/context.js';
import { assertSame } from './support/recorded.js';

const NOON = Date.UTC(2024, 0, 2, 12, 0, 0, 1);
const GAP = Number.NaN;

leakTest(
  'a date is float64 milliseconds, whatever the default float',
  (tl) => {
    assertTensor(
      tl.tensor([null, new Date(NOON), new Date('no date')]),
      [GAP, NOON, GAP],
      'float64',
    );
    assertTensor(tl.scalar(new Date(NOON)), NOON, 'float64');
    assertTensor(tl.greater([new Date(NOON), new Date(NOON + 1)], new Date(NOON)), [false, true]);
    assertTensor(tl.add(Float32Array.of(1), [new Date(NOON)]), [NOON + 1], 'float64');
    assertTensor(tl.tensor([new Date(NOON)], null, 'int64'), [BigInt(NOON)]);
  },
  { defaultFloat: 'float32' },
);

leakTest(
  'Arrow vectors go in whole, chunked and sliced',
  (tl) => {
    const vector = arrow.vectorFromArray;
    const dates = [new Date(NOON), null, new Date(0)];
    const cents = arrow.makeData({
      type: new arrow.Decimal(2, 9),
      data: Uint32Array.of(150, 0, 0, 0, 5, 0, 0, 0),
    });
    for (const [column, values, dtype] of [
      [vector([1, 2, 3], new arrow.Int16()), [1, 2, 3], 'int16'],
      [vector([1, null, 3], new arrow.Int32()), [1, GAP, 3], 'float64'],
      [vector([1n, 2n ** 60n + 1n]), [1n, 2n ** 60n + 1n], 'int64'],
      [vector([1n, null, 3n], new arrow.Int64()), [1, GAP, 3], 'float64'],
      [vector([0.5, 2], new arrow.Float16()), [0.5, 2], 'float32'],
      [vector([0.5, null, 2], new arrow.Float32()), [0.5, GAP, 2], 'float32'],
      [vector([0.1, 2]), [0.1, 2], 'float64'],
      [vector([true, false]), [true, false], 'bool'],
      [vector([true, null, false]), [1, GAP, 0], 'float64'],
      [vector(['b', null, 'é']), ['b', '', 'é'], 'string'],
      [vector(['b', 'a'], new arrow.Utf8()), ['b', 'a'], 'string'],
      [
        vector([7, 7, 9], new arrow.Dictionary(new arrow.Int32(), new arrow.Int8())),
        [7, 7, 9],
        'float64',
      ],
      [vector(dates, new arrow.TimestampNanosecond()), [NOON, GAP, 0], 'float64'],
      [vector(dates, new arrow.DateMillisecond()), [NOON, GAP, 0], 'float64'],
      [vector([new Date(864e5), new Date(0)], new arrow.DateDay()), [864e5, 0], 'float64'],
      [arrow.makeVector(cents), [1.5, 0.05], 'float64'],
      [
        vector(
          [
            [1, 2],
            [3, 4],
          ],
          new arrow.FixedSizeList(2, new arrow.Field('', new arrow.Float32())),
        ),
        [
          [1, 2],
          [3, 4],
        ],
        'float32',
      ],
    ]) {
      assertTensor(tl.tensor(column), values, dtype);
      assertTensor(
        tl.tensor(column.concat(column).slice(1)),
        [...values.slice(1), ...values],
        dtype,
      );
    }
    assertTensor(tl.tensor(vector([], new arrow.Utf8())), [], 'string');
    assertTensor(tl.nanSum(vector([1, null, 3])), 4);
    assertTensor(tl.tensor([vector([1, 2]), vector([3, null])]), [
      [1, 2],
      [3, GAP],
    ]);
  },
  { defaultFloat: 'float32' },
);

leakTest('strings compare by their code points', (tl) => {
  const words = tl.tensor(['', 'a', 'ab', 'b', '\uffff', '\u{1f30d}']);
  assertTensor(words.less('ab'), [true, true, false, false, false, false]);
  assertTensor(words.greaterEqual(['\uffff']), [false, false, false, false, true, true]);
  assertTensor(words.lessEqual(words).all(), true);
});

test('a tensor goes to another thread and back', async () => {
  const tl = await createContext();
  const { port1, port2 } = new MessageChannel();
  for (const dtype of ['bool', 'int64', 'float16', 'complex64', 'string']) {
    withoutLeaks(tl, () => {
      const x = dtype === 'string' ? tl.tensor([['a', 'é']]) : tl.tensor([[1, 0]]).cast(dtype);
      port1.postMessage([x.data(), x.shape, x.dtype]);
      assertSame(tl.tensor(...receiveMessageOnPort(port2).message), x);
    });
  }
  port1.close();
  assert.equal(tl.memory().tensors, 0);
});
