import type { DefaultFloat, DType } from '../../../js/base/dtypes.js';
import { checkFunction, invalid } from '../../../js/base/errors.js';
import { axisOf, describe, knownLength } from '../../../js/functions/axes.js';
import { buffer } from '../../../js/functions/core.js';
import { asType, commonType, Use } from '../../../js/functions/elementwise/promotion.js';
import type { Promoted } from '../../../js/functions/elementwise/result-types.js';
import { zeros } from '../../../js/functions/movement/creating.js';
import { moveTo } from '../../../js/functions/permuting.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { castTo, isWeak, toTensor } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { factOf } from './facts.js';
import { builderOf, type TensorsOf, valuesOf } from './nests.js';
import { defineFunction, tracesOf } from './tracing.js';

type State = Pick<Tensor, 'type' | 'dtype' | 'staticShape'>;
type Step = (states: Tensor[], items: Tensor[]) => Tensor[];

export const UNEQUAL_LENGTHS = 'the tensors in x must be equally long';

export const shapeOf = (x: Tensor): Tensor => run('Shape', [x]);

const formOf = ({ type, dtype, staticShape }: Tensor): State => ({ type, dtype, staticShape });

function refuseState(from: State, to: State): never {
  invalid(`the state went from ${describe(from)} to ${describe(to)}`);
}

const isLike = (a: State, b: State): boolean => describe(a) === describe(b);

function scanNow(step: Step, xs: Tensor[], initial: Tensor[]): Tensor[] {
  const [length] = xs[0].shape;
  const itemOf = (x: Tensor, t: number): Tensor =>
    length ? run('Gather', [x, t]) : zeros(x.shape.slice(1), x.dtype);
  const advance = (states: Tensor[], t: number): Tensor[] =>
    step(
      states,
      xs.map((x) => itemOf(x, t)),
    );
  // Even with no items, a step tells the dtypes and the shapes of the states.
  const first = current.enter(advance, initial, 0);
  const forms = first.map(formOf);
  const stacks = first.map((state) => buffer([length, ...state.shape], state.dtype));
  // With no values in the items or the states, every further step would be the same.
  const steps = [...xs, ...first].some((x) => x.size) ? length : Math.min(length, 2);
  for (let t = 0, states = first; t < steps; t++) {
    const next = t ? current.enter(advance, states, t) : first;
    for (const [i, state] of next.entries()) {
      if (!isLike(state, forms[i])) refuseState(forms[i], state);
      stacks[i].assign([t], state);
    }
    for (const state of t ? states : []) {
      // The step may have kept it, or passed it on.
      if (state.scope === stacks[0].scope && !next.includes(state) && !xs.includes(state))
        state.dispose();
    }
    states = next;
  }
  return stacks.map((stack) => stack.freeze());
}

/** With ops alone, since a gradient cannot pass through a buffer. */
function scanOnTape(step: Step, xs: Tensor[], initial: Tensor[]): Tensor[] {
  const [length] = xs[0].shape;
  if (!length) return scanNow(step, xs, initial);
  const rows = xs.map((x) => runAll('Unpack', [x], { num: length }));
  const history: Tensor[][] = [];
  for (let t = 0; t < length; t++) {
    const items = rows.map((row) => row[t]);
    history.push(step(history[t - 1] ?? initial, items));
    for (const [i, state] of history[t].entries()) {
      if (!isLike(state, history[0][i])) refuseState(history[0][i], state);
    }
  }
  return initial.map((_, i) =>
    run(
      'Pack',
      history.map((states) => states[i]),
    ),
  );
}

export const dtypesOf = (tensors: Tensor[]): DType[] => tensors.map(({ dtype }) => dtype);

/** Consecutive parts of these lengths, and the rest. */
export function divide(tensors: Tensor[], ...lengths: number[]): Tensor[][] {
  const rest = [...tensors];
  return [...lengths.map((length) => rest.splice(0, length)), rest];
}

/** Gives the stacks of the scan of that name, by other ops than Scan. */
type ScanLoop = (name: string, xs: Tensor[], initial: Tensor[], captured: Tensor[]) => Tensor[];

/** A file holds a scan as a loop, which the module that saves graphs supplies. */
export const saving: { loop?: ScanLoop } = {};

/** A state that starts as a plain 0 takes its dtype and its shape from the first step. */
function widen(state: Tensor, to: State, sources: Tensor[]): Tensor {
  const dims = to.staticShape.map((dim) => {
    if (typeof dim === 'number') return dim;
    const source = sources.find((it) => it.staticShape.includes(dim)) ?? refuseState(state, to);
    return run('Gather', [shapeOf(source), source.staticShape.lastIndexOf(dim)]);
  });
  const shape = dims.length ? run('Pack', dims, { T: 'int32' }) : [];
  return run('BroadcastTo', [castTo(state, to.type), shape]);
}

/** The names are those of a saved graph; see modules/tensorflow/graphdef/scans.h. */
function scanTraced(step: Step, xs: Tensor[], initial: Tensor[], widened = false): Tensor[] {
  const name = `tensorlet_scan${tracesOf(current).functions++}`;
  const frames = xs.map((x) => ({ dtype: x.dtype, shape: x.staticShape.slice(1) }));
  let next: State[] = [];
  const captured = defineFunction(`${name}_step`, [...initial.map(factOf), ...frames], (given) => {
    const [states, items] = divide(given, initial.length);
    const results = step(states, items);
    next = results.map(formOf);
    return results;
  });
  const inputs = [...xs, ...initial, ...captured];
  const changed = initial.findIndex((state, i) => !isLike(state, next[i]));
  if (changed >= 0) {
    if (widened) refuseState(initial[changed], next[changed]);
    const start = initial.map((it, i) => (isLike(it, next[i]) ? it : widen(it, next[i], inputs)));
    return scanTraced(step, xs, start, true);
  }
  const loop = current.linker.has('tensorflow') && saving.loop;
  if (loop) {
    defineFunction(name, inputs.map(factOf), (parameters) => {
      const [items, states, rest] = divide(parameters, xs.length, initial.length);
      return loop(name, items, states, rest);
    });
  }
  const attrs = { f: name, Tout: dtypesOf(initial), _step: `${name}_step`, _items: xs.length };
  return runAll('Scan', inputs, attrs);
}

function checkLengths(xs: Tensor[]): void {
  const lengths = new Set(xs.map((x) => knownLength(x, 0)).filter((it) => it !== undefined));
  if (lengths.size > 1) invalid(`${UNEQUAL_LENGTHS}, not ${[...lengths]}`);
}

type ValuesOf<Nest> = Nest extends TensorLike
  ? Nest
  : Nest extends readonly (infer Item)[]
    ? Extract<Item, TensorLike>
    : Extract<Nest[keyof Nest], TensorLike>;

/** A plain number in a state takes its dtype from the items. */
export type StateOf<Initial, X, F extends DefaultFloat = DefaultFloat> =
  Initial extends Tensor<infer D>
    ? Tensor<D>
    : Initial extends TensorLike
      ? Tensor<Promoted<ValuesOf<X>, Initial, F>['dtype']>
      : { -readonly [Key in keyof Initial]: StateOf<Initial[Key], X, F> };

/**
 * Walks along an axis with `state = fn(state, x[t])`, and stacks every state along that axis. `x`
 * and the state may be arrays or objects of tensors; the result has the form of the state.
 * @example
 * tl.scan((peak, x) => tl.maximum(peak.mul(0.5), x), [4, 1, 0, 3], 0); // [4, 2, 1, 3]
 * const step = ({ sum, weight }, { x, w }) => ({ sum: sum.add(x.mul(w)), weight: weight.add(w) });
 * tl.scan(step, { x: [1, 2], w: [3, 4] }, { sum: 0, weight: 0 }); // {"sum": [3, 11], "weight": [3, 7]}
 */
export function scan<const X, const Initial, const Next>(
  fn: (state: StateOf<Initial, X>, item: TensorsOf<X>) => Next,
  x: X,
  initial: Initial,
  axis = 0,
): TensorsOf<Next> {
  checkFunction('scan', fn);
  const items = valuesOf(x).map((value) => toTensor(value));
  const starts = valuesOf(initial).map((value) =>
    isWeak(value) ? asType(value, commonType([...items, value], Use.Arithmetic)) : toTensor(value),
  );
  if (!items.length || !starts.length) invalid('x and initial must each hold a tensor');
  const along = axisOf(items[0], axis);
  const xs = items.map((it) => moveTo(it, axis, 0));
  checkLengths(xs);
  const [stateOf, itemOf] = [builderOf(initial), builderOf(x)];
  const step: Step = (states, frame) =>
    valuesOf(fn(stateOf(states) as never, itemOf(frame) as never), initial).map((it) =>
      toTensor(it),
    );
  const { open, tapes } = tracesOf(current);
  const stacks = (open ? scanTraced : tapes ? scanOnTape : scanNow)(step, xs, starts);
  return stateOf(stacks.map((it) => moveTo(it, 0, Math.min(along, it.rank - 1)))) as never;
}
