// Compiled scans with small states, against the scalar loop that one would write.
import { f32, f64 } from '../data.js';

export const family = 'scans';

const [PROCESS_NOISE, SENSOR_NOISE] = [0.01, 0.5];

const smoothing = {
  tl: (tl, x) =>
    tl.scan((level, it) => level.add(it.sub(level).mul(0.1)), x, tl.scalar(0, x.dtype)),
  loop(x) {
    const out = new Float64Array(x.length);
    for (let i = 0, level = 0; i < x.length; i++) out[i] = level += (x[i] - level) * 0.1;
    return out;
  },
};

const biquad = {
  tl: (tl, x) =>
    tl.scan(
      ([, first, second], it) => {
        const y = it.mul(0.2).add(first);
        return [y, it.mul(0.4).add(y.mul(0.37)).add(second), it.mul(0.2).sub(y.mul(0.19))];
      },
      x,
      [0, 0, 0].map((zero) => tl.scalar(zero, x.dtype)),
    )[0],
  loop(x) {
    const out = new Float32Array(x.length);
    for (let i = 0, first = 0, second = 0; i < x.length; i++) {
      const y = x[i] * 0.2 + first;
      first = x[i] * 0.4 + y * 0.37 + second;
      second = x[i] * 0.2 - y * 0.19;
      out[i] = y;
    }
    return out;
  },
};

/** Of a position and a velocity, from noisy positions. */
const kalman = {
  tl(tl, x) {
    const [move, see] = [
      tl.tensor([
        [1, 1],
        [0, 1],
      ]),
      tl.tensor([[1, 0]]),
    ];
    const step = ({ state, spread }, seen) => {
      const guess = move.matMul(state);
      const doubt = move.matMul(spread).matMul(move, false, true).add(tl.eye(2).mul(PROCESS_NOISE));
      const shared = doubt.matMul(see, false, true);
      const gain = shared.div(see.matMul(shared).add(SENSOR_NOISE));
      return {
        state: guess.add(gain.mul(seen.sub(see.matMul(guess)))),
        spread: doubt.sub(gain.matMul(see.matMul(doubt))),
      };
    };
    return tl.scan(step, x, { state: tl.zeros([2, 1]), spread: tl.eye(2) }).state;
  },
  loop(x) {
    const out = new Float64Array(2 * x.length);
    let [place, speed, pp, pv, vv] = [0, 0, 1, 0, 1];
    for (let i = 0; i < x.length; i++) {
      place += speed;
      pp += 2 * pv + vv + PROCESS_NOISE;
      pv += vv;
      vv += PROCESS_NOISE;
      const [first, second] = [pp / (pp + SENSOR_NOISE), pv / (pp + SENSOR_NOISE)];
      const surprise = x[i] - place;
      out[2 * i] = place += first * surprise;
      out[2 * i + 1] = speed += second * surprise;
      vv -= second * pv;
      pv -= first * pv;
      pp -= first * pp;
    }
    return out;
  },
};

const neuron = {
  tl: (tl, x) => tl.scan((state, it) => state.mul(0.9).add(it).tanh(), x, tl.scalar(0)),
  loop(x) {
    const out = new Float64Array(x.length);
    for (let i = 0, state = 0; i < x.length; i++) out[i] = state = Math.tanh(state * 0.9 + x[i]);
    return out;
  },
};

export const cases = (size) =>
  [
    ['smoothing', smoothing, f64(size(100003))],
    ['biquad', biquad, f32(size(100003))],
    ['Kalman filter', kalman, f64(size(20011))],
    ['tanh recurrence', neuron, f64(size(20011))],
  ].map(([name, rivals, x]) => ({
    name: `${name} ${x.dtype} [${x.shape}]`,
    inputs: [x],
    compiled: true,
    ...rivals,
  }));
