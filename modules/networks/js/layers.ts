// Normalizing across channels, recurrent cells, and the running means that training keeps.

import { invalid, mustBe } from '../../../js/base/errors.js';
import { describe } from '../../../js/functions/axes.js';
import { asType, promote, toFloat, Use } from '../../../js/functions/elementwise/promotion.js';
import type { FloatLike, Promoted } from '../../../js/functions/elementwise/result-types.js';
import { batched } from '../../../js/functions/ranks.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

/**
 * Divides each value by `(bias + alpha * s) ** beta`, where `s` sums the squares of the channels
 * within `depthRadius` of its own.
 * @example
 * tl.localResponseNormalization([[[3, 4]]], 1, 0); // [[[0.6, 0.8]]]
 */
export function localResponseNormalization<X extends TensorLike>(
  x: X,
  depthRadius = 5,
  bias = 1,
  alpha = 1,
  beta = 0.5,
): FloatLike<X> {
  const attrs = { depth_radius: depthRadius, bias, alpha, beta };
  return batched(toFloat(x), (images) => run('LRN', [images], attrs));
}

/**
 * One step of an LSTM, from `data` and the last `c` and `h` to the next `[c, h]`. The kernel's
 * columns are those of the input gate, the new input, the forget gate and the output gate. It works in
 * the dtype of `data`.
 * @example
 * tl.basicLSTMCell(0, tl.zeros([2, 4]), [0, 0, 0, 0], [[1]], [[4]], [[0]])[0]; // [[2]]
 */
export function basicLSTMCell<X extends TensorLike>(
  forgetBias: TensorLike,
  lstmKernel: TensorLike,
  lstmBias: TensorLike,
  data: X,
  c: TensorLike,
  h: TensorLike,
): [c: FloatLike<X>, h: FloatLike<X>] {
  const input = toFloat(data);
  const [forget, kernel, bias, cell, hidden] = [forgetBias, lstmKernel, lstmBias, c, h].map((it) =>
    asType(it, input.type),
  );
  const sums = run('AddV2', [run('MatMul', [run('ConcatV2', [input, hidden, 1]), kernel]), bias]);
  const [admitted, fresh, kept, shown] = runAll('Split', [1, sums], { num_split: 4 });
  const gate = (by: Tensor, x: Tensor): Tensor<never> => run('Mul', [run('Sigmoid', [by]), x]);
  const next = run('AddV2', [
    gate(admitted, run('Tanh', [fresh])),
    gate(run('AddV2', [kept, forget]), cell),
  ]);
  return [next, gate(shown, run('Tanh', [next]))];
}

/** From a layer's input and its last `c` and `h` to the next `[c, h]`. */
export type LSTMCell = (data: Tensor, c: Tensor, h: Tensor) => readonly [Tensor, Tensor];

/**
 * One step of a stack of cells, each of which reads the `h` of the one before. It gives the next
 * `c` of each, and the next `h` of each.
 * @example
 * tl.multiRNNCell([(x, c, h) => [c.add(x), h]], [[1]], [[[2]]], [[[0]]])[0][0]; // [[3]]
 */
export function multiRNNCell(
  lstmCells: readonly LSTMCell[],
  data: TensorLike,
  c: readonly TensorLike[],
  h: readonly TensorLike[],
): [c: Tensor[], h: Tensor[]] {
  if (c.length !== lstmCells.length || h.length !== lstmCells.length) {
    invalid(`${lstmCells.length} cells need as many states, not ${c.length} and ${h.length}`);
  }
  const next: [Tensor[], Tensor[]] = [[], []];
  let input = toTensor(data);
  for (const [i, cell] of lstmCells.entries()) {
    if (typeof cell !== 'function') mustBe('a cell', 'a function', cell);
    const state = cell(input, toTensor(c[i]), toTensor(h[i]));
    if (!Array.isArray(state) || state.length !== 2) mustBe("a cell's result", '[c, h]', state);
    next[0].push(toTensor(state[0]));
    input = toTensor(state[1]);
    next[1].push(input);
  }
  return next;
}

/**
 * Moves `v` towards `x` by `1 - decay` of the way. With `zeroDebias` that is divided by
 * `1 - decay ** step`, so that a first `v` of zeros leaves no trace; steps count from 1.
 * @example
 * tl.movingAverage([0], [8], 0.75, 1); // [8]
 * tl.movingAverage([0], [8], 0.75, null, false); // [2]
 */
export function movingAverage<V extends TensorLike, X extends TensorLike>(
  v: V,
  x: X,
  decay: TensorLike,
  step?: TensorLike | null,
  zeroDebias = true,
): FloatLike<Promoted<V, X>> {
  if (zeroDebias && step == null) invalid('zeroDebias needs a step');
  const [mean, value] = promote([v, x], Use.Arithmetic).map((it) => toFloat(it));
  if (
    mean.rank !== value.rank ||
    (!mean.traced && !value.traced && `${mean.shape}` !== `${value.shape}`)
  ) {
    invalid(`${describe(mean)} and ${describe(value)} must have one shape`);
  }
  const kept = asType(decay, mean.type);
  let share: Tensor = run('Sub', [1, kept]);
  if (zeroDebias) {
    share = run('RealDiv', [share, run('Sub', [1, run('Pow', [kept, asType(step, mean.type)])])]);
  }
  return run('AddV2', [mean, run('Mul', [run('Sub', [value, mean]), share])]);
}
