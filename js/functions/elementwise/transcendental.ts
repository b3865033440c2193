// Transcendental functions. Integers and bools become the default float.
import type { TensorLike } from '../../tensor/types.js';
import { inexact, onFloats } from './apply.js';
import type { FloatLike, Quotient } from './result-types.js';

/**
 * e to the power x.
 * @example
 * tl.exp([0, 1]); // [1, 2.718]
 */
export function exp<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Exp', x);
}

/**
 * exp(x) - 1, accurate near 0.
 * @example
 * tl.expm1([0, 1]); // [0, 1.718]
 */
export function expm1<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Expm1', x);
}

/**
 * The natural logarithm.
 * @example
 * tl.log([1, 2]); // [0, 0.6931]
 */
export function log<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Log', x);
}

/**
 * log(1 + x), accurate near 0.
 * @example
 * tl.log1p([0, 1]); // [0, 0.6931]
 */
export function log1p<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Log1p', x);
}

/**
 * The sine of radians, accurate however many.
 * @example
 * tl.sin([0, 1]); // [0, 0.8415]
 */
export function sin<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Sin', x);
}

/**
 * The cosine of radians.
 * @example
 * tl.cos([0, 1]); // [1, 0.5403]
 */
export function cos<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Cos', x);
}

/**
 * The tangent of radians.
 * @example
 * tl.tan([0, 1]); // [0, 1.557]
 */
export function tan<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Tan', x);
}

/**
 * The inverse sine.
 * @example
 * tl.asin([0, 1]); // [0, 1.571]
 */
export function asin<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Asin', x);
}

/**
 * The inverse cosine.
 * @example
 * tl.acos([0, 1]); // [1.571, 0]
 */
export function acos<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Acos', x);
}

/**
 * The inverse tangent.
 * @example
 * tl.atan([0, 1]); // [0, 0.7854]
 */
export function atan<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Atan', x);
}

/**
 * The hyperbolic sine.
 * @example
 * tl.sinh([0, 1]); // [0, 1.175]
 */
export function sinh<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Sinh', x);
}

/**
 * The hyperbolic cosine.
 * @example
 * tl.cosh([0, 1]); // [1, 1.543]
 */
export function cosh<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Cosh', x);
}

/**
 * The hyperbolic tangent.
 * @example
 * tl.tanh([0, 1]); // [0, 0.7616]
 */
export function tanh<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Tanh', x);
}

/**
 * The inverse hyperbolic sine.
 * @example
 * tl.asinh([0, 1]); // [0, 0.8814]
 */
export function asinh<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Asinh', x);
}

/**
 * The inverse hyperbolic cosine.
 * @example
 * tl.acosh([1, 2]); // [0, 1.317]
 */
export function acosh<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Acosh', x);
}

/**
 * The inverse hyperbolic tangent.
 * @example
 * tl.atanh([0, 0.5]); // [0, 0.5493]
 */
export function atanh<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Atanh', x);
}

/**
 * Gauss's error function.
 * @example
 * tl.erf([0, 1]); // [0, 0.8427]
 */
export function erf<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Erf', x);
}

/**
 * 1 - erf(x), accurate for large x.
 * @example
 * tl.erfc([0, 1]); // [1, 0.1573]
 */
export function erfc<X extends TensorLike>(x: X): FloatLike<X> {
  return onFloats('Erfc', x);
}

/**
 * The angle of the point whose y is a and whose x is b, from -pi to pi. Integers give float64.
 * @example
 * tl.atan2([1, 1], [1, -1]); // [0.7854, 2.356]
 */
export function atan2<A extends TensorLike, B extends TensorLike>(a: A, b: B): Quotient<A, B> {
  return inexact('Atan2', a, b);
}
