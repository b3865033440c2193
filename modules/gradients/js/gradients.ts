import type { DefaultFloat } from '../../../js/base/dtypes.js';
import { checkArray } from '../../../js/base/errors.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';
import { checkResult, withTape } from './tape.js';

/** What a parameter with no annotation is taken to be. */
export type Real = Tensor<'float32' | 'float64'>;

export type EachLike<Xs, F extends DefaultFloat = DefaultFloat> = {
  -readonly [K in keyof Xs]: Like<Xs[K], F>;
};

export type Grad<F extends DefaultFloat = DefaultFloat> = <X extends TensorLike>(
  x: X,
  dy?: TensorLike,
) => Like<X, F>;

export type Grads<F extends DefaultFloat = DefaultFloat> = <const Xs extends readonly TensorLike[]>(
  xs: Xs,
  dy?: TensorLike,
) => EachLike<Xs, F>;

export type ValueAndGrad<Y, F extends DefaultFloat = DefaultFloat> = <X extends TensorLike>(
  x: X,
  dy?: TensorLike,
) => { value: Y; grad: Like<X, F> };

export type ValueAndGrads<Y, F extends DefaultFloat = DefaultFloat> = <
  const Xs extends readonly TensorLike[],
>(
  xs: Xs,
  dy?: TensorLike,
) => { value: Y; grads: EachLike<Xs, F> };

/** A function that differentiates `f`, and gives what `pick` makes of its value and its gradients. */
function differentiate(
  f: CallableFunction,
  pick: (value: Tensor, gradients: Tensor[]) => unknown,
): (xs: readonly unknown[], dy?: unknown) => unknown {
  const rt = current;
  const body = (xs: readonly unknown[], dy?: unknown): unknown => {
    checkArray('the arguments to differentiate by', xs);
    return withTape((tape) => {
      const watched = Array.from(xs, (x) => tape.watch(x));
      // The function gets handles of its own, which it may dispose.
      const value = checkResult(f(...watched.map((x) => x.clone())));
      return pick(value, tape.gradients(value, watched, dy));
    });
  };
  return (xs, dy) => rt.enter(body, xs, dy);
}

/**
 * The gradient of `f`, as a function of `x`. Where `f` gives more than one value, it is that of their
 * sum, weighted by a second argument if there is one.
 * @example
 * tl.grad((x) => x.square())([1, 2]); // [2, 4]
 * tl.grad(tl.grad((x) => x.pow(3)))(2); // 12
 */
export function grad<X extends Tensor = Real>(f: (x: X) => Tensor): Grad {
  const find = differentiate(f, (_, [gradient]) => gradient);
  return ((x: unknown, dy?: unknown) => find([x], dy)) as Grad;
}

/**
 * The gradients of `f`, as a function of the list of its arguments.
 * @example
 * tl.grads((a, b) => a.mul(b))([2, 3]); // [3, 2]
 */
export function grads<Xs extends Tensor[] = Real[]>(f: (...xs: Xs) => Tensor): Grads {
  return differentiate(f, (_, gradients) => gradients) as Grads;
}

/**
 * As `grad`, with the value too.
 * @example
 * tl.valueAndGrad((x) => x.square())(3); // {"value": 9, "grad": 6}
 */
export function valueAndGrad<Y extends Tensor, X extends Tensor = Real>(
  f: (x: X) => Y,
): ValueAndGrad<Y> {
  const find = differentiate(f, (value, [gradient]) => ({ value, grad: gradient }));
  return ((x: unknown, dy?: unknown) => find([x], dy)) as ValueAndGrad<Y>;
}

/**
 * As `grads`, with the value too.
 * @example
 * tl.valueAndGrads((a, b) => a.mul(b))([2, 3]); // {"value": 6, "grads": [3, 2]}
 */
export function valueAndGrads<Y extends Tensor, Xs extends Tensor[] = Real[]>(
  f: (...xs: Xs) => Y,
): ValueAndGrads<Y> {
  return differentiate(f, (value, gradients) => ({ value, grads: gradients })) as ValueAndGrads<Y>;
}

/**
 * The same values, which gradients take to be constants.
 * @example
 * tl.stopGradient([1, 2]); // [1, 2]
 * tl.grad((x) => x.mul(x.stopGradient()))(3); // 3
 */
export const stopGradient = <X extends TensorLike>(x: X): Like<X> =>
  run('StopGradient', [toTensor(x)]) as Like<X>;
