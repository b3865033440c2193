import type { DefaultFloat, DType } from '../../../js/base/dtypes.js';
import { checkFunction, invalid } from '../../../js/base/errors.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import type { DTypeOf, Settled, TensorLike } from '../../../js/tensor/types.js';
import { type Dimension, entriesOf } from './facts.js';
import { Graph } from './graph.js';
import { record, traceInput, traceOutput } from './tracing.js';

/** An input of a trace. With no dtype it is the default float; with no shape, of any rank. */
export interface InputSpec {
  readonly dtype?: DType;
  readonly shape?: readonly Dimension[] | null;
}

export type TracedInputs<Inputs, F extends DefaultFloat = DefaultFloat> = {
  [Name in keyof Inputs]: Tensor<
    'dtype' extends keyof Inputs[Name] ? Settled<Inputs[Name]['dtype'], F> : F
  >;
};

export type TracedOutputs<Result, F extends DefaultFloat = DefaultFloat> =
  Result extends Tensor<infer D>
    ? { output: D }
    : { [Name in keyof Result]: DTypeOf<Result[Name], F> };

/**
 * Records what `fn` does as a graph. Its inputs and outputs become nodes of their names (a lone
 * tensor is `output`), and the tensors that it captures become constants.
 * @example
 * const graph = tl.trace(({ x }) => ({ y: x.sum(1) }), { x: { dtype: 'float32', shape: ['T', 2] } });
 * graph.run({ x: [[1, 2], [3, 4]] }).y; // [3, 7]
 */
export function trace<
  const Inputs extends Readonly<Record<string, InputSpec>>,
  Result extends Tensor | Readonly<Record<string, TensorLike>>,
>(
  fn: (inputs: TracedInputs<Inputs>) => Result,
  inputs: Inputs = {} as Inputs,
): Graph<keyof Inputs & string, TracedOutputs<Result>> {
  checkFunction('trace', fn);
  const address = record(() => {
    const traced = entriesOf('the inputs of a trace', inputs).map(([name, spec]) => [
      name,
      traceInput(spec, name),
    ]);
    const result = fn(Object.fromEntries(traced));
    const outputs: object = result instanceof Tensor ? { output: result } : result;
    const entries = entriesOf(
      'the result of a traced function',
      outputs as Record<string, unknown>,
    );
    if (!entries.length) invalid('a traced function must return a tensor');
    for (const [name, value] of entries) traceOutput(value, name);
  });
  return new Graph(current, address);
}
