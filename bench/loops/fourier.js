// What a careful hand would build on a radix-2 FFT with its tables made beforehand.

function reorder(values, places) {
  for (let i = 0; i < values.length; i++) {
    const j = places[i];
    if (j <= i) continue;
    const value = values[i];
    values[i] = values[j];
    values[j] = value;
  }
}

function butterflies(re, im, cos, sin, half) {
  const step = (cos.length / half) | 0;
  for (let start = 0; start < re.length; start += 2 * half) {
    for (let i = start, j = start + half, k = 0; i < start + half; i++, j++, k += step) {
      const r = re[j] * cos[k] - im[j] * sin[k];
      const m = re[j] * sin[k] + im[j] * cos[k];
      re[j] = re[i] - r;
      im[j] = im[i] - m;
      re[i] += r;
      im[i] += m;
    }
  }
}

/** Gives a transform in place of `n` points, a power of two. Swapping the parts inverts it. */
export function transformOf(n) {
  const roots = (part) =>
    Float64Array.from({ length: n / 2 }, (_, k) => part((-2 * Math.PI * k) / n));
  const [cos, sin] = [roots(Math.cos), roots(Math.sin)];
  const reversed = new Int32Array(n);
  for (let i = 1; i < n; i++) reversed[i] = (reversed[i >> 1] >> 1) | (i & 1 ? n >> 1 : 0);
  return (re, im) => {
    reorder(re, reversed);
    reorder(im, reversed);
    for (let half = 1; half < n; half *= 2) butterflies(re, im, cos, sin, half);
  };
}

/** The full convolution by overlap-add, with two blocks in each transform. */
export function convolverOf(taps) {
  const n = 1 << Math.ceil(Math.log2(4 * taps));
  const [transform, block] = [transformOf(n), n - taps + 1];
  return (x, kernel) => {
    const [re, im, kr, ki] = [0, 1, 2, 3].map(() => new Float64Array(n));
    const out = new x.constructor(x.length + 2 * n);
    kr.set(kernel);
    transform(kr, ki);
    for (let start = 0; start < x.length; start += 2 * block) {
      re.fill(0).set(x.subarray(start, start + block));
      im.fill(0).set(x.subarray(start + block, start + 2 * block));
      transform(re, im);
      for (let k = 0; k < n; k++) {
        const r = re[k] * kr[k] - im[k] * ki[k];
        im[k] = (re[k] * ki[k] + im[k] * kr[k]) / n;
        re[k] = r / n;
      }
      transform(im, re);
      for (let k = 0; k < n; k++) {
        out[start + k] += re[k];
        out[start + block + k] += im[k];
      }
    }
    return out.subarray(0, x.length + taps - 1);
  };
}

const hann = (n) => Float64Array.from({ length: n }, (_, i) => Math.sin((Math.PI * i) / n) ** 2);

/** Welch's density of each row, with two segments in each transform. */
export function welchOf(n, rows) {
  const [transform, window, re, im] = [transformOf(n), hann(n), hann(n), hann(n)];
  const load = (part, x, start) => {
    let sum = 0;
    for (let i = 0; i < n; i++) sum += x[start + i];
    for (let i = 0, mean = sum / n; i < n; i++) part[i] = (x[start + i] - mean) * window[i];
  };
  return (x) => {
    const [length, half] = [x.length / rows, n / 2];
    const segments = Math.floor(length / half) - 1;
    const power = new Float64Array(rows * (half + 1));
    for (let row = 0; row < rows; row++) {
      for (let s = 0; s < segments; s += 2) {
        load(re, x, row * length + s * half);
        if (s + 1 < segments) load(im, x, row * length + (s + 1) * half);
        else im.fill(0);
        transform(re, im);
        for (let k = 0; k < n; k++) {
          power[row * (half + 1) + (k > half ? n - k : k)] += re[k] * re[k] + im[k] * im[k];
        }
      }
    }
    return power.map((it) => it / (segments * 0.375 * n));
  };
}

export function hilbertOf(n) {
  const [transform, re, im] = [transformOf(n), new Float64Array(n), new Float64Array(n)];
  return (x) => {
    const out = new x.constructor(2 * x.length);
    for (let start = 0; start < x.length; start += n) {
      re.set(x.subarray(start, start + n));
      transform(re, im.fill(0));
      for (let k = 0; k < n; k++) {
        const gain = k > n / 2 ? 0 : k === 0 || k === n / 2 ? 1 / n : 2 / n;
        re[k] *= gain;
        im[k] *= gain;
      }
      transform(im, re);
      for (let i = 0; i < n; i++) {
        out[2 * (start + i)] = re[i];
        out[2 * (start + i) + 1] = im[i];
      }
    }
    return out;
  };
}

/** The inverse of a Hann-windowed stft of real spectra, with two frames in each transform. */
export function inverseStftOf(n, step) {
  const [transform, window, re, im] = [transformOf(n), hann(n), hann(n), hann(n)];
  const bins = n / 2 + 1;
  return (spectra) => {
    const frames = spectra.length / bins;
    const [out, cover] = [0, 1].map(() => new spectra.constructor((frames - 1) * step + n));
    const add = (part, start) => {
      for (let i = 0; i < n; i++) {
        out[start + i] += part[i] * window[i];
        cover[start + i] += window[i] * window[i];
      }
    };
    for (let f = 0; f < frames; f += 2) {
      for (let k = 0; k < n; k++) {
        const at = f * bins + (k < bins ? k : n - k);
        re[k] = spectra[at];
        im[k] = f + 1 < frames ? spectra[at + bins] : 0;
      }
      transform(im, re);
      add(re, f * step);
      if (f + 1 < frames) add(im, (f + 1) * step);
    }
    for (let i = 1; i < out.length; i++) out[i] /= n * cover[i];
    return out;
  };
}
