import { DTYPES } from '../../../js/base/dtypes.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import { factOf } from '../../graphs/js/facts.js';
import { divide, dtypesOf, shapeOf, UNEQUAL_LENGTHS } from '../../graphs/js/scan.js';
import { defineFunction } from '../../graphs/js/tracing.js';

/** What a Scan does, as TensorFlow itself would write it: a While that fills tensor lists. */
export function scanLoop(
  name: string,
  xs: Tensor[],
  initial: Tensor[],
  captured: Tensor[],
): Tensor[] {
  const length = run('Gather', [shapeOf(xs[0]), 0]);
  for (const x of xs.slice(1)) {
    const other = run('Gather', [shapeOf(x), 0]);
    runAll('Assert', [run('Equal', [length, other]), UNEQUAL_LENGTHS, length, other]);
  }
  const onLists = (op: string, inputsOf: (i: number) => Tensor[]): Tensor[] =>
    initial.map(({ dtype }, i) => run(op, inputsOf(i), { element_dtype: dtype }));
  const empty = onLists('TensorListReserve', (i) => [shapeOf(initial[i]), length]);
  const variables = [toTensor(0, DTYPES.int32), length, ...empty, ...initial, ...xs, ...captured];
  const facts = variables.map(factOf);
  defineFunction(`${name}_cond`, facts, ([t, end]) => [run('Less', [t, end])]);
  defineFunction(`${name}_body`, facts, ([t, end, ...others]) => {
    const [lists, states, sources, rest] = divide(
      others,
      initial.length,
      initial.length,
      xs.length,
    );
    const items = sources.map((x) => run('Gather', [x, t]));
    const attrs = { f: `${name}_step`, Tout: dtypesOf(states) };
    const next = runAll('StatefulPartitionedCall', [...states, ...items, ...rest], attrs);
    const filled = onLists('TensorListSetItem', (i) => [lists[i], t, next[i]]);
    return [run('AddV2', [t, 1]), end, ...filled, ...next, ...sources, ...rest];
  });
  const [, , ...lists] = runAll('While', variables, { cond: `${name}_cond`, body: `${name}_body` });
  return onLists('TensorListStack', (i) => [lists[i], shapeOf(initial[i])]).map((stacked, i) =>
    run('Reshape', [stacked, run('ConcatV2', [run('Pack', [length]), shapeOf(initial[i]), 0])]),
  );
}
