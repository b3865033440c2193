// The dtype in which factors are multiplied.
import { DTYPES, type DTypeInfo, isInexact } from '../../../js/base/dtypes.js';
import { knownLength } from '../../../js/functions/axes.js';
import {
  asType,
  commonType,
  isTensor,
  tensorOf,
  typed,
  Use,
} from '../../../js/functions/elementwise/promotion.js';
import {
  isNarrow,
  productRange,
  rangeOf,
  typeForSum,
  typeHolding,
  wraps,
} from '../../../js/functions/elementwise/widening.js';
import { castTo } from '../../../js/tensor/convert.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

/** How many products go into a sum; Infinity where a trace does not know. */
type Terms = (factors: readonly Tensor[]) => number;
/** Casts the factors to `type`, or has an op do that, and multiplies them. */
type Multiply = (factors: readonly Tensor[], type: DTypeInfo) => Tensor;

/** Bools and narrow integers are widened, so that a sum of `terms` products fits. */
export function mixedProduct(
  values: readonly TensorLike[],
  terms: Terms,
  multiply: Multiply,
): Tensor<never> {
  const first = values[0] as Tensor;
  const isUniform = values.every((value) => isTensor(value) && value.type === first.type);
  const given = isUniform ? values : values.map(typed);
  const type = isUniform ? first.type : commonType(given, Use.Arithmetic);
  const factors = given.map((value) => (isTensor(value) ? value : asType(value, type)));
  if (type.width > 4 || isInexact(type) || type.kind === 'S' || values.some(wraps))
    return multiply(factors, type) as never;
  const own = given.map((value) => tensorOf(value).type);
  if (!own.every((it) => isNarrow(it) || it.kind === 'b')) return multiply(factors, type) as never;
  const range = own.map(rangeOf).reduce(productRange);
  const count = terms(factors);
  const result = count === 1 ? typeHolding(range) : typeForSum(range, count);
  // Products of float64 are much faster than those of int64, and as exact up to 2^53.
  const isExactAsFloat = Math.max(-range[0], range[1]) * count <= 2 ** 53;
  const working = result.width === 8 && isExactAsFloat ? DTYPES.float64 : result;
  return castTo(multiply(factors, working), result) as never;
}

/** The same, for a `multiply` that takes factors of one dtype. */
export const product = (
  values: readonly TensorLike[],
  terms: Terms,
  multiply: (factors: readonly Tensor[]) => Tensor,
): Tensor<never> =>
  mixedProduct(values, terms, (factors, type) => multiply(factors.map((it) => castTo(it, type))));

/** From this many elements on, widening a matrix costs far more than a product with a vector. */
const LEAST_TABLE = 2 ** 16;

/** Whether `table` is a large matrix that is better widened by the op, as that reads it. */
export const isTable = (table: Tensor): boolean =>
  table.rank === 2 &&
  (table.type === DTYPES.float32 || table.type === DTYPES.int8) &&
  (knownLength(table, 0) ?? 0) * (knownLength(table, 1) ?? 0) >= LEAST_TABLE;
