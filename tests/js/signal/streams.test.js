// For any chunking, a filter's pushes and flush have the bits of its whole run.
import assert from 'node:assert/strict';
import { assertClose, assertFails, leakTest } from '../support/context.js';
import { seeded } from '../support/random.js';
import { streamed } from '../support/streams.js';

const MODES = ['full', 'same', 'valid'];
const taps = (random) => Array.from(random.floats(random.integer(1, 40)));
const ratio = (random) => [random.integer(1, 7), random.integer(1, 7)];

/** Each draws its arguments, and gives a function of the signal and its time axis. */
const FILTERS = {
  convolve: ({ convolve }, random, axis) => [convolve, taps(random), random.pick(MODES), { axis }],
  correlate: ({ correlate }, random, axis) => [
    correlate,
    taps(random),
    random.pick(MODES),
    { axis },
  ],
  resamplePoly({ resamplePoly }, random, axis) {
    const window = random.pick([undefined, taps(random), [1, 2]]);
    return [resamplePoly, ...ratio(random), { axis, window }];
  },
  savgolFilter({ savgolFilter }, random, axis) {
    const mode = random.pick(['interp', 'interp', 'constant']);
    return [savgolFilter, random.integer(3, 12), 2, { axis, mode, deriv: random.integer(0, 1) }];
  },
  lfilter({ lfilter }, random, axis) {
    const a = random.pick([[2], [1, -0.5], [1, 0.1, 0.2, 0.3, 0.1]]);
    const options = { axis, initial: random.pick(['zero', 'steady']) };
    return [(x, b) => lfilter(b, a, x, options), taps(random)];
  },
  sosfilt({ sosfilt, butter }, random, axis) {
    const options = random.pick([{ axis }, { axis, initial: 'steady' }, { axis, zi: 0.5 }]);
    const filter = (x, sos) => sosfilt(sos, x, options);
    return [(x, sos) => filter(x, sos).y ?? filter(x, sos), butter(random.integer(1, 7), 0.2)];
  },
};

/** The joined outputs, for chunks of up to `most` frames. */
function assertStreams(tl, random, x, axis, compute, tolerance = 0) {
  const spec = { dtype: x.dtype, shape: x.shape.with(axis, 'T') };
  const graph = tl.trace((inputs) => ({ y: compute(inputs.x) }), { x: spec });
  const most = random.pick([1, 5, 60]);
  const joined = streamed(tl, graph, x, axis, () => random.integer(0, most)).y;
  try {
    const whole = graph.run({ x }).y;
    assert.deepEqual(joined.shape, whole.shape);
    assertClose(joined.data(), whole.data(), tolerance);
    assertClose(compute(x).data(), whole.data(), tolerance);
  } catch (error) {
    if (!/short/.test(error.message)) throw error;
    assert.equal(joined.size, 0);
  } finally {
    graph.dispose();
  }
}

for (const [name, draw] of Object.entries(FILTERS)) {
  leakTest(`${name} streams`, (tl) => {
    const random = seeded(1);
    for (let trial = 0; trial < 80; trial++) {
      const length = random.integer(1, random.pick([15, 150]));
      const [shape, axis] = random.pick([
        [[length], 0],
        [[length, random.pick([2, 3, 17])], 0],
        [[5, length], 1],
      ]);
      const size = shape.reduce((a, b) => a * b);
      const values = random.floats(size, random.pick([Float32Array, Float64Array]));
      if (trial % 4 === 0) values[random.integer(0, size - 1)] = NaN;
      const [fn, ...args] = draw(tl.signal, random, axis);
      assertStreams(tl, random, tl.tensor(values, shape), axis, (x) => fn(x, ...args));
    }
  });
}

leakTest('filters stream along an axis that they do not work on', (tl) => {
  const random = seeded(2);
  const { signal } = tl;
  const x = tl.tensor(random.floats(20 * 40), [20, 40]);
  const sos = signal.butter(3, 0.3);
  for (const compute of [
    (it) => signal.convolve(it, [1, 2, 3]),
    (it) => signal.resamplePoly(it, 3, 2),
    (it) => signal.sosfilt(sos, it),
    (it) => signal.sosfiltfilt(sos, it),
    (it) => signal.savgolFilter(it, 5, 2),
    (it) => signal.detrend(it),
    (it) => signal.hilbert(it),
    (it) => signal.welch(it, { nperseg: 16 }).power,
  ]) {
    assertStreams(tl, random, x, 0, compute);
  }
});

leakTest('a long kernel streams, though a whole run goes by FFT', (tl) => {
  const random = seeded(3);
  const [x, kernel] = [6000, 1500].map((count) => random.floats(count, Float64Array));
  assertStreams(tl, random, tl.tensor(x), 0, (it) => tl.signal.convolve(it, kernel), 1e-12);
});

leakTest('inverseStft streams, alone and after stft', (tl) => {
  const random = seeded(4);
  const { stft, inverseStft, hammingWindow } = tl.signal;
  for (let trial = 0; trial < 60; trial++) {
    const [length, step] = [random.integer(1, 20), random.integer(1, 14)];
    const args = [
      length,
      step,
      random.pick([undefined, length, 9]),
      random.pick([undefined, hammingWindow]),
    ];
    const x = tl.tensor(random.floats(2 * 90), [2, 90]);
    assertStreams(tl, random, x, 1, (it) => inverseStft(stft(it, ...args), ...args));
    assertStreams(tl, random, stft(x, ...args), 1, (it) => inverseStft(it, ...args));
  }
});

leakTest('welch streams as a total', (tl) => {
  const random = seeded(5);
  const x = tl.tensor(random.floats(900, Float64Array));
  assertStreams(tl, random, x, 0, (it) => tl.signal.welch(it, { nperseg: 64 }).power, 1e-14);
});

leakTest('48 kHz becomes 16 kHz in pushes of 128, with a level state', (tl) => {
  const graph = tl.trace(({ x }) => ({ y: tl.signal.resamplePoly(x, 16000, 48000) }), {
    x: { dtype: 'float32', shape: ['T'] },
  });
  const stream = graph.stream({ axes: { x: 0 } });
  assert.equal(stream.outputs[0].delay, 30);
  const tone = (rate, from, length) =>
    Float32Array.from({ length }, (_, i) => Math.sin((2 * Math.PI * 440 * (from + i)) / rate));
  for (let push = 0, made = 0; push < 200; push++) {
    const y = stream.push({ x: tone(48000, 128 * push, 128) }).y.data();
    if (push) assertClose(y, tone(16000, made, y.length), 2e-3);
    made += y.length;
    assert.equal(made, Math.ceil((128 * (push + 1) - 30) / 3));
    assert.ok(stream.stateBytes < 4096);
  }
  stream.dispose();
  graph.dispose();
});

leakTest('what needs the whole signal is refused', (tl) => {
  const { signal } = tl;
  for (const compute of [signal.detrend, signal.hilbert, (x) => signal.filtfilt([1, 1], [2], x)]) {
    const graph = tl.trace(({ x }) => ({ y: compute(x) }), { x: { shape: ['T'] } });
    assertFails(() => graph.stream({ axes: { x: 0 } }), 'INVALID_ARGUMENT', /cannot stream/);
    graph.dispose();
  }
});
