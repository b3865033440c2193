// Convolution by FFT keeps the promises of the direct sum.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, assertFails, assertTensor, leakTest } from '../support/context.js';
import { seeded } from '../support/random.js';

/** Each output of the full convolution, and the sum of the magnitudes of its terms. */
function byDefinition(x, kernel) {
  const [sums, sizes] = [0, 1].map(() => new Float64Array(x.length + kernel.length - 1));
  for (let i = 0; i < x.length; i++) {
    for (let k = 0; k < kernel.length; k++) {
      sums[i + k] += x[i] * kernel[k];
      sizes[i + k] += Math.abs(x[i] * kernel[k]);
    }
  }
  return { sums, sizes };
}

const placed = (values) => (x) => {
  for (const [i, value] of values.entries()) x[700 + 1900 * i] = value;
};

const SIGNALS = {
  noise() {},
  outliers: placed([1e6, -1e15, 1e30]),
  'NaN and infinities': placed([NaN, Infinity, -Infinity]),
  silence: (x) => x.fill(0, 1000, 4000),
  'an impulse': (x) => x.fill(0).fill(1, 3000, 3001),
  'a fade': (x) => x.set(x.map((it, i) => it * 2 ** (-i / 100))),
  'values whose squares overflow': placed([1e25, 1e300]),
  clicks: (x) => x.set(x.map((it) => (it > 0.98 ? it : 0))),
  'an offset': (x) => x.set(x.map((it) => it + 1e5)),
};

const KERNELS = {
  noise() {},
  'a decay': (h) => h.set(h.map((it, i) => it * 2 ** (-i / 10))),
  'an echo': (h) => h.fill(0, 1, -1),
  'an outlier': (h) => h.fill(1e7, 200, 201),
  'every other tap': (h) => h.set(h.map((it, i) => it * (i % 2))),
  'a NaN': (h) => h.fill(NaN, 100, 101),
};

for (const [Type, share] of [
  [Float32Array, 2e-6],
  [Float64Array, 2e-12],
]) {
  leakTest(`${Type.name}: an output's error is in proportion to its own terms`, (tl) => {
    const random = seeded(1);
    for (const [signalName, shapeSignal] of Object.entries(SIGNALS)) {
      for (const [kernelName, shapeKernel] of Object.entries(KERNELS)) {
        const [x, kernel] = [random.floats(6000, Type), random.floats(500, Type)];
        shapeSignal(x);
        shapeKernel(kernel);
        const { sums, sizes } = byDefinition(x, kernel);
        for (const method of ['direct', 'fft']) {
          const y = tl.signal.convolve(x, kernel, { method }).data();
          const wrong = y.findIndex((it, j) =>
            Number.isFinite(sums[j])
              ? !(Math.abs(it - sums[j]) <= share * sizes[j])
              : !Object.is(it, sums[j]),
          );
          const label = `${signalName} with ${kernelName}, ${method}`;
          assert.equal(wrong, -1, `${label}: output ${wrong} is ${y[wrong]}, not ${sums[wrong]}`);
        }
      }
    }
  });
}

leakTest('whole numbers are exact, also beside a fraction and an outlier', (tl) => {
  const random = seeded(2);
  for (const [Type, most] of [
    [Float32Array, 100],
    [Float64Array, 3],
    [Float64Array, 32767],
    [Float64Array, 4e6],
  ]) {
    const whole = (count) => Type.from({ length: count }, () => random.integer(-most, most));
    const [x, kernel] = [whole(5000), whole(400)];
    x[100] = 0.3;
    x[600] = 1e18;
    const y = tl.signal.convolve(x, kernel, { method: 'fft' }).data();
    assertClose(y.subarray(1000), byDefinition(x, kernel).sums.subarray(1000), 0);
  }
});

leakTest('the two methods agree in every mode, for any lengths and along any axis', (tl) => {
  const random = seeded(3);
  for (let trial = 0; trial < 300; trial++) {
    const [length, taps] = [0, 1].map(() => random.integer(1, random.pick([5, 70, 700])));
    const shape = random.pick([[length], [length, 3], [2, length, 1]]);
    const options = { axis: shape.length === 3 ? 1 : 0 };
    options.mode = random.pick(['full', 'same', 'valid']);
    const x = tl.randomUniform(shape, -1, 1, 'float64', trial);
    const kernel = random.floats(taps, Float64Array);
    const [direct, fft] = ['direct', 'fft'].map((method) =>
      tl.signal.convolve(x, kernel, { ...options, method }).data(),
    );
    assertClose(fft, direct, 1e-12);
  }
});

leakTest('outliers in both of two long signals stay in their own terms', (tl) => {
  const random = seeded(5);
  for (let trial = 0; trial < 12; trial++) {
    const [x, kernel] = [0, 1].map(() => {
      const values = random.floats(random.integer(2000, 9000), Float64Array);
      const start = random.integer(0, values.length - 1);
      return values.fill(random.pick([0, 1e9, 1e15]), start, start + random.pick([1, 900]));
    });
    const mode = random.pick(['full', 'same', 'valid']);
    const directly = (a, b) => tl.signal.convolve(a, b, { mode, method: 'direct' });
    const error = tl.signal.convolve(x, kernel, { mode, method: 'fft' }).sub(directly(x, kernel));
    const sizes = directly(tl.abs(x), tl.abs(kernel));
    assert.ok(error.abs().lessEqual(sizes.mul(2e-12)).all().item(), `trial ${trial}`);
  }
});

leakTest('two long signals correlate, with gaps and a spike', (tl) => {
  const x = seeded(4).floats(200000, Float64Array);
  const later = x.slice(777);
  x[5] = 1e12;
  x[199990] = NaN;
  const y = tl.signal.correlate(x.subarray(0, 150000), later.subarray(0, 100000), 'valid');
  assert.equal(y.slice(6).argMax().item() + 6, 777);
  const spoilt = tl.signal.correlate(x, later).isNaN().sum().item();
  assert.equal(spoilt, later.length);
});

leakTest('integers become float64, and plain numbers take the dtype of the signal', (tl) => {
  const loud = Int16Array.of(32767, 32767);
  assertTensor(tl.signal.convolve(loud, loud), [1073676289, 2147352578, 1073676289], 'float64');
  assertTensor(tl.signal.convolve(Float32Array.of(1, 2), [0.5]), [0.5, 1], 'float32');
  assertTensor(tl.signal.convolve(Float32Array.of(1), Float64Array.of(2)), [2], 'float64');
  assertFails(() => tl.signal.convolve([1], []), 'INVALID_ARGUMENT', /kernel must be a vector/);
  assertFails(() => tl.signal.convolve([1], [[1]]), 'INVALID_ARGUMENT', /kernel must be a vector/);
});

test('filters give the same bits on any number of threads', async () => {
  const results = [];
  for (const threads of [1, 3]) {
    const tl = await createContext({ threads });
    const { signal } = tl;
    const x = tl.randomNormal([20000, 18], 0, 1, 'float32', 1);
    const [rows, taps] = [x.transpose(), x.flatten().slice(0, 900)];
    const along = (input, axis) => [
      signal.convolve(input, taps.slice(880), { axis }),
      signal.convolve(input, taps, { axis }),
      signal.resamplePoly(input, 2, 3, { axis }),
      signal.sosfilt(signal.butter(5, 0.1), input, { axis }),
      signal.detrend(input, { axis }),
    ];
    const spectra = signal.stft(rows, 256, 64);
    const all = [...along(x, 0), ...along(rows, 1), signal.inverseStft(spectra, 256, 64), x.fft2()];
    results.push(all.map((it) => Buffer.from(it.data().buffer)));
    tl.dispose();
  }
  for (const [i, bytes] of results[0].entries()) assert.ok(bytes.equals(results[1][i]), `${i}`);
});
