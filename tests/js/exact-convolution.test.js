// A convolution's output depends on its own window alone, at sizes that suit Winograd's method.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, leakTest } from './support/context.js';
import { importedConvolution } from './support/convolution.js';
import { withGraph } from './support/loading.js';
import { seeded } from './support/random.js';

const IMAGE = [1, 64, 64, 16];
const FILTER = [3, 3, 16, 16];
const drawn = (tl, shape, draw) =>
  tl.tensor(Float32Array.from({ length: shape.reduce((a, b) => a * b) }, draw), shape);
const exactly = (x, filter) => x.cast('float64').conv2d(filter.cast('float64'), 1, 'same');

function withSpike(tl, random) {
  const values = random.floats(64 * 64 * 16);
  values[(30 * 64 + 30) * 16] = 1e9;
  return tl.tensor(values, IMAGE);
}

leakTest('whole numbers are exact, and zeros give zero', (tl) => {
  const random = seeded(1);
  for (const [pixel, weight] of [
    [() => random.integer(0, 255), () => random.integer(-8, 8)],
    [() => Number(random.next() < 0.001), () => 1],
  ]) {
    const [x, filter] = [drawn(tl, IMAGE, pixel), drawn(tl, FILTER, weight)];
    assertClose(x.conv2d(filter, 1, 'same').data(), exactly(x, filter).data(), 0);
  }
});

leakTest('an outlier stays in its windows', (tl) => {
  const random = seeded(2);
  const [x, filter] = [withSpike(tl, random), drawn(tl, FILTER, () => random.next() + 1)];
  assertClose(x.conv2d(filter, 1, 'same').data(), exactly(x, filter).data(), 1e-4, 1e-6);
});

test('it does in an imported network too, which is otherwise as near as rounding allows', async () => {
  const tl = await createContext();
  const random = seeded(3);
  const filter = drawn(tl, FILTER, () => random.next() + 1);
  const file = importedConvolution(IMAGE, filter);
  const plain = drawn(tl, IMAGE, () => 2 * random.next() - 1);
  const alone = drawn(tl, IMAGE, (_, i) => (i === 5000 ? 1e9 : 0));
  let saved;
  let usual;
  await withGraph(tl, file, (graph) => {
    for (const x of [withSpike(tl, random), alone, plain]) {
      assertClose(graph.run({ x }).y.data(), exactly(x, filter).data(), 2e-4, 1e-6);
    }
    usual = graph.run({ x: plain }).y.data();
    assert.notDeepEqual(usual, plain.conv2d(filter, 1, 'same').data(), 'Winograd was not used');
    saved = graph.save();
  });
  await withGraph(tl, saved, (graph) => assert.deepEqual(graph.run({ x: plain }).y.data(), usual));
});

for (const options of [{ threads: 1 }, { threads: 3 }, { relaxedSimd: false }]) {
  test(`Winograd's method suits any geometry, with ${JSON.stringify(options)}`, async () => {
    const tl = await createContext(options);
    const random = seeded(4);
    let approximated = 0;
    for (let round = 0; round < 60; round++) {
      const taps = [random.pick([3, 3, 3, 5, 7, 8]), random.pick([1, 2, 3, 3, 3, 5])];
      const [taken, made] = [random.integer(8, 40), random.integer(8, 40)];
      const shape = [random.integer(1, 2), random.integer(9, 30), random.integer(6, 30), taken];
      const [stride, padding] = [random.pick([1, 1, 1, 2]), random.pick(['SAME', 'VALID'])];
      const [x, filter] = [shape, [...taps, taken, made]].map((it) =>
        drawn(tl, it, () => 2 * random.next() - 1),
      );
      await withGraph(tl, importedConvolution(shape, filter, stride, padding), (graph) => {
        const direct = x.conv2d(filter, [1, stride], padding.toLowerCase()).data();
        const found = graph.run({ x }).y.data();
        assertClose(found, direct, 2e-4);
        if (found.some((value, i) => value !== direct[i])) approximated++;
      });
    }
    assert.ok(approximated > 40, `it was used only ${approximated} times`);
    tl.dispose();
  });
}
