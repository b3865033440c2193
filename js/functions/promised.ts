// For the functions that TF.js has only as promises.
import { current } from '../lifetimes/runtime.js';
import type { Tensor } from '../tensor/tensor.js';

export type Promised<F extends (...args: never[]) => unknown> = (
  ...args: Parameters<F>
) => Promise<ReturnType<F>>;

/** The result outlives the call's scope, which cannot see inside a promise. */
export function promised<A extends unknown[], R extends Tensor | Tensor[] | Record<string, Tensor>>(
  compute: (...args: A) => R,
): (...args: A) => Promise<R> {
  return async (...args) => {
    const result = compute(...args);
    for (const tensor of 'dtype' in result ? [result] : Object.values(result)) {
      current.keep(tensor as Tensor);
    }
    return result;
  };
}
