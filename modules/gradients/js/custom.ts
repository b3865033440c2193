import { checkArray, checkFunction, mustBe } from '../../../js/base/errors.js';
import type { Resource } from '../../../js/lifetimes/resource.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { runAll } from '../../../js/tensor/dispatch.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { recordings } from './tape.js';

/** Keeps tensors for `gradFunc`. */
export type Save = (tensors: Tensor[]) => void;

export interface CustomResult<Y> {
  value: Y;
  /** Gives the gradient of each input, from that of the value. */
  gradFunc(dy: Tensor, saved: Tensor[]): Tensor | Tensor[];
}

export type WithCustomGrad<Y> = (...inputs: TensorLike[]) => Y;

/** The name by which a graph shows that it once had one; see tape.h. */
const CUSTOM_GRADIENT = 'custom_gradient';

function call(f: CallableFunction, given: unknown[]): Tensor {
  const rt = current;
  const { scope } = rt;
  const inputs = given.map((x) => toTensor(x).clone());
  let saved: Tensor[] = [];
  const save: Save = (tensors) => {
    checkArray('what is saved', tensors);
    saved = tensors.map((it) => toTensor(it).clone());
    // It may be called inside a tidy.
    for (const tensor of saved) tensor.moveTo(scope);
  };
  const recording = recordings.get(rt);
  const starts = recording?.tapes.map((tape) => tape.position) ?? [];
  const { value, gradFunc } = f(...inputs.map((x) => x.clone()), save) ?? {};
  if (!(value instanceof Tensor)) mustBe("the 'value' that the function gives", 'a tensor', value);
  checkFunction('gradFunc', gradFunc);
  if (!recording && !value.traced) return value;
  const name = value.traced ? CUSTOM_GRADIENT : undefined;
  const [output] = runAll('IdentityN', [value, ...inputs], undefined, name);
  if (!recording) return output;
  const derive = (dy: Tensor): unknown => gradFunc(dy, saved);
  const incompleteFor = recording.tapes.filter((tape, i) => tape.hidesTensor(output, starts[i]));
  const number = recording.customs.push({ inputs, output, incompleteFor, derive });
  rt.exports.markCustomGradient(output.slot, number);
  // Whatever gradFunc has in its closure must last until it is called.
  while (scope.after !== scope) (scope.after as Resource).moveTo(recording.scope);
  return output;
}

/**
 * A function with a gradient of your own. `f` takes the inputs and then `save`, and gives the value
 * and `gradFunc`.
 * @example
 * const round = tl.customGrad((x) => ({ value: x.round(), gradFunc: (dy) => dy }));
 * tl.grad((x) => round(x).mul(2))(1.3); // 2
 */
export function customGrad<Y extends Tensor>(
  f: (x: Tensor, save: Save) => CustomResult<Y>,
): WithCustomGrad<Y>;
export function customGrad<Y extends Tensor>(
  f: (...inputsAndSave: never[]) => CustomResult<Y>,
): WithCustomGrad<Y>;
export function customGrad(f: (...inputsAndSave: never[]) => unknown): unknown {
  const rt = current;
  return (...inputs: unknown[]) => rt.enter(call, f, inputs);
}
