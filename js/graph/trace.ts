import type { TensorLike } from '../core/convert.js';
import type { DType } from '../core/dtypes.js';
import { checkFunction, invalid } from '../core/errors.js';
import { current } from '../core/runtime.js';
import { Tensor } from '../core/tensor.js';
import { type Dimension, entriesOf } from './facts.js';
import { Graph } from './graph.js';
import { record, traceInput, traceOutput } from './tracing.js';

/** An input of a trace. With no dtype it is the default float; with no shape, of any rank. */
export interface InputSpec {
  readonly dtype?: DType;
  readonly shape?: readonly Dimension[] | null;
}

/**
 * Records what `fn` does as a graph. Its inputs and outputs become nodes of their names (a lone
 * tensor is `output`), and the tensors that it captures become constants.
 * @example
 * const graph = tl.trace(({ x }) => ({ y: x.sum(1) }), { x: { dtype: 'float32', shape: ['T', 2] } });
 * graph.run({ x: [[1, 2], [3, 4]] }).y; // [3, 7]
 */
export function trace<const Inputs extends Readonly<Record<string, InputSpec>>>(
  fn: (
    inputs: {
      [K in keyof Inputs]: Tensor<Inputs[K]['dtype'] extends DType ? Inputs[K]['dtype'] : DType>;
    },
  ) => Tensor | Readonly<Record<string, TensorLike>>,
  inputs: Inputs = {} as Inputs,
): Graph {
  checkFunction('trace', fn);
  const address = record(() => {
    const traced = entriesOf('the inputs of a trace', inputs).map(([name, spec]) => [
      name,
      traceInput(spec, name),
    ]);
    const result = fn(Object.fromEntries(traced));
    const outputs = result instanceof Tensor ? { output: result } : result;
    const entries = entriesOf('the result of a traced function', outputs);
    if (!entries.length) invalid('a traced function must return a tensor');
    for (const [name, value] of entries) traceOutput(value, name);
  });
  return new Graph(current, address);
}
