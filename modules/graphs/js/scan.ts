import { shapeText } from '../../../js/base/dimensions.js';
import { DTYPES } from '../../../js/base/dtypes.js';
import { checkFunction, invalid } from '../../../js/base/errors.js';
import { allAxes, axisOf } from '../../../js/functions/axes.js';
import { buffer } from '../../../js/functions/core.js';
import { asType, commonType, Use } from '../../../js/functions/elementwise/promotion.js';
import { zeros } from '../../../js/functions/movement/creating.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { castTo, isWeak, toTensor } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { factOf } from './facts.js';
import { defineFunction, tracesOf } from './tracing.js';

type State = Pick<Tensor, 'type' | 'dtype' | 'staticShape'>;
type Step = (state: Tensor, item: Tensor) => Tensor;

const shapeOf = (x: Tensor): Tensor => run('Shape', [x]);

function moveAxis(x: Tensor, from: number, to: number): Tensor {
  if (from === to) return x;
  const order = allAxes(x);
  order.splice(to, 0, ...order.splice(from, 1));
  return run('Transpose', [x, order]);
}

const describe = (state: State): string => `${state.dtype} ${shapeText(state.staticShape)}`;

function refuseState(from: State, to: State): never {
  invalid(`the state went from ${describe(from)} to ${describe(to)}`);
}

const isLike = (a: State, b: State): boolean => describe(a) === describe(b);

function scanNow(step: Step, x: Tensor, initial: Tensor): Tensor {
  const [length, ...frame] = x.shape;
  const advance = (state: Tensor, t: number): Tensor =>
    step(state, length ? run('Gather', [x, t]) : zeros(frame, x.dtype));
  // Even with no items, a step tells the dtype and the shape of the states.
  const first = current.enter(advance, initial, 0);
  const states = buffer([length, ...first.shape], first.dtype);
  // With no values in the items or the states, every further step would be the same.
  const steps = x.size || first.size ? length : Math.min(length, 2);
  for (let t = 0, state = first; t < steps; t++) {
    const next = t ? current.enter(advance, state, t) : first;
    if (!isLike(next, first)) refuseState(first, next);
    states.assign([t], next);
    // The step may have kept it.
    if (t > 1 && state.scope === states.scope) state.dispose();
    state = next;
  }
  return states.freeze();
}

function call(name: string, inputs: Tensor[], like: Tensor): Tensor {
  return run('StatefulPartitionedCall', inputs, { f: name, Tout: [like.dtype] });
}

/** A While that fills a tensor list, which is how TensorFlow itself would write it. */
function defineLoop(name: string, [x, initial, ...captured]: Tensor[]): Tensor[] {
  const length = run('Gather', [shapeOf(x), 0]);
  const element = { element_dtype: initial.dtype };
  const list = run('TensorListReserve', [shapeOf(initial), length], element);
  const variables = [toTensor(0, DTYPES.int32), length, list, initial, x, ...captured];
  const facts = variables.map(factOf);
  defineFunction(`${name}_cond`, facts, ([t, end]) => [run('Less', [t, end])]);
  defineFunction(`${name}_body`, facts, ([t, end, states, state, items, ...rest]) => {
    const next = call(`${name}_step`, [state, run('Gather', [items, t]), ...rest], state);
    const filled = run('TensorListSetItem', [states, t, next], element);
    return [run('AddV2', [t, 1]), end, filled, next, items, ...rest];
  });
  const [, , states] = runAll('While', variables, { cond: `${name}_cond`, body: `${name}_body` });
  const stacked = run('TensorListStack', [states, shapeOf(initial)], element);
  const shape = run('ConcatV2', [run('Pack', [length]), shapeOf(initial), 0]);
  return [run('Reshape', [stacked, shape])];
}

/** src/stream/scan.c knows a scan by these names, and by the order of its arguments. */
function scanTraced(step: Step, x: Tensor, initial: Tensor, widened = false): Tensor {
  const name = `tensorlet_scan${tracesOf(current).functions++}`;
  const frame = { dtype: x.dtype, shape: x.staticShape.slice(1) };
  let next!: State;
  const captured = defineFunction(`${name}_step`, [factOf(initial), frame], ([state, item]) => {
    const result = step(state, item);
    next = { type: result.type, dtype: result.dtype, staticShape: result.staticShape };
    return [result];
  });
  if (!isLike(next, initial)) {
    if (widened) refuseState(initial, next);
    // A state that starts as a plain 0 takes its dtype and its shape from the first step.
    const dims = next.staticShape.map((dim) =>
      typeof dim === 'number' ? dim : run('Gather', [shapeOf(x), x.staticShape.indexOf(dim, 1)]),
    );
    const start = castTo(initial, next.type);
    const shape = dims.length ? run('Pack', dims, { T: 'int32' }) : [];
    return scanTraced(step, x, run('BroadcastTo', [start, shape]), true);
  }
  const inputs = [x, initial, ...captured];
  defineFunction(name, inputs.map(factOf), (parameters) => defineLoop(name, parameters));
  return call(name, inputs, initial);
}

/**
 * Walks along an axis with `state = fn(state, x[t])`, and stacks every state along that axis.
 * @example
 * tl.scan((peak, x) => tl.maximum(peak.mul(0.5), x), [4, 1, 0, 3], 0); // [4, 2, 1, 3]
 */
export function scan(
  fn: (state: Tensor, item: Tensor) => TensorLike,
  x: TensorLike,
  initial: TensorLike,
  axis = 0,
): Tensor {
  checkFunction('scan', fn);
  const items = toTensor(x);
  const along = axisOf(items, axis);
  const start = isWeak(initial)
    ? asType(initial, commonType([items, initial], Use.Arithmetic))
    : toTensor(initial);
  const walk = tracesOf(current).open ? scanTraced : scanNow;
  const states = walk((state, item) => toTensor(fn(state, item)), moveAxis(items, along, 0), start);
  return moveAxis(states, 0, Math.min(along, states.rank - 1));
}
