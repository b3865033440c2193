// Random tensors. A seed gives the same numbers on every call; they are neither
// TensorFlow's nor TF.js's.

import {
  type DefaultFloat,
  DTYPES,
  type DType,
  type DTypeInfo,
  holds,
  isInteger,
  optionalType,
} from '../../../js/base/dtypes.js';
import { invalid, show } from '../../../js/base/errors.js';
import { zeros } from '../../../js/functions/movement/creating.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Chosen, TensorLike } from '../../../js/tensor/types.js';
import { type Seed, seedsOf } from './seeds.js';

const typeOf = (dtype?: DType): DTypeInfo => optionalType(dtype) ?? current.defaultFloat;

/** For each width of float: the bits of its significand after the first, and its largest exponent. */
const FORMATS: Record<number, [number, number]> = { 2: [10, 15], 4: [23, 127], 8: [52, 1023] };

function largestOf({ width }: DTypeInfo): number {
  const [bits, exponent] = FORMATS[width];
  return (2 - 2 ** -bits) * 2 ** exponent;
}

/** The first value of a float dtype from `bound` towards `other`; with `inclusive`, maybe itself. */
function nearest(type: DTypeInfo, bound: number, other: number, inclusive: boolean): number {
  if (bound === other) return bound;
  if (bound < other) return -nearest(type, -bound, -other, inclusive);
  const [bits, mostExponent] = FORMATS[type.width];
  const size = Math.abs(bound);
  let exponent = Math.floor(Math.log2(size));
  // Just below a power of two, values lie twice as close.
  if (2 ** exponent > size || (2 ** exponent === bound && !inclusive)) exponent--;
  const spacing = 2 ** (Math.max(exponent, 1 - mostExponent) - bits);
  const steps = inclusive ? Math.floor(bound / spacing) : Math.ceil(bound / spacing) - 1;
  return Math.min(steps * spacing, largestOf(type));
}

/** Integers are drawn as float64, and rounded down before `offset` is added. */
function draw(
  op: string,
  shape: TensorLike,
  scale: number,
  offset: number,
  type: DTypeInfo,
  seed?: Seed,
  alpha?: number,
): Tensor<never> {
  const whole = isInteger(type);
  const drawn = whole ? DTYPES.float64 : type;
  let x: Tensor =
    alpha === undefined
      ? run(op, [shape], { dtype: drawn.name, ...seedsOf(seed) })
      : run(op, [shape, toTensor(alpha, drawn)], seedsOf(seed));
  if (scale !== 1) x = run('Mul', [x, scale]);
  if (whole) x = run(op === 'RandomUniform' ? 'Floor' : 'Round', [x]);
  return castTo(offset === 0 ? x : run('AddV2', [x, offset]), type) as Tensor<never>;
}

/**
 * Numbers spread evenly from `minval` up to, but not including, `maxval`.
 * @example
 * tl.randomUniform([2], 5, 6).floor(); // [5, 5]
 */
export function randomUniform<D extends DType | undefined = undefined>(
  shape: TensorLike,
  minval = 0,
  maxval = 1,
  dtype?: D,
  seed?: Seed,
): Tensor<Chosen<D, DefaultFloat>> {
  const type = typeOf(dtype);
  const fits = (bound: number): boolean => Number.isSafeInteger(bound) && holds(type, bound);
  const valid =
    Number.isFinite(minval) &&
    Number.isFinite(maxval) &&
    (!isInteger(type) || (fits(minval) && fits(maxval - 1) && minval < maxval));
  if (!valid) invalid(`cannot draw ${type.name} from [${show(minval)}, ${show(maxval)})`);
  if (isInteger(type)) return draw('RandomUniform', shape, maxval - minval, minval, type, seed);
  const unit = draw('RandomUniform', shape, 1, 0, type, seed);
  if (minval === 0 && maxval === 1) return unit;
  // In halves where the width of the range would overflow.
  const parts = Math.abs(maxval - minval) > largestOf(type) ? 2 : 1;
  let x: Tensor = run('AddV2', [
    run('Mul', [unit, maxval / parts - minval / parts]),
    minval / parts,
  ]);
  if (parts > 1) x = run('Mul', [x, parts]);
  // Rounding may have carried a number onto a bound, or past it.
  const [first, last] = [nearest(type, minval, maxval, true), nearest(type, maxval, minval, false)];
  if ((last - first) * (maxval - minval) < 0) return x as never;
  return run('ClipByValue', [x, Math.min(first, last), Math.max(first, last)]);
}

/**
 * Whole numbers from `minval` up to, but not including, `maxval`.
 * @example
 * tl.randomUniformInt([2], 3, 4); // [3, 3]
 */
export function randomUniformInt(
  shape: TensorLike,
  minval: number,
  maxval: number,
  seed?: Seed,
): Tensor<'int32'> {
  return randomUniform(shape, minval, maxval, 'int32', seed);
}

/**
 * Normally distributed numbers.
 * @example
 * tl.randomNormal([2], 10, 0); // [10, 10]
 */
export function randomNormal<D extends DType | undefined = undefined>(
  shape: TensorLike,
  mean = 0,
  stdDev = 1,
  dtype?: D,
  seed?: Seed,
): Tensor<Chosen<D, DefaultFloat>> {
  return draw('RandomStandardNormal', shape, stdDev, mean, typeOf(dtype), seed);
}

/**
 * Normally distributed numbers of mean 0 and standard deviation 1.
 * @example
 * tl.randomStandardNormal([10000], 'float32', 1).square().mean().round(); // 1
 */
export function randomStandardNormal<D extends DType | undefined = undefined>(
  shape: TensorLike,
  dtype?: D,
  seed?: Seed,
): Tensor<Chosen<D, DefaultFloat>> {
  return randomNormal(shape, 0, 1, dtype, seed);
}

/**
 * Normally distributed numbers, drawn again where they lie two standard deviations out or more.
 * @example
 * tl.truncatedNormal([1000]).abs().max().less(2); // true
 */
export function truncatedNormal<D extends DType | undefined = undefined>(
  shape: TensorLike,
  mean = 0,
  stdDev = 1,
  dtype?: D,
  seed?: Seed,
): Tensor<Chosen<D, DefaultFloat>> {
  return draw('TruncatedNormal', shape, stdDev, mean, typeOf(dtype), seed);
}

/**
 * Numbers from a gamma distribution of shape `alpha`. As in TF.js, `beta` is the scale, and not the
 * rate: the mean is `alpha * beta`.
 * @example
 * tl.randomGamma([10000], 3, 2, 'float32', 1).mean().round(); // 6
 */
export function randomGamma<D extends DType | undefined = undefined>(
  shape: TensorLike,
  alpha: number,
  beta = 1,
  dtype?: D,
  seed?: Seed,
): Tensor<Chosen<D, DefaultFloat>> {
  if (!(beta > 0 && beta < Infinity)) invalid(`beta must be positive and finite, not ${beta}`);
  return draw('RandomGamma', shape, beta, 0, typeOf(dtype), seed, alpha);
}

/**
 * A tensor of what `randFunction` gives, called once for each element.
 * @example
 * tl.rand([2], () => 7); // [7, 7]
 */
export function rand<D extends DType | undefined = undefined>(
  shape: readonly number[],
  randFunction: () => number | bigint | boolean,
  dtype?: D,
): Tensor<Chosen<D, DefaultFloat>> {
  // Making the tensor first refuses a bad or an enormous shape.
  const { size, type } = zeros(shape, typeOf(dtype).name);
  return toTensor(
    Array.from({ length: size }, () => randFunction()),
    type,
    shape,
  ) as never;
}
