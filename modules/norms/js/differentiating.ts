import { current } from '../../../js/lifetimes/runtime.js';
import type { Tensor } from '../../../js/tensor/tensor.js';

/** Whether a tape is recording, or `x` is part of a graph, which may be differentiated later. */
export const mayNeedGradient = (x: Tensor): boolean => Boolean(x.traced || current.tracer?.tapes);
