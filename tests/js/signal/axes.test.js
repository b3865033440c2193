// Transforms and frames along any axis, against the same along the last.
import assert from 'node:assert/strict';
import { assertClose, assertFails, leakTest } from '../support/context.js';

function assertSame(actual, expected) {
  assert.deepEqual([actual.dtype, actual.shape], [expected.dtype, expected.shape]);
  assertClose(actual.data(), expected.data(), 1e-12);
}

const noise = (tl, shape) => tl.randomNormal(shape, 0, 1, 'float64', 1);

leakTest('a transform takes an axis, also in the place of its length', (tl) => {
  const x = noise(tl, [6, 3]);
  for (const [name, ...args] of [
    ['fft'],
    ['ifft'],
    ['rfft'],
    ['rfft', 9],
    ['irfft'],
    ['irfft', 7],
  ]) {
    const expected = tl.spectral[name](x.transpose(), ...args).transpose();
    for (const axis of [0, -2]) assertSame(x[name](...args, { axis }), expected);
  }
  assertFails(() => x.fft({ axis: 2 }), 'INVALID_ARGUMENT', /axis 2/);
  assertFails(() => x.rfft({ axis: 0 }, { axis: 1 }), 'INVALID_ARGUMENT', /must come last/);
});

leakTest('frames and bins take the place of the axis, and inverseStft undoes that', (tl) => {
  const x = noise(tl, [2, 20, 3]);
  const last = x.transpose([0, 2, 1]);
  const flat = (length) => tl.ones([length]);
  for (const options of [{ axis: 1 }, { axis: -2 }]) {
    assertSame(x.frame(8, 4, options), last.frame(8, 4).transpose([0, 2, 3, 1]));
    assertSame(x.frame(8, 3, true, 7, options), last.frame(8, 3, true, 7).transpose([0, 2, 3, 1]));
    assertSame(x.stft(8, 4, options), last.stft(8, 4).transpose([0, 2, 3, 1]));
    assertSame(x.stft(8, 4, 16, flat, options).inverseStft(8, 4, 16, flat, options), x);
  }
  assertFails(() => x.inverseStft(4, 2, { axis: 2 }), 'INVALID_ARGUMENT', /axis 2 is outside/);
});

leakTest('spectra down the rows of a table stream', (tl) => {
  const x = noise(tl, [40, 2]);
  const analyse = ({ x }) => {
    const spectra = x.stft(8, 4, { axis: 0 });
    return { power: spectra.abs(), y: spectra.inverseStft(8, 4, { axis: 0 }) };
  };
  const graph = tl.trace(analyse, { x: { shape: ['T', 2] } });
  const stream = graph.stream({ axes: { x: 0 } });
  const parts = [...x.split([5, 22, 13]).map((rows) => stream.push({ x: rows })), stream.flush()];
  for (const [name, whole] of Object.entries(analyse({ x }))) {
    assertSame(tl.concat(parts.map((part) => part[name])), whole);
  }
  stream.dispose();
  graph.dispose();
});
