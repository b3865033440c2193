// Elementwise functions of NumPy's that TF.js lacks.
import { DTYPES, isInexact } from '../../../js/base/dtypes.js';
import { onFloats } from '../../../js/functions/elementwise/apply.js';
import { abs } from '../../../js/functions/elementwise/arithmetic.js';
import { complex, imag, real } from '../../../js/functions/elementwise/conversion.js';
import { promote, tensorOf, toFloat, Use } from '../../../js/functions/elementwise/promotion.js';
import type { FloatLike, Quotient } from '../../../js/functions/elementwise/result-types.js';
import { apply, reduce } from '../../../js/functions/reductions/arguments.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';

const floatPair = (a: TensorLike, b: TensorLike): Tensor[] =>
  promote([a, b], Use.Arithmetic).map((it) => toFloat(it, DTYPES.float64));

function logarithm(op: string, value: TensorLike, base: number): never {
  const x = toFloat(value);
  return (
    x.type.kind === 'c' ? apply('RealDiv', apply('Log', x), Math.log(base)) : apply(op, x)
  ) as never;
}

/**
 * The logarithm to base 2.
 * @example
 * tl.log2([1, 8]); // [0, 3]
 */
export const log2 = <X extends TensorLike>(x: X): FloatLike<X> => logarithm('Log2', x, 2);

/**
 * The logarithm to base 10.
 * @example
 * tl.log10([0.01, 1000]); // [-2, 3]
 */
export const log10 = <X extends TensorLike>(x: X): FloatLike<X> => logarithm('Log10', x, 10);

/**
 * log |Γ(x)|, which for a whole number is the logarithm of (x − 1)!.
 * @example
 * tl.lgamma([1, 4]).exp(); // [1, 6]
 */
export const lgamma = <X extends TensorLike>(x: X): FloatLike<X> => onFloats('Lgamma', x);

/**
 * √(a² + b²), without overflow.
 * @example
 * tl.hypot([3, 5], [4, 12]); // [5, 13]
 */
export function hypot<A extends TensorLike, B extends TensorLike>(a: A, b: B): Quotient<A, B> {
  return apply('Hypot', ...floatPair(a, b));
}

/**
 * log(exp(a) + exp(b)), without overflow.
 * @example
 * tl.logAddExp(1000, 1000); // 1000.693
 */
export function logAddExp<A extends TensorLike, B extends TensorLike>(a: A, b: B): Quotient<A, B> {
  return apply('LogAddExp', ...floatPair(a, b));
}

export interface NanToNumOptions {
  /** 0 unless set. */
  readonly nan?: number;
  /** The dtype's largest and smallest values unless set. */
  readonly posInf?: number;
  readonly negInf?: number;
}

const LARGEST_BY_WIDTH: Record<number, number> = {
  2: 65504,
  4: (2 - 2 ** -23) * 2 ** 127,
  8: Number.MAX_VALUE,
};

/**
 * Replaces NaN and the infinities by numbers.
 * @example
 * tl.nanToNum([1, NaN, Infinity], { posInf: 9 }); // [1, 0, 9]
 */
export function nanToNum<X extends TensorLike>(x: X, options: NanToNumOptions = {}): Like<X> {
  const input = tensorOf(x);
  if (!isInexact(input.type)) return input as Like<X>;
  if (input.type.kind === 'c') {
    return complex(nanToNum(real(input), options), nanToNum(imag(input), options)) as never;
  }
  const largest = LARGEST_BY_WIDTH[input.type.width];
  const { nan = 0, posInf = largest, negInf = -largest } = options;
  const above = apply('SelectV2', apply('Equal', input, Infinity), posInf, input);
  const below = apply('SelectV2', apply('Equal', input, -Infinity), negInf, above);
  return apply('SelectV2', apply('IsNan', input), nan, below);
}

export interface ClosenessOptions {
  /** 1e-5 unless set. */
  readonly rtol?: number;
  /** 1e-8 unless set. */
  readonly atol?: number;
  /** Whether NaN is close to NaN. */
  readonly equalNan?: boolean;
}

/**
 * Whether |a − b| ≤ atol + rtol · |b|. An infinity is close only to itself.
 * @example
 * tl.isClose([0.1 + 0.2, 1], [0.3, 1.1]); // [true, false]
 */
export function isClose(
  a: TensorLike,
  b: TensorLike,
  options: ClosenessOptions = {},
): Tensor<'bool'> {
  const { rtol = 1e-5, atol = 1e-8, equalNan } = options;
  const [x, y] = floatPair(a, b);
  const size = abs(y);
  const isNear = apply(
    'LessEqual',
    abs(apply('Sub', x, y)),
    apply('AddV2', apply('Mul', size, rtol), atol),
  );
  const close = apply(
    'LogicalOr',
    apply('LogicalAnd', isNear, apply('IsFinite', size)),
    apply('Equal', x, y),
  );
  if (!equalNan) return close;
  return apply(
    'LogicalOr',
    close,
    apply('LogicalAnd', apply('NotEqual', x, x), apply('NotEqual', y, y)),
  );
}

/**
 * Whether `isClose` holds everywhere, as a bool scalar: test its `item()`.
 * @example
 * tl.allClose([1, 2], [1, 2 + 1e-9]).item(); // true
 */
export const allClose = (
  a: TensorLike,
  b: TensorLike,
  options?: ClosenessOptions,
): Tensor<'bool'> => reduce('All', isClose(a, b, options));
