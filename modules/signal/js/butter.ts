// Butterworth filters. The poles go from the analog prototype straight into second-order sections,
// never through one long polynomial, so high orders and narrow bands stay stable.

import { DTYPES } from '../../../js/base/dtypes.js';
import { checkWhole, invalid } from '../../../js/base/errors.js';
import { toTensor } from '../../../js/tensor/convert.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import { type Band, edgesOf } from './designs.js';

export interface ButterOptions {
  /** `'lowpass'` unless given. */
  readonly type?: Band;
  /** The sampling rate, in the cutoff's unit; 2 unless given. */
  readonly fs?: number;
}

const HIGHEST_ORDER = 1000;

/** A real root, or one that stands for itself and its conjugate. */
type Root = readonly [re: number, im: number];

const isReal = (root: Root): boolean => root[1] === 0;

function squareRoot([re, im]: Root): Root {
  const larger = Math.sqrt((Math.hypot(re, im) + Math.abs(re)) / 2);
  const smaller = larger && im / (2 * larger);
  return re >= 0 ? [larger, smaller] : [smaller, larger];
}

/** The roots of s² - 2·half·s + product. The smaller comes by division, which cancels nothing. */
function quadraticRoots(half: Root, product: number): Root[] {
  const gap = squareRoot([half[0] ** 2 - half[1] ** 2 - product, 2 * half[0] * half[1]]);
  const sign = half[0] * gap[0] + half[1] * gap[1] < 0 ? -1 : 1;
  const larger: Root = [half[0] + sign * gap[0], Math.abs(half[1] + sign * gap[1])];
  if (isReal(half) && !isReal(larger)) return [larger];
  const scale = product / (larger[0] ** 2 + larger[1] ** 2);
  return [larger, [larger[0] * scale, larger[1] * scale]];
}

/** The prototype's poles lie on the unit circle, so inverting them for a high pass changes none. */
function analogPoles(order: number, [low, high]: readonly number[]): Root[] {
  return Array.from({ length: Math.ceil(order / 2) }, (_, k): Root[] => {
    const angle = (Math.PI * (order - 1 - 2 * k)) / (2 * order);
    const radius = high === undefined ? low : (high - low) / 2;
    const pole: Root = [-radius * Math.cos(angle), radius * Math.sin(angle)];
    return high === undefined ? [pole] : quadraticRoots(pole, low * high);
  }).flat();
}

/** z = (1 + s) / (1 - s) */
function bilinear([re, im]: Root): Root {
  const size = (1 - re) ** 2 + im ** 2;
  return [(1 - re ** 2 - im ** 2) / size, (2 * im) / size];
}

function digitalZeros(order: number, type: Band, [low, high]: readonly number[]): Root[] {
  const times = (root: Root): Root[] => Array(order).fill(root);
  if (type === 'bandstop') return times(bilinear([0, Math.sqrt(low * high)]));
  return [
    ...(type === 'highpass' ? [] : times([-1, 0])),
    ...(type === 'lowpass' ? [] : times([1, 0])),
  ];
}

/** As a logarithm, since that of a narrow filter of high order is below every float. */
function logGain(order: number, type: Band, [low, high]: readonly number[], poles: Root[]): number {
  const each = { lowpass: low, highpass: 1, bandpass: high - low, bandstop: 1 + low * high }[type];
  const logSize = ([re, im]: Root): number => Math.log(Math.hypot(1 - re, im)) * (im ? 2 : 1);
  return poles.reduce((sum, pole) => sum - logSize(pole), order * Math.log(each));
}

/** Removes the root of least cost, and another real one if it is real. Gives their polynomial. */
function takeQuadratic(roots: Root[], cost: (root: Root) => number): [first: Root, number[]] {
  const take = (among: Root[]): Root => {
    const best = among.reduce((a, b) => (cost(b) < cost(a) ? b : a));
    return roots.splice(roots.indexOf(best), 1)[0];
  };
  const first = take(roots);
  const [re, im] = first;
  const other = im ? re : take(roots.filter(isReal))[0];
  return [first, [1, 0 - re - other, re * other + im ** 2]];
}

/** As SciPy pairs them: the poles nearest the unit circle go last, with the zeros nearest to them. */
function toSections(zeros: Root[], poles: Root[]): number[][] {
  const sections: number[][] = [];
  if (poles.filter(isReal).length % 2) for (const roots of [zeros, poles]) roots.push([0, 0]);
  while (poles.length) {
    const [[re, im], a] = takeQuadratic(poles, (pole) => Math.abs(1 - Math.hypot(...pole)));
    const [, b] = takeQuadratic(zeros, (zero) => Math.hypot(zero[0] - re, zero[1] - im));
    sections.unshift([...b, ...a]);
  }
  return sections;
}

/** The first section takes the gain, unless a signal could underflow there. */
const LEAST_LOG_GAIN = -200;

/**
 * A Butterworth filter as float64 sections for `sosfilt`, each `[b0, b1, b2, 1, a1, a2]`. Its gain
 * is 1/√2 at each cutoff. A band has two cutoffs, and twice the order.
 * @example
 * tl.signal.butter(2, 0.2); // [[0.067455, 0.13491, 0.067455, 1, -1.14298, 0.412802]]
 * tl.signal.butter(4, [300, 3400], { type: 'bandpass', fs: 16000 }).shape; // [4, 6]
 */
export function butter(
  order: number,
  cutoff: number | readonly number[],
  options: ButterOptions = {},
): Tensor<'float64'> {
  checkWhole('order', order);
  if (order > HIGHEST_ORDER) invalid(`order must be at most ${HIGHEST_ORDER}, not ${order}`);
  const { type = 'lowpass', fs = 2 } = options;
  const warped = edgesOf(cutoff, type, fs, 2).map((edge) => Math.tan((Math.PI * edge) / 2));
  const tooNarrow = (): never =>
    invalid(`the band at ${cutoff} is too narrow for float64: resample the signal first`);
  if (warped[0] < Number.EPSILON) tooNarrow();
  const poles = analogPoles(order, warped);
  const gain = logGain(order, type, warped, poles);
  const sections = toSections(digitalZeros(order, type, warped), poles.map(bilinear));
  if (!sections.every(([, , , , a1, a2]) => a2 < 1 && Math.abs(a1) < 1 + a2)) tooNarrow();
  const scaled = gain < LEAST_LOG_GAIN ? sections : sections.slice(0, 1);
  for (const section of scaled) {
    for (let k = 0; k < 3; k++) section[k] *= Math.exp(gain / scaled.length);
  }
  return toTensor(sections, DTYPES.float64) as Tensor<'float64'>;
}
