// Recursive filters. Their coefficients and state are float64, whatever the signal's dtype.

import { DTYPES } from '../../../js/base/dtypes.js';
import { checkWhole, invalid } from '../../../js/base/errors.js';
import {
  allAxes,
  axisOf,
  describe,
  knownLength,
  lengthOf,
  shapeFrom,
} from '../../../js/functions/axes.js';
import { typed } from '../../../js/functions/elementwise/promotion.js';
import { type Centred, measurable } from '../../../js/functions/reductions/arguments.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { padEndOf } from './axis.js';
import { byParts, checkVector } from './samples.js';

export interface FilterOptions {
  /** The axis of time; the last unless given. */
  readonly axis?: number;
  /** Before its start the signal counts as zero or, with `'steady'`, as its first sample. */
  readonly initial?: 'zero' | 'steady';
}

export interface FilterStateOptions {
  /** The axis of time; the last unless given. */
  readonly axis?: number;
  /** The delays to start from, laid out as in SciPy; or what broadcasts to them, such as 0. */
  readonly zi: TensorLike;
}

export interface AnyFilterOptions {
  readonly axis?: number;
  readonly initial?: 'zero' | 'steady';
  readonly zi?: TensorLike;
}

type WithState<X> = { y: Centred<X>; zf: Tensor<'float64'> };

export interface FiltfiltOptions {
  /** The axis of time; the last unless given. */
  readonly axis?: number;
  /** How the ends are extended; `'odd'` unless given. */
  readonly padtype?: 'odd' | 'even' | 'constant';
  /** By how many samples, which must be fewer than the signal has. */
  readonly padlen?: number;
}

/** Plain numbers keep all their digits, and complex ones are refused by name. */
function coefficients(name: string, value: unknown): Tensor {
  const { kind } = (typed(value) as Partial<Tensor>).type ?? DTYPES.float64;
  if (kind === 'c') invalid(`${name} must be real numbers`);
  return toTensor(value, DTYPES.float64);
}

function polynomial(name: string, value: unknown): [Tensor, number] {
  const given = coefficients(name, value);
  const terms = given.rank ? given : run('Reshape', [given, [1]]);
  checkVector(name, terms);
  return [terms, knownLength(terms, 0) ?? invalid(`the length of ${name} must be known`)];
}

/** The one section of a transfer function, and the lengths of its two polynomials. */
function transferFunction(b: unknown, a: unknown) {
  const [[numerator, zeros], [denominator, poles]] = [polynomial('b', b), polynomial('a', a)];
  const terms = Math.max(zeros, poles);
  const section = (): Tensor => {
    const both = [padEndOf(numerator, terms - zeros), padEndOf(denominator, terms - poles), 0];
    return run('Reshape', [run('ConcatV2', both), [1, -1]]);
  };
  return { numerator, denominator, terms, hasNoPoles: poles === 1, section };
}

function sectionsOf(sos: unknown): Tensor {
  const given = coefficients('sos', sos);
  const sections = given.rank === 1 ? run('ExpandDims', [given, 0]) : given;
  if (sections.rank !== 2 || (knownLength(sections, 1) ?? 6) !== 6) {
    invalid(`sos must be rows of [b0, b1, b2, a0, a1, a2], not ${describe(given)}`);
  }
  return sections;
}

const cascade = (x: Tensor, axis: number, sections: Tensor, steady: boolean, reverse = false) =>
  runAll('RecursiveFilter', [x, axis, sections, []], { steady, reverse })[0];

function filterFromRest(sections: Tensor, x: unknown, options: FilterOptions): Tensor<never> {
  const { axis = -1, initial } = options;
  return byParts(measurable(x), (part) => cascade(part, axis, sections, initial === 'steady'));
}

function filterFrom(sections: Tensor, order: number, value: unknown, options: AnyFilterOptions) {
  if (options.initial) invalid('zi and initial cannot both be given');
  const x = measurable(value);
  const axis = axisOf(x, options.axis ?? -1);
  const shape = allAxes(x).map((it) => (it === axis ? order : lengthOf(x, it)));
  const zi = coefficients('zi', options.zi);
  const initial = run('BroadcastTo', [zi, shapeFrom([lengthOf(sections, 0), ...shape])]);
  const [y, zf] = runAll('RecursiveFilter', [x, axis, sections, initial]);
  return { y, zf };
}

/**
 * Filters by the ratio of two polynomials in 1/z. Above order 4 or so such polynomials lose their
 * roots to rounding: use `sosfilt`. Given `zi`, it also gives the final delays.
 * @example
 * tl.signal.lfilter([1], [1, -0.5], [4, 0, 0]); // [4, 2, 1]
 * tl.signal.lfilter([0.5, 0.5], 1, [4, 8], { initial: 'steady' }); // [4, 6]
 * tl.signal.lfilter([1], [1, -0.5], [4, 0], { zi: 0 }).zf; // [1]
 */
export function lfilter<X extends TensorLike>(
  b: TensorLike,
  a: TensorLike,
  x: X,
  options: FilterStateOptions,
): WithState<X>;
export function lfilter<X extends TensorLike>(
  b: TensorLike,
  a: TensorLike,
  x: X,
  options?: FilterOptions,
): Centred<X>;
export function lfilter<X extends TensorLike>(
  b: TensorLike,
  a: TensorLike,
  x: X,
  options?: AnyFilterOptions,
): Centred<X> | WithState<X>;
export function lfilter(
  b: TensorLike,
  a: TensorLike,
  x: TensorLike,
  options: AnyFilterOptions = {},
): unknown {
  const { numerator, denominator, terms, hasNoPoles, section } = transferFunction(b, a);
  if (options.zi !== undefined) {
    const { y, zf } = filterFrom(section(), terms - 1, x, options);
    return { y, zf: run('Squeeze', [zf], { squeeze_dims: [0] }) };
  }
  if (!hasNoPoles || options.initial === 'steady') return filterFromRest(section(), x, options);
  if (!denominator.traced && !denominator.item()) invalid('a cannot start with 0');
  const taps = run('RealDiv', [numerator, denominator]);
  return byParts(measurable(x), (part) =>
    run('Convolve', [part, options.axis ?? -1, castTo(taps, part.type)], { mode: 'causal' }),
  );
}

/**
 * Filters by a cascade of second-order sections, such as `butter` gives. Given `zi`, it also gives
 * the final delays.
 * @example
 * tl.signal.sosfilt(tl.signal.butter(1, 0.5), [2, 4, 8]); // [1, 3, 6]
 * tl.signal.sosfilt(tl.signal.butter(4, 0.1), [7, 7], { initial: 'steady' }); // [7, 7]
 */
export function sosfilt<X extends TensorLike>(
  sos: TensorLike,
  x: X,
  options: FilterStateOptions,
): WithState<X>;
export function sosfilt<X extends TensorLike>(
  sos: TensorLike,
  x: X,
  options?: FilterOptions,
): Centred<X>;
export function sosfilt<X extends TensorLike>(
  sos: TensorLike,
  x: X,
  options?: AnyFilterOptions,
): Centred<X> | WithState<X>;
export function sosfilt(sos: TensorLike, x: TensorLike, options: AnyFilterOptions = {}): unknown {
  const sections = sectionsOf(sos);
  return options.zi === undefined
    ? filterFromRest(sections, x, options)
    : filterFrom(sections, 2, x, options);
}

/** A count of samples, which is a scalar where a trace does not know it. */
type Count = number | Tensor;

const plus = (a: Count, b: Count): Count =>
  typeof a === 'number' && typeof b === 'number' ? a + b : run('AddV2', [a, b]);
const minus = (a: Count, b: Count): Count =>
  typeof a === 'number' && typeof b === 'number' ? a - b : run('Sub', [a, b]);

/** Three times the taps of the cascade, which has fewer where a section is of the first order. */
function usualPadding(sections: Tensor): Count {
  const present = run('Sum', [castTo(run('NotEqual', [sections, 0]), DTYPES.int32), 0]);
  const seconds = run('Max', [run('GatherV2', [present, [2, 5], 0]), 0]);
  const taps = plus(
    plus(lengthOf(sections, 0), 1),
    seconds.traced ? seconds : Number(seconds.item()),
  );
  return plus(taps, plus(taps, taps));
}

/** `count` more samples at each end. Under a trace, the gathers refuse a signal that is too short. */
function extend(x: Tensor, axis: number, count: Count, padtype: string): Tensor {
  const last = minus(lengthOf(x, axis), 1);
  const beside = (edge: Count, first: Count): Tensor => {
    const indices = run('Range', [first, minus(first, count), -1], { Tidx: 'int32' });
    const mirrored = run('GatherV2', [x, indices, axis]);
    if (padtype === 'even') return mirrored;
    const end = run('GatherV2', [x, shapeFrom([edge]), axis]);
    return padtype === 'odd'
      ? run('AddV2', [end, run('Sub', [end, mirrored])])
      : run('BroadcastTo', [end, run('Shape', [mirrored])]);
  };
  return run('ConcatV2', [beside(0, count), x, beside(last, minus(last, 1)), axis]);
}

function thereAndBack(
  sections: Tensor,
  value: unknown,
  count: Count,
  options: FiltfiltOptions,
): Tensor<never> {
  const signal = measurable(value);
  const axis = axisOf(signal, options.axis ?? -1);
  const length = knownLength(signal, axis);
  if (typeof count === 'number') {
    checkWhole('padlen', count, 0);
    if (length !== undefined && length <= count) {
      invalid(`x has ${length} samples, and must have more than padlen, which is ${count}`);
    }
  }
  const perAxis = (own: Count, others: number) =>
    shapeFrom(allAxes(signal).map((it) => (it === axis ? own : others)));
  return byParts(signal, (x) => {
    const forwards = cascade(
      extend(x, axis, count, options.padtype ?? 'odd'),
      axis,
      sections,
      true,
    );
    const back = cascade(forwards, axis, sections, true, true);
    return run('Slice', [back, perAxis(count, 0), perAxis(lengthOf(x, axis), -1)]);
  });
}

/**
 * `sosfilt` forwards and then backwards, which delays nothing and squares the gain.
 * @example
 * tl.signal.sosfiltfilt(tl.signal.butter(1, 0.5), [1, 1, 5, 1, 1], { padlen: 2 }); // [1, 2, 3, 2, 1]
 */
export function sosfiltfilt<X extends TensorLike>(
  sos: TensorLike,
  x: X,
  options: FiltfiltOptions = {},
): Centred<X> {
  const sections = sectionsOf(sos);
  return thereAndBack(sections, x, options.padlen ?? usualPadding(sections), options);
}

/**
 * The same with `lfilter`.
 * @example
 * tl.signal.filtfilt([0.5, 0.5], 1, [1, 1, 5, 1, 1], { padlen: 2 }); // [1, 2, 3, 2, 1]
 */
export function filtfilt<X extends TensorLike>(
  b: TensorLike,
  a: TensorLike,
  x: X,
  options: FiltfiltOptions = {},
): Centred<X> {
  const { terms, section } = transferFunction(b, a);
  return thereAndBack(section(), x, options.padlen ?? 3 * terms, options);
}
