import { castTo, isWeak, type TensorLike, toTensor } from '../core/convert.js';
import { run, runAll } from '../core/dispatch.js';
import { DTYPES } from '../core/dtypes.js';
import { invalid, show } from '../core/errors.js';
import { current } from '../core/runtime.js';
import type { Tensor } from '../core/tensor.js';
import { asType, commonType } from '../functions/maps/promotion.js';
import { checkFunction } from './trace.js';
import { defineFunction, factOf, tracesOf } from './tracing.js';

type Step = (state: Tensor, item: Tensor) => Tensor;

/** States are stacked this many at a time, so that a long scan holds few handles. */
const BLOCK = 256;

const shapeOf = (x: Tensor): Tensor => run('Shape', [x]);

function moveAxis(x: Tensor, from: number, to: number): Tensor {
  if (from === to) return x;
  const order = [...x.shape.keys()];
  order.splice(to, 0, ...order.splice(from, 1));
  return run('Transpose', [x, order]);
}

function scanNow(step: Step, x: Tensor, initial: Tensor): Tensor {
  const [length, ...frame] = x.shape;
  if (!length) {
    const state = step(
      initial,
      run('Fill', [frame, toTensor(x.dtype === 'string' ? '' : 0, x.type)]),
    );
    return run('Slice', [run('Pack', [state]), [0, ...state.shape].fill(0), [0, ...state.shape]]);
  }
  const blocks: Tensor[] = [];
  let state = initial;
  for (let start = 0; start < length; start += BLOCK) {
    [blocks[blocks.length], state] = current.tidy(() => {
      const states: Tensor[] = [];
      for (let t = start; t < Math.min(start + BLOCK, length); t++) {
        state = current.tidy(() => step(state, run('Gather', [x, t])));
        states.push(state);
      }
      return [run('Pack', states), state];
    });
  }
  return blocks.length > 1 ? run('ConcatV2', [...blocks, 0]) : blocks[0];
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
  const frame = { dtype: x.dtype, shape: x.shape.slice(1) };
  let next!: Pick<Tensor, 'type' | 'dtype' | 'shape'>;
  const captured = defineFunction(`${name}_step`, [factOf(initial), frame], ([state, item]) => {
    const result = step(state, item);
    next = { type: result.type, dtype: result.dtype, shape: result.shape };
    return [result];
  });
  if (next.type !== initial.type || `${next.shape}` !== `${initial.shape}`) {
    if (widened)
      invalid(`scan's state went from [${initial.shape}] to ${next.dtype} [${next.shape}]`);
    // A state that starts as a plain 0 takes its dtype and its shape from the first step.
    const dims = next.shape.map((dim) =>
      typeof dim === 'number' ? dim : run('Gather', [shapeOf(x), x.shape.indexOf(dim, 1)]),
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
  const { rank } = items;
  if (!Number.isInteger(axis) || axis < -rank || axis >= rank) {
    invalid(`scan: axis ${show(axis)} is outside [${items.shape}]`);
  }
  const along = (axis + rank) % rank;
  const start = isWeak(initial)
    ? asType(initial, commonType([items, initial], true))
    : toTensor(initial);
  const walk = tracesOf(current).open ? scanTraced : scanNow;
  const states = walk((state, item) => toTensor(fn(state, item)), moveAxis(items, along, 0), start);
  return moveAxis(states, 0, Math.min(along, states.rank - 1));
}
