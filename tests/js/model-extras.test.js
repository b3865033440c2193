// The recorded cases hold these ops to TensorFlow. Here they are streamed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { withoutLeaks } from './support/context.js';

const tl = await createContext({ threads: 1 });
const op = (name, inputs, attrs) => tl.op(name, inputs, attrs)[0];
const float = (value) => tl.tensor(value).cast('float32');
const int = (value) => tl.tensor(value).cast('int32');
const FRAME = [4, 4, 3];

const LOCAL = {
  Xlogy: (x) => op('Xlogy', [x, x]),
  FakeQuantWithMinMaxVars: (x) => op('FakeQuantWithMinMaxVars', [x, float(0), float(0.7)]),
  FakeQuantWithMinMaxVarsPerChannel: (x) =>
    op('FakeQuantWithMinMaxVarsPerChannel', [x, float([0, -1, 0]), float([1, 2, 0.5])]),
  QuantizeAndDequantizeV2: (x) =>
    op('QuantizeAndDequantizeV2', [x, float(0), float(0)], { axis: 0 }),
  RGBToHSV: (x) => op('RGBToHSV', [x]),
  AdjustHue: (x) => op('AdjustHue', [x, float(0.3)]),
  AdjustContrastv2: (x) => op('AdjustContrastv2', [x, float(2)]),
  ResizeArea: (x) => op('ResizeArea', [x, int([3, 2])]),
  CombinedNonMaxSuppression: (x) =>
    op('CombinedNonMaxSuppression', [
      x.transpose([0, 1, 3, 2]),
      x.max(2),
      int(2),
      int(4),
      float(0.5),
      float(0),
    ]),
};

function streamed(f, chunks) {
  const spec = { x: { shape: ['T', ...FRAME], dtype: 'float32' } };
  const graph = tl.trace(({ x }) => ({ y: f(x) }), spec);
  try {
    const stream = graph.stream({ axes: { x: 0 } });
    const values = chunks.flatMap((x) => [...stream.push({ x }).y.data()]);
    stream.dispose();
    return values;
  } finally {
    graph.dispose();
  }
}

for (const [name, f] of Object.entries(LOCAL)) {
  test(`${name} streams frame by frame`, () =>
    withoutLeaks(tl, () => {
      const chunks = [2, 1, 3].map((n) => tl.randomUniform([n, ...FRAME], 0, 1, 'float32', n));
      assert.deepEqual(streamed(f, chunks), [...f(tl.concat(chunks)).data()]);
    }));
}

test('a range that is measured over all of time does not stream', () =>
  withoutLeaks(tl, () => {
    const measured = (x) => op('QuantizeAndDequantizeV2', [x, float(0), float(0)]);
    assert.throws(() => streamed(measured, []), /QuantizeAndDequantizeV2/);
  }));
