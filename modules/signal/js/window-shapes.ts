// The formulas of the windows.

import { mustBe } from '../../../js/base/errors.js';
import { checkSize, remembered } from './designs.js';

/** A name, or a name and its parameter: Kaiser's β, a deviation in samples, or the tapered share. */
export type WindowName =
  | 'boxcar'
  | 'bartlett'
  | 'hann'
  | 'hamming'
  | 'blackman'
  | 'blackmanharris'
  | 'nuttall'
  | 'flattop'
  | readonly ['kaiser' | 'gaussian' | 'tukey', number];

/** The value at `place`, from 0 at an end to 1 in the middle, of a window `span` samples across. */
type Shape = (place: number, parameter: number, span: number) => number;

const cosines =
  (...weights: number[]): Shape =>
  (place) =>
    weights.reduce((sum, weight, k) => sum + weight * Math.cos(Math.PI * k * place), 0);

/** The modified Bessel function of order 0. */
function besselI0(x: number): number {
  let sum = 1;
  for (let k = 1, term = 1; term > sum * Number.EPSILON; k++) {
    term *= (x / (2 * k)) ** 2;
    sum += term;
  }
  return sum;
}

const hann = cosines(0.5, -0.5);

const SHAPES = new Map<unknown, Shape>([
  ['boxcar', () => 1],
  ['bartlett', (place) => place],
  ['hann', hann],
  ['hamming', cosines(0.54, -0.46)],
  ['blackman', cosines(0.42, -0.5, 0.08)],
  ['blackmanharris', cosines(0.35875, -0.48829, 0.14128, -0.01168)],
  ['nuttall', cosines(0.3635819, -0.4891775, 0.1365995, -0.0106411)],
  ['flattop', cosines(0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368)],
]);

/** Each with the largest parameter that it takes. */
const FAMILIES = new Map<unknown, [Shape, number]>([
  [
    'kaiser',
    [(place, beta) => besselI0(beta * Math.sqrt(place * (2 - place))) / besselI0(beta), 700],
  ],
  [
    'gaussian',
    [
      (place, deviation, span) =>
        place < 1 ? Math.exp(-0.5 * (((1 - place) * span) / (2 * deviation)) ** 2) : 1,
      Number.MAX_VALUE,
    ],
  ],
  ['tukey', [(place, share) => (place < share ? hann(place / share, 0, 0) : 1), 1]],
]);

function shapeOf(name: WindowName): [Shape, number] {
  const plain = SHAPES.get(name);
  if (plain) return [plain, 0];
  const family = Array.isArray(name) && name.length === 2 && FAMILIES.get(name[0]);
  if (!family) {
    const families = Array.from(FAMILIES.keys(), (it) => `[${it}, number]`);
    mustBe('window', `one of ${[...SHAPES.keys(), ...families].join(', ')}`, name);
  }
  const [[shape, most], parameter] = [family, name[1]];
  if (!(typeof parameter === 'number' && parameter >= 0 && parameter <= most)) {
    mustBe(`the parameter of a ${name[0]} window`, `from 0 to ${most}`, parameter);
  }
  return [shape, parameter];
}

/** A periodic window is the symmetric one that is a sample longer, less its last. */
export function windowValues(name: WindowName, length: number, periodic: boolean): Float64Array {
  checkSize('the length of a window', length);
  const [shape, parameter] = shapeOf(name);
  const span = periodic ? length : length - 1;
  return remembered(`${name} ${length} ${span}`, length, () => {
    const values = new Float64Array(length).fill(1);
    for (let i = 0; length > 1 && 2 * i <= span; i++) {
      values[i] = shape((2 * i) / span, parameter, span);
      if (span - i < length) values[span - i] = values[i];
    }
    return values;
  });
}

/** Whether a `window` option names one, and does not give its values. */
export const isWindowName = (window: unknown): window is WindowName =>
  typeof window === 'string' || (Array.isArray(window) && typeof window[0] === 'string');
