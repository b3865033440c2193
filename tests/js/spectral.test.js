import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor, leakTest } from './support/context.js';
import { seeded } from './support/random.js';

/** Some bins of a complex signal's transform, from the definition. */
function bins(signal, wanted) {
  const n = signal.length / 2;
  return wanted.flatMap((k) => {
    let [re, im] = [0, 0];
    for (let j = 0; j < n; j++) {
      const angle = (-2 * Math.PI * ((j * k) % n)) / n;
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      re += signal[2 * j] * cos - signal[2 * j + 1] * sin;
      im += signal[2 * j] * sin + signal[2 * j + 1] * cos;
    }
    return [re, im];
  });
}

const LENGTHS = [
  ...Array.from({ length: 140 }, (_, i) => i + 1),
  ...[256, 343, 1000, 1024, 2187, 3599, 4096, 10007, 2 * 4999, 44100, 65536],
];

for (const [Type, complex, error] of [
  [Float32Array, 'complex64', 1.5e-6],
  [Float64Array, 'complex128', 5e-14],
]) {
  leakTest(`fft and ifft of ${complex} follow the definition at every kind of length`, (tl) => {
    const random = seeded(1);
    for (const n of LENGTHS) {
      const signal = random.floats(2 * n, Type);
      const spectrum = tl.fft(tl.tensor(signal, [n], complex));
      const wanted = [0, n - 1, n >> 1, random.integer(0, n - 1), random.integer(0, n - 1)];
      const data = spectrum.data();
      const found = wanted.flatMap((k) => [data[2 * k], data[2 * k + 1]]);
      assertClose(found, bins(signal, wanted), error * Math.sqrt(n));
      assertClose(spectrum.ifft().data(), signal, error);
    }
  });

  leakTest(`rfft is half of the ${complex} fft, and irfft undoes it, row by row`, (tl) => {
    const random = seeded(2);
    for (const n of LENGTHS) {
      const x = tl.tensor(random.floats(3 * n, Type), [3, n]);
      const half = x.rfft();
      assert.equal(half.dtype, complex);
      assertClose(half.data(), x.fft().slice([0, 0], half.shape).data(), error * Math.sqrt(n));
      assertClose(half.irfft(n).data(), x.data(), error);
    }
  });
}

leakTest('rfft and irfft cut or pad to the length asked for', (tl) => {
  assertClose(tl.rfft([1, 2], 4).data(), [3, 0, 1, -2, -1, 0], 0);
  assertClose(tl.rfft([1, 2, 9], 2).data(), [3, 0, -1, 0], 0);
  assertTensor(tl.irfft([4], 4), [1, 1, 1, 1]);
  assertTensor(tl.irfft([4, 2]), [3, 1]);
  assert.equal(tl.rfft(Int16Array.of(1, 2)).dtype, 'complex128');
  assertFails(() => tl.rfft([1, 2], 1.5), 'INVALID_ARGUMENT', /fftLength/);
  assertFails(() => tl.rfft(tl.fft([1])), 'INVALID_ARGUMENT', /real signal/);
  assertFails(() => tl.fft(1), 'INVALID_ARGUMENT', /scalar/);
});

leakTest('a NaN spoils only its own row', (tl) => {
  for (const n of [3, 8, 67]) {
    const values = new Float32Array(2 * n).fill(1);
    values[n] = NaN;
    const data = tl.fft(tl.tensor(values, [2, n])).data();
    assert.ok(data.subarray(0, 2 * n).every(Number.isFinite));
    assert.ok(Number.isNaN(data[2 * n]));
  }
});

leakTest('frame cuts the last axis, with or without padding', (tl) => {
  const random = seeded(3);
  for (let trial = 0; trial < 200; trial++) {
    const [n, length, step] = [random.integer(0, 20), random.integer(1, 9), random.integer(1, 9)];
    const signal = Int32Array.from({ length: n }, (_, i) => i + 1);
    const padded = trial % 2 === 1;
    const frames = [];
    for (let start = 0; padded ? start < n : start + length <= n; start += step) {
      frames.push(Array.from({ length }, (_, i) => signal[start + i] ?? -1));
    }
    assertTensor(tl.signal.frame(signal, length, step, padded, -1), frames, 'int32');
    const batch = tl.broadcastTo(signal, [2, 1, 1, n]);
    assertTensor(tl.signal.frame(batch, length, step, padded, -1), [[[frames]], [[frames]]]);
  }
  assertFails(() => tl.signal.frame([1], 1, 0), 'INVALID_ARGUMENT', /frameStep/);
});

leakTest('windows are periodic at even lengths and symmetric at odd ones', (tl) => {
  assertClose(tl.signal.hannWindow(6).data(), [0, 0.25, 0.75, 1, 0.75, 0.25], 1e-15);
  assertClose(tl.signal.hammingWindow(5).data(), [0.08, 0.54, 1, 0.54, 0.08], 1e-15);
  assertTensor(tl.signal.hannWindow(1, 'float32'), [1], 'float32');
});

leakTest('stft transforms each windowed frame', (tl) => {
  const signal = seeded(4).floats(100);
  const spectra = tl.signal.stft(signal, 20, 16);
  assert.deepEqual([spectra.dtype, spectra.shape], ['complex64', [6, 17]]);
  const windowed = tl.mul(signal.slice(32, 52), tl.signal.hannWindow(20, 'float32'));
  assertClose(spectra.slice([2, 0], [1, 17]).data(), windowed.rfft(32).data(), 1e-6);
  const plain = tl.signal.stft(signal, 20, 20, 20, (n) => tl.ones([n]));
  assertClose(plain.data(), tl.reshape(signal, [5, 20]).rfft().data(), 0);
});

leakTest('stft, rfft and irfft trace with a symbolic length', (tl) => {
  const graph = tl.trace(({ x }) => ({ y: tl.signal.stft(x, 20, 8), z: x.rfft().irfft() }), {
    x: { dtype: 'float32', shape: [2, 'T'] },
  });
  assert.match(graph.outputs[0].shape[1], /T/);
  for (const length of [20, 134]) {
    const x = tl.tensor(seeded(length).floats(2 * length), [2, length]);
    const { y, z } = graph.run({ x });
    assertClose(y.data(), tl.signal.stft(x, 20, 8).data(), 1e-6);
    assertClose(z.data(), x.data(), 2e-6);
  }
  graph.dispose();
});

const rawOp = (tl, ...args) => tl.op(...args)[0];
const STREAMED = {
  stft: (tl, x) => tl.signal.stft(x, 20, 8),
  'padded frames': (tl, x) => tl.signal.frame(x, 5, 7, true, -1),
  cepstra(tl, x) {
    const windows = { window_size: 32, stride: 9, magnitude_squared: true };
    const spectrogram = rawOp(tl, 'AudioSpectrogram', [x.expandDims(1)], windows);
    return rawOp(tl, 'Mfcc', [spectrogram, 8000]).squeeze([0]);
  },
};

for (const [name, compute] of Object.entries(STREAMED)) {
  leakTest(`${name}, streamed in any chunks, equal the whole`, (tl) => {
    const random = seeded(5);
    const signal = random.floats(200);
    const graph = tl.trace(({ x }) => ({ y: compute(tl, x) }), {
      x: { dtype: 'float32', shape: ['T'] },
    });
    const stream = graph.stream({ axes: { x: 0 } });
    const parts = [];
    for (let start = 0, end; start < signal.length; start = end) {
      end = start + random.integer(0, 30);
      parts.push(stream.push({ x: signal.subarray(start, end) }).y);
    }
    const joined = tl.concat([...parts, stream.flush().y]);
    assertClose(joined.data(), compute(tl, tl.tensor(signal)).data(), 1e-6);
    stream.dispose();
    graph.dispose();
  });
}
