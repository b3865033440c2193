// The tiles for engines that widen vectors are chosen by the clock, so they must give the same bits.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { withoutLeaks } from './support/context.js';
import { importedConvolution } from './support/convolution.js';

/** A context that has held a trial of its tiles, by a clock on which the double ones take `ms`. */
async function contextAfterTrial(t, ms) {
  const tl = await createContext({ threads: 1 });
  let [now, calls] = [0, 0];
  const clock = t.mock.method(performance, 'now', () => (now += calls++ % 3 === 2 ? ms : 0.1));
  withoutLeaks(tl, () => {
    const x = tl.ones([800, 800]);
    tl.matMul(x, x);
    const bytes = x.cast('int8');
    tl.op('IntegerMatMul', [bytes, bytes, 0, 0, 0, 1, tl.scalar(0, 'int8')]);
  });
  clock.mock.restore();
  if (tl.features.relaxedSimd) assert.ok(calls >= 6, 'there was no trial');
  return tl;
}

function results(tl) {
  let seed = 0;
  const random = (...shape) => tl.randomUniform(shape, -1, 1, 'float32', ++seed);
  const found = [];
  for (const [rows, depth, columns] of [
    [3, 5, 16],
    [13, 70, 43],
    [50, 1100, 56],
    [36, 300, 200],
  ]) {
    const [a, b] = [random(rows, depth), random(depth, columns)];
    found.push(tl.matMul(a, b), tl.matMul(a.cast('float64'), b.cast('float64')));
    const layer = tl.compile((x, w, bias, slopes, residual) =>
      tl.prelu(tl.matMul(x, w).add(bias).add(residual), slopes),
    );
    found.push(layer(a, b, random(columns), random(columns), random(rows, columns)));
    layer.dispose();
    const [x, w] = [a, b.transpose()].map((it) => it.mul(127).cast('int8'));
    for (const zero of [0, 5])
      found.push(...tl.op('IntegerMatMul', [x, w, 3, zero, 100, 1e-3, tl.scalar(0, 'int8')]));
  }
  for (const channels of [8, 13, 42]) {
    const x = random(2, 7, 9, channels);
    found.push(tl.depthwiseConv2d(x, random(3, 3, channels, 1), 1, 'same'));
    found.push(tl.conv2d(x, random(3, 3, channels, 24), 2, 'same'));
  }
  return found.map((y) => y.data());
}

async function winogradResult(tl) {
  const x = tl.randomUniform([1, 30, 29, 21], -1, 1, 'float32', 1);
  const filter = tl.randomUniform([3, 3, 21, 19], -1, 1, 'float32', 2);
  const graph = await tl.loadGraph(importedConvolution(x.shape, filter));
  return graph.run({ x }).y.data();
}

test('double tiles give the bits of single ones', async (t) => {
  const [single, double] = [await contextAfterTrial(t, 0.2), await contextAfterTrial(t, 0.05)];
  const [expected, actual] = [single, double].map((tl) => tl.tidy(() => results(tl)));
  assert.deepEqual(actual, expected);
  assert.deepEqual(await winogradResult(double), await winogradResult(single));
  for (const tl of [single, double]) tl.dispose();
});
