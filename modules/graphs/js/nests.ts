// Tensors in arrays and objects, as `scan` takes and gives them.
import type { DefaultFloat } from '../../../js/base/dtypes.js';
import { invalid, show } from '../../../js/base/errors.js';
import { isStrided } from '../../../js/tensor/convert.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import type { DTypeOf, TensorLike } from '../../../js/tensor/types.js';
import { isRecord } from './facts.js';
import { checkDepth } from './structure.js';

/** A nest of the same form, with a tensor for each value. */
export type TensorsOf<Nest, F extends DefaultFloat = DefaultFloat> = Nest extends TensorLike
  ? Tensor<DTypeOf<Nest, F>>
  : { -readonly [Key in keyof Nest]: TensorsOf<Nest[Key], F> };

/** An array with no tensor or object in it is one value, as it is everywhere else. */
function isNest(value: unknown, depth = 0): value is Record<string, unknown> {
  checkDepth(depth);
  if (!Array.isArray(value)) return isRecord(value) && !isStrided(value);
  return value.some((item) => item instanceof Tensor || isNest(item, depth + 1));
}

/** The values of `nest`, which must have the form of `form`, in the order of the form's keys. */
export function valuesOf(nest: unknown, form: unknown = nest, depth = 0): unknown[] {
  if (!isNest(form, depth)) {
    return isNest(nest) ? invalid(`a step gave ${show(nest)} in place of one tensor`) : [nest];
  }
  const keys = Object.keys(form);
  const given = Array.isArray(nest) || isRecord(nest) ? Object.keys(nest as object) : [];
  if (given.length !== keys.length || !keys.every((key) => given.includes(key))) {
    invalid(
      `a step must give a state with the keys ${keys}, not ${given.length ? given : show(nest)}`,
    );
  }
  return keys.flatMap((key) => valuesOf((nest as typeof form)[key], form[key], depth + 1));
}

/** What puts tensors, in that order, into a nest of that form. */
export function builderOf(form: unknown): (tensors: readonly Tensor[]) => unknown {
  let count = 0;
  function builderAt(part: unknown): (tensors: readonly Tensor[]) => unknown {
    if (!isNest(part)) {
      const index = count++;
      return (tensors) => tensors[index];
    }
    const members = Object.keys(part).map((key) => [key, builderAt(part[key])] as const);
    if (Array.isArray(part)) return (tensors) => members.map(([, build]) => build(tensors));
    return (tensors) => Object.fromEntries(members.map(([key, build]) => [key, build(tensors)]));
  }
  return builderAt(form);
}
