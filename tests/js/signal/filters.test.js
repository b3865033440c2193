// Filters on awkward designs and data.
import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor, leakTest } from '../support/context.js';
import { seeded } from '../support/random.js';

/** The gain of a cascade at a fraction of half the sampling rate. */
function gainAt(sections, frequency) {
  const angle = Math.PI * frequency;
  const size = (c0, c1, c2) =>
    Math.hypot((c0 + c2) * Math.cos(angle) + c1, (c0 - c2) * Math.sin(angle));
  const logs = sections.map((it) => Math.log(size(...it.slice(0, 3)) / size(...it.slice(3))));
  return Math.exp(logs.reduce((a, b) => a + b));
}

leakTest(
  'Butterworth filters of high order and narrow band have their gain at each cutoff',
  (tl) => {
    for (const order of [1, 8, 25, 60, 201]) {
      for (const [type, cutoff] of [
        ['lowpass', [1e-4]],
        ['highpass', [0.9999]],
        ['bandpass', [0.001, 0.0011]],
        ['bandstop', [0.2, 0.2001]],
        ['bandpass', [0.001, 0.999]],
      ]) {
        const sections = tl.signal.butter(order, cutoff, { type }).array();
        for (const edge of cutoff) assertClose([gainAt(sections, edge)], [Math.SQRT1_2], 1e-6);
      }
    }
    assertFails(() => tl.signal.butter(4, 1e-12), 'INVALID_ARGUMENT', /too narrow/);
    assertFails(() => tl.signal.butter(4, 50), 'INVALID_ARGUMENT', /below fs \/ 2, which is 1/);
    assertFails(() => tl.signal.butter(4, [0.1, 0.2]), 'INVALID_ARGUMENT', /takes one cutoff/);
  },
);

leakTest('a narrow filter of high order settles, on float32 too', (tl) => {
  for (const order of [12, 40]) {
    const y = tl.signal.sosfilt(tl.signal.butter(order, 0.002), tl.ones([120000], 'float32'));
    assert.equal(y.dtype, 'float32');
    assert.ok(y.max().item() < 1.3);
    assertClose(y.slice(119990).data(), Array(10).fill(1), 1e-6);
  }
});

leakTest('each series is filtered by itself', (tl) => {
  const sos = tl.signal.butter(5, 0.2);
  for (const channels of [2, 3, 4, 5, 6, 19]) {
    const values = seeded(channels).floats(300 * channels);
    values[channels - 1] = NaN;
    const x = tl.tensor(values, [300, channels]);
    const alone = tl.stack(x.unstack(1).map((it) => tl.signal.sosfilt(sos, it)));
    assertClose(tl.signal.sosfilt(sos, x, { axis: 0 }).transpose().data(), alone.data(), 0);
    assertClose(tl.signal.sosfilt(sos, x.transpose()).data(), alone.data(), 0);
  }
});

leakTest('an offset costs detrend no digits', (tl) => {
  const wiggle = Float64Array.from({ length: 4000 }, (_, i) => [1, -1, -1, 1][i % 4] / 1024);
  const x = wiggle.map((it, i) => it + 1e9 + i / 8);
  assertClose(tl.signal.detrend(x).data(), wiggle, 1e-12);
});

leakTest('savgolFilter keeps a polynomial of its order, however long the window', (tl) => {
  const x = tl.linspace(-1, 1, 3001).pow(9);
  assertClose(tl.signal.savgolFilter(x, 2001, 9).data(), x.data(), 1e-12);
  assertFails(() => tl.signal.savgolFilter([1, 2], 3, 1), 'INVALID_ARGUMENT', /shorter than/);
});

leakTest('inverseStft undoes stft wherever a window covers the signal', (tl) => {
  const { stft, inverseStft, getWindow } = tl.signal;
  const x = seeded(1).floats(1000, Float64Array);
  for (const [length, step, fftLength] of [
    [64, 16],
    [64, 63],
    [50, 20],
    [51, 17, 51],
    [64, 8, 40],
    [20, 30],
  ]) {
    for (const name of ['hann', 'hamming', 'blackman']) {
      const args = [length, step, fftLength, (n) => getWindow(name, n)];
      const weights = getWindow(name, length).data().slice(0, fftLength);
      const frames = Math.floor((x.length - length) / step) + 1;
      const covered = new Float64Array((frames - 1) * step + length);
      for (let start = 0; start < frames * step; start += step) {
        for (const [i, weight] of weights.entries()) {
          if (weight > 1e-12) covered[start + i] = x[start + i];
        }
      }
      assertClose(inverseStft(stft(x, ...args), ...args).data(), covered, 1e-12);
    }
  }
  assertFails(() => inverseStft(stft(x, 50, 10, 50), 50, 10), 'INVALID_ARGUMENT', /fftLength/);
});

leakTest('findPeaks takes linear time on a rising saw', (tl) => {
  const saw = Float64Array.from({ length: 400001 }, (_, i) => (i % 2 ? i + 2 : i - 2));
  assert.equal(tl.signal.findPeaks(saw, { prominence: 3 }).size, 200000);
  const spaced = tl.signal.findPeaks(saw, { distance: 150000 });
  assertTensor(spaced, [99999, 249999, 399999], 'int32');
});

leakTest('findPeaks takes bounds that a trace computes', (tl) => {
  const aboveMean = tl.compile((x) => tl.signal.findPeaks(x, { height: x.mean() }));
  assertTensor(aboveMean(Float32Array.of(0, 1, 0, 9, 0)), [3]);
  aboveMean.dispose();
});

leakTest('hannWindow and hammingWindow are periodic or symmetric as asked', (tl) => {
  assertClose(tl.signal.hannWindow(3, { periodic: true }).data(), [0, 0.75, 0.75], 1e-15);
  const symmetric = tl.signal.hammingWindow(2, { periodic: false, dtype: 'float32' });
  assertTensor(symmetric, [Math.fround(0.08), Math.fround(0.08)], 'float32');
});
