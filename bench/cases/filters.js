// The rivals are hand-written loops, and numpy-ts where it has the function.
import { createContext } from '../../dist/index.js';
import { f32, f64, input } from '../data.js';

export const family = 'filters';

/** The loops get their coefficients ready made. */
const { signal: design } = await createContext({ threads: 1 });

/** A copy of the loops for each dtype, since a loop that has met both runs at half the speed. */
const LOOPS = {};
for (const dtype of ['float32', 'float64']) {
  const files = ['filters', 'fourier'].map((name) => import(`../loops/${name}.js?${dtype}`));
  LOOPS[dtype] = Object.assign({}, ...(await Promise.all(files)));
}

const channelsOf = ({ shape }) => shape[1] ?? 1;
const label = (x) => `${x.dtype} x ${channelsOf(x)}`;
const constant = (data, shape = [data.length]) => input('float64', shape, { data, constant: true });

function convolution(x, taps) {
  const { convolverOf, filterFrames, withZeros } = LOOPS[x.dtype];
  const channels = channelsOf(x);
  const margin = (taps - 1) * channels;
  const direct = (a, b) =>
    filterFrames(
      withZeros(a, margin, margin),
      channels,
      x.shape[0] + taps - 1,
      1,
      Float64Array.from(b).reverse(),
    );
  return {
    name: `convolve ${taps} taps, ${label(x)}`,
    inputs: [x, input(x.dtype, [taps], { constant: true })],
    tl: (tl, a, b) => tl.signal.convolve(a, b, { axis: 0 }),
    np: channels === 1 && taps < 2000 ? (np, a, b) => np.convolve(a, b) : undefined,
    loop: taps > 40 && channels === 1 ? convolverOf(taps) : direct,
  };
}

function sections(x, order) {
  const { cascadeFrames } = LOOPS[x.dtype];
  const sos = design.butter(order, 0.1).data();
  const channels = channelsOf(x);
  return {
    name: `sosfilt order ${order}, ${label(x)}`,
    inputs: [x, constant(sos, [order / 2, 6])],
    tl: (tl, a, b) => tl.signal.sosfilt(b, a, { axis: 0 }),
    loop: (a) => cascadeFrames(a, channels, sos, new Float64Array(order * channels)),
  };
}

function sectionsOfRows(x) {
  const { cascade } = LOOPS[x.dtype];
  const [sos, length] = [design.butter(4, 0.1).data(), x.shape[1]];
  return {
    name: `sosfilt order 4, ${x.shape[0]} rows`,
    inputs: [x, constant(sos, [2, 6])],
    tl: (tl, a, b) => tl.signal.sosfilt(b, a),
    loop(a) {
      const [out, state] = [new a.constructor(a.length), new Float64Array(4)];
      for (let at = 0; at < a.length; at += length) {
        cascade(out, a, at, at + length, 1, sos, state.fill(0), 0);
      }
      return out;
    },
  };
}

function fourthOrderLoop(x, [b0, b1, b2, b3, b4], [, a1, a2, a3, a4]) {
  const out = new Float64Array(x.length);
  for (let i = 0, z0 = 0, z1 = 0, z2 = 0, z3 = 0; i < x.length; i++) {
    const value = x[i];
    const y = b0 * value + z0;
    z0 = b1 * value + z1 - a1 * y;
    z1 = b2 * value + z2 - a2 * y;
    z2 = b3 * value + z3 - a3 * y;
    z3 = b4 * value - a4 * y;
    out[i] = y;
  }
  return out;
}

function zeroPhase(x) {
  const { cascade, withZeros } = LOOPS[x.dtype];
  const [sos, pad] = [design.butter(4, 0.1).data(), 15];
  const settled = design.sosfilt(design.butter(4, 0.1), Array(999).fill(1), { zi: 0 }).zf.data();
  return {
    name: `sosfiltfilt order 4, ${x.shape[0]} samples`,
    inputs: [x, constant(sos, [2, 6])],
    tl: (tl, a, b) => tl.signal.sosfiltfilt(b, a),
    loop(a) {
      const [y, last] = [withZeros(a, pad, pad), a.length - 1];
      for (let k = 1; k <= pad; k++) {
        y[pad - k] = 2 * a[0] - a[k];
        y[pad + last + k] = 2 * a[last] - a[last - k];
      }
      const from = (at) => settled.map((it) => it * y[at]);
      cascade(y, y, 0, y.length, 1, sos, from(0), 0);
      cascade(y, y, y.length - 1, -1, -1, sos, from(y.length - 1), 0);
      return y.subarray(pad, -pad);
    },
  };
}

function resampling(x, up, down) {
  const { filterFrames, resampler, withZeros } = LOOPS[x.dtype];
  const [rate, channels] = [Math.max(up, down), channelsOf(x)];
  const taps = design.firwin(20 * rate + 1, 1 / rate, { window: ['kaiser', 5] }).data();
  const margin = 10 * rate * channels;
  const decimate = (a) =>
    filterFrames(withZeros(a, margin, margin), channels, Math.ceil(x.shape[0] / down), down, taps);
  return {
    name: `resamplePoly ${up}/${down}, ${label(x)}`,
    inputs: [x],
    tl: (tl, a) => tl.signal.resamplePoly(a, up, down, { axis: 0 }),
    loop: up === 1 ? decimate : resampler(taps, up, down),
  };
}

function smoothing(x, length) {
  const { dotProducts } = LOOPS[x.dtype];
  const unit = new Float64Array(length * length).map((_, i) => (i % (length + 1) ? 0 : 1));
  const identity = { data: unit, shape: [length, length], stride: [length, 1] };
  const rows = design
    .savgolFilter(identity, length, 3, { axis: 0 })
    .array()
    .map((it) => Float64Array.from(it));
  const half = length >> 1;
  return {
    name: `savgolFilter ${length}, ${x.shape[0]} samples`,
    inputs: [x],
    tl: (tl, a) => tl.signal.savgolFilter(a, length, 3),
    loop(a) {
      const [out, last] = [new a.constructor(a.length), a.length - length];
      dotProducts(out, half, last + 1, a, 0, 1, rows[half]);
      for (let k = 0; k < half; k++) {
        dotProducts(out, k, 1, a, 0, 1, rows[k]);
        dotProducts(out, a.length - 1 - k, 1, a, last, 1, rows[length - 1 - k]);
      }
      return out;
    },
  };
}

function detrendSeries(a) {
  const [out, n, middle] = [new a.constructor(a.length), a.length, (a.length - 1) / 2];
  let [sum, moment] = [0, 0];
  for (let t = 0; t < n; t++) {
    sum += a[t];
    moment += a[t] * (t - middle);
  }
  const [mean, slope] = [sum / n, (12 * moment) / (n * (n * n - 1))];
  for (let t = 0; t < n; t++) out[t] = a[t] - mean - slope * (t - middle);
  return out;
}

function detrendFrames(a, channels) {
  const [out, n] = [new a.constructor(a.length), a.length / channels];
  const [sums, moments] = [new Float64Array(channels), new Float64Array(channels)];
  for (let t = (1 - n) / 2, i = 0; i < a.length; t++) {
    for (let c = 0; c < channels; c++, i++) {
      sums[c] += a[i];
      moments[c] += a[i] * t;
    }
  }
  const means = sums.map((it) => it / n);
  const slopes = moments.map((it) => (12 * it) / (n * (n * n - 1)));
  for (let t = (1 - n) / 2, i = 0; i < a.length; t++) {
    for (let c = 0; c < channels; c++, i++) out[i] = a[i] - means[c] - slopes[c] * t;
  }
  return out;
}

const detrending = (x) => ({
  name: `detrend, ${label(x)}`,
  inputs: [x],
  tl: (tl, a) => tl.signal.detrend(a, { axis: 0 }),
  loop: channelsOf(x) === 1 ? detrendSeries : (a) => detrendFrames(a, channelsOf(x)),
});

/** The inputs have no flat tops. */
function peaksLoop(a, height, prominence) {
  const valley = (peak, step) => {
    let least = a[peak];
    for (let i = peak; i >= 0 && i < a.length && a[i] <= a[peak]; i += step) {
      if (a[i] < least) least = a[i];
    }
    return least;
  };
  const found = new Int32Array(a.length >> 1);
  let count = 0;
  for (let i = 1; i < a.length - 1; i++) {
    if (!(a[i] >= height && a[i] > a[i - 1] && a[i] > a[i + 1])) continue;
    if (prominence && (a[i] - valley(i, -1) < prominence || a[i] - valley(i, 1) < prominence))
      continue;
    found[count++] = i;
  }
  return found.subarray(0, count);
}

const peaks = (x, options) => ({
  name: `findPeaks by ${Object.keys(options)}`,
  inputs: [x],
  tl: (tl, a) => tl.signal.findPeaks(a, options),
  loop: (a) => peaksLoop(a, options.height ?? -Infinity, options.prominence),
});

const welch = (x) => ({
  name: `welch, ${x.shape[0]} rows`,
  inputs: [x],
  tl: (tl, a) => tl.signal.welch(a).power,
  tidy: true,
  loop: LOOPS[x.dtype].welchOf(256, x.shape[0]),
});

const hilbert = (x) => ({
  name: `hilbert, ${x.shape[0]} rows`,
  inputs: [x],
  tl: (tl, a) => tl.signal.hilbert(a),
  loop: LOOPS[x.dtype].hilbertOf(x.shape[1]),
});

const plane = (x) => ({
  name: `fft2 ${x.dtype} ${x.shape.join(' x ')}`,
  inputs: [x],
  tl: (tl, a) => tl.spectral.fft2(a),
  np: (np, a) => np.fft.fft2(a),
});

export function cases(size) {
  const [samples, frames] = [size(100003), size(2003)];
  const [b, a] = [
    [0.0048, 0.0193, 0.0289, 0.0193, 0.0048],
    [1, -2.3695, 2.314, -1.0547, 0.1874],
  ];
  return [
    convolution(f64(size(501)), 9),
    convolution(f64(samples), 5),
    convolution(f32(samples), 31),
    convolution(f32(frames, 64), 31),
    convolution(f64(frames, 64), 101),
    convolution(f32(samples), 255),
    convolution(f64(samples), 1001),
    convolution(f32(samples), 20001),
    sections(f32(samples), 2),
    sections(f64(samples), 8),
    sections(f32(frames, 64), 2),
    sections(f64(frames, 64), 8),
    sectionsOfRows(f32(64, frames)),
    {
      name: 'lfilter order 4, float64 x 1',
      inputs: [f64(samples)],
      tl: (tl, x) => tl.signal.lfilter(b, a, x),
      loop: (x) => fourthOrderLoop(x, b, a),
    },
    zeroPhase(f64(samples)),
    zeroPhase(f64(frames)),
    resampling(f32(samples), 1, 3),
    resampling(f32(frames, 64), 1, 3),
    resampling(f32(samples), 160, 147),
    resampling(f64(size(20003)), 2, 1),
    smoothing(f64(samples), 21),
    smoothing(f64(size(1001)), 11),
    detrending(f64(samples)),
    detrending(f32(frames, 64)),
    peaks(f64(samples), { height: 0.5 }),
    peaks(f64(samples), { prominence: 1.5 }),
    welch(f32(1, samples)),
    welch(f64(64, frames)),
    hilbert(f64(1, 65536)),
    hilbert(f32(64, 2048)),
    {
      name: 'inverseStft',
      inputs: [f32(size(301), 257)],
      tl: (tl, x) => tl.signal.inverseStft(x, 512, 128),
      loop: LOOPS.float32.inverseStftOf(512, 128),
      tolerance: 0.01,
    },
    plane(f32(256, 256)),
    plane(f64(120, 200)),
  ];
}
