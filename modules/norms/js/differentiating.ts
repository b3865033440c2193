import { apply } from '../../../js/functions/reductions/arguments.js';
import { current } from '../../../js/lifetimes/runtime.js';
import type { Tensor } from '../../../js/tensor/tensor.js';

/** Whether a tape is recording, or `x` is part of a graph, which may be differentiated later. */
export const mayNeedGradient = (x: Tensor): boolean => Boolean(x.traced || current.tracer?.tapes);

/** `value` itself, with the derivatives of `source`, which is the same quantity found another way. */
export function withGradientOf(value: Tensor, source: Tensor): Tensor<never> {
  const change = apply('Sub', apply('StopGradient', source), source);
  const zeros = apply('SelectV2', apply('Equal', change, 0), change, 0);
  return apply('Sub', apply('StopGradient', value), zeros);
}
