// Filters as a careful hand would write them: sums in local variables, unrolled where that pays.

/** `count` outputs, `step` samples apart, whose windows lie inside `x`. Four share each weight. */
export function dotProducts(out, at, count, x, from, step, weights) {
  const taps = weights.length;
  let j = 0;
  for (; j + 4 <= count; j += 4, from += 4 * step) {
    let s0 = 0;
    let s1 = 0;
    let s2 = 0;
    let s3 = 0;
    for (let k = 0, i = from; k < taps; k++, i++) {
      const weight = weights[k];
      s0 += weight * x[i];
      s1 += weight * x[i + step];
      s2 += weight * x[i + 2 * step];
      s3 += weight * x[i + 3 * step];
    }
    out[at + j] = s0;
    out[at + j + 1] = s1;
    out[at + j + 2] = s2;
    out[at + j + 3] = s3;
  }
  for (; j < count; j++, from += step) {
    let sum = 0;
    for (let k = 0; k < taps; k++) sum += weights[k] * x[from + k];
    out[at + j] = sum;
  }
}

/** A biquad along one series, with its two delays in `state` at `slot`. */
function biquad(out, x, start, end, step, sos, at, state, slot) {
  const [b0, b1, b2, a1, a2] = [sos[at], sos[at + 1], sos[at + 2], sos[at + 4], sos[at + 5]];
  let [z0, z1] = [state[slot], state[slot + 1]];
  for (let i = start; i !== end; i += step) {
    const value = x[i];
    const y = b0 * value + z0;
    z0 = b1 * value + z1 - a1 * y;
    z1 = b2 * value - a2 * y;
    out[i] = y;
  }
  state[slot] = z0;
  state[slot + 1] = z1;
}

/** Two in a row, whose recurrences overlap in the processor. */
function twoBiquads(out, x, start, end, step, sos, at, state, slot) {
  const [b0, b1, b2, a1, a2] = [sos[at], sos[at + 1], sos[at + 2], sos[at + 4], sos[at + 5]];
  const [d0, d1, d2, c1, c2] = [sos[at + 6], sos[at + 7], sos[at + 8], sos[at + 10], sos[at + 11]];
  let [z0, z1, w0, w1] = [state[slot], state[slot + 1], state[slot + 2], state[slot + 3]];
  for (let i = start; i !== end; i += step) {
    const value = x[i];
    const middle = b0 * value + z0;
    z0 = b1 * value + z1 - a1 * middle;
    z1 = b2 * value - a2 * middle;
    const y = d0 * middle + w0;
    w0 = d1 * middle + w1 - c1 * y;
    w1 = d2 * middle - c2 * y;
    out[i] = y;
  }
  state[slot] = z0;
  state[slot + 1] = z1;
  state[slot + 2] = w0;
  state[slot + 3] = w1;
}

/** One series, from `start` to `end` by `step`, through flat sections. */
export function cascade(out, x, start, end, step, sos, state, slot) {
  for (let at = 0; at < sos.length; at += 12, slot += 4) {
    const pass = at + 6 < sos.length ? twoBiquads : biquad;
    pass(out, at ? out : x, start, end, step, sos, at, state, slot);
  }
}

/** Frames of `channels` through flat sections, a block at a time so that they stay in the cache. */
export function cascadeFrames(x, channels, sos, state) {
  const out = new x.constructor(x.length);
  const block = channels > 1 ? 64 * channels : x.length;
  for (let start = 0; start < x.length; start += block) {
    const end = Math.min(start + block, x.length);
    for (let c = 0; c < channels; c++) {
      cascade(out, x, start + c, end + c, channels, sos, state, (c * sos.length) / 3);
    }
  }
  return out;
}

/** `count` frames of outputs, `down` frames apart, of frames of `channels` that have their padding. */
export function filterFrames(padded, channels, count, down, weights) {
  const out = new padded.constructor(count * channels);
  if (channels === 1) {
    dotProducts(out, 0, count, padded, 0, down, weights);
    return out;
  }
  for (let j = 0; j < count; j++) {
    for (let c = 0; c < channels; c += 4) {
      let s0 = 0;
      let s1 = 0;
      let s2 = 0;
      let s3 = 0;
      for (let k = 0, i = j * down * channels + c; k < weights.length; k++, i += channels) {
        const weight = weights[k];
        s0 += weight * padded[i];
        s1 += weight * padded[i + 1];
        s2 += weight * padded[i + 2];
        s3 += weight * padded[i + 3];
      }
      const at = j * channels + c;
      out[at] = s0;
      out[at + 1] = s1;
      out[at + 2] = s2;
      out[at + 3] = s3;
    }
  }
  return out;
}

export function withZeros(x, before, after) {
  const padded = new x.constructor(before + x.length + after);
  padded.set(x, before);
  return padded;
}

/** One series by any ratio, with the filter dealt into phases beforehand. */
export function resampler(taps, up, down) {
  const length = Math.ceil(taps.length / up);
  const phases = new Float64Array(up * length).map(
    (_, i) => up * (taps[Math.floor(i / length) + (length - 1 - (i % length)) * up] ?? 0),
  );
  return (x) => {
    const padded = withZeros(x, length - 1, length);
    const out = new x.constructor(Math.ceil((x.length * up) / down));
    for (let j = 0, position = taps.length >> 1; j < out.length; j++, position += down) {
      const from = (position / up) | 0;
      const row = (position % up) * length;
      let sum = 0;
      for (let k = 0; k < length; k++) sum += phases[row + k] * padded[from + k];
      out[j] = sum;
    }
    return out;
  };
}
