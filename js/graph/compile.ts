import { castTo, isStrided, isWeak, type TensorLike, toTensor } from '../core/convert.js';
import { DTYPES, type DTypeInfo, isNumeric } from '../core/dtypes.js';
import { checkFunction, invalid, misuse, show } from '../core/errors.js';
import { shapeAt } from '../core/header.js';
import { current } from '../core/runtime.js';
import { Tensor } from '../core/tensor.js';
import { holdsAll } from '../functions/maps/promotion.js';
import { isRecord } from './facts.js';
import { type Edge, Session } from './session.js';
import { factOf, record, traceInput, traceOutput, tracesOf } from './tracing.js';

const KEPT_TRACES = 32;
const DEEPEST_NESTING = 32;
/** In a signature: what is passed at run time with no dtype of its own, and what holds others. */
const NUMBER = {};
const WEAK = {};
const ARRAY = {};
const RECORD = {};
const RECORD_END = {};

/** Without this, `1 - alpha` would quietly be NaN. */
const PLAIN_NUMBER = {
  weak: true,
  valueOf: (): never =>
    misuse(
      'a number that a compiled function takes is a traced tensor: use tl.sub(1, a) for 1 - a',
    ),
};

/** Plain numbers may stand where the function takes tensors. */
type Loose<T> = T extends Tensor
  ? TensorLike
  : T extends object
    ? { [K in keyof T]: Loose<T[K]> }
    : T;

export interface Compiled<Args extends unknown[], Result> extends Disposable {
  (...args: { [K in keyof Args]: Loose<Args[K]> }): Result;
  /** Frees its traces, and the tensors that they captured. */
  dispose(): void;
}

type Callback = (...args: never[]) => unknown;

interface Trace {
  signature: unknown[];
  /** What promotion learnt of plain inputs, which must hold again for the trace to serve. */
  guards: [input: number, type: DTypeInfo, fits: boolean][];
  session: Session;
  edges: Edge[];
  /** What the function returned, around tensors that are long gone. */
  result: unknown;
}

const holdsNumbers = (value: unknown, depth = 0): boolean =>
  Array.isArray(value)
    ? depth < DEEPEST_NESTING &&
      value.length > 0 &&
      value.every((it) => holdsNumbers(it, depth + 1))
    : isNumeric(value);

/** Whether an argument is passed at run time. Any other is part of the signature. */
const isInput = (value: unknown): boolean =>
  value instanceof Tensor ||
  holdsNumbers(value) ||
  ArrayBuffer.isView(value) ||
  (isRecord(value) && isStrided(value));

const same = (x: Tensor): Tensor => x;
const isTensor = (value: unknown): boolean => value instanceof Tensor;

/** A copy of nested arrays and objects with the leaves replaced. `outline` gets all the rest. */
function mapLeaves(
  value: unknown,
  isLeaf: (value: unknown) => boolean,
  replace: (leaf: unknown) => unknown,
  outline?: unknown[],
  depth = 0,
): unknown {
  if (isLeaf(value)) return replace(value);
  if (depth > DEEPEST_NESTING) invalid(`values nest over ${DEEPEST_NESTING} deep`);
  const map = (item: unknown): unknown => mapLeaves(item, isLeaf, replace, outline, depth + 1);
  if (Array.isArray(value)) {
    outline?.push(ARRAY, value.length);
    return value.map(map);
  }
  if (!isRecord(value)) {
    outline?.push(value);
    return value;
  }
  const copy: Record<string, unknown> = { ...(value as object) };
  outline?.push(RECORD);
  for (const key in copy) {
    outline?.push(key);
    copy[key] = map(copy[key]);
  }
  outline?.push(RECORD_END);
  return copy;
}

/** A plain value keeps all its digits until its place calls for a dtype. */
function toInput(value: unknown): Tensor {
  if (value instanceof Tensor || !isWeak(value)) return toTensor(value);
  const whole = [value].flat(Number.POSITIVE_INFINITY).some((it) => typeof it === 'bigint');
  return Object.assign(toTensor(value, whole ? DTYPES.int64 : DTYPES.float64), PLAIN_NUMBER, {
    fits: (type: DTypeInfo) => holdsAll(type, value),
  });
}

/** Calls `fn` on stand-ins for the inputs, and hands each tensor of its result to `finish`. */
function invoke(
  fn: Callback,
  args: unknown[],
  standIn: (input: Tensor) => Tensor,
  finish: (output: Tensor) => unknown,
): unknown {
  const given = args.map((arg) => mapLeaves(arg, isInput, (leaf) => standIn(toInput(leaf))));
  const result = fn(...(given as never[]));
  const outline: unknown[] = [];
  const settle = (x: Tensor): Tensor =>
    x.weak && x.type.kind === 'f' ? castTo(x, current.defaultFloat) : x;
  const copy = mapLeaves(result, isTensor, (leaf) => finish(settle(leaf as Tensor)), outline);
  const odd = outline.find((it) => typeof it === 'object' && it && !isRecord(it));
  return odd ? invalid(`a compiled function cannot return ${show(odd)}`) : copy;
}

function traceCall(fn: Callback, args: unknown[], signature: unknown[]): Trace {
  let result: unknown;
  let outputs = 0;
  let inputs = 0;
  const guards: Trace['guards'] = [];
  const standIn = (x: Tensor): Tensor => {
    const input = inputs++;
    const fits = (type: DTypeInfo): boolean => {
      const answer = holdsAll(type, x);
      guards.push([input, type, answer]);
      return answer;
    };
    return Object.assign(traceInput(factOf(x)), x.weak && { ...PLAIN_NUMBER, fits });
  };
  const address = record(() => {
    result = invoke(fn, args, standIn, (output) => {
      traceOutput(output);
      outputs++;
      return output;
    });
  });
  const session = new Session(current, address);
  const edgesOf = (feed: boolean): Edge[] =>
    session.ports(feed).map((name) => session.find(name, feed));
  const edges = edgesOf(true).concat(outputs ? edgesOf(false) : []);
  return { signature, guards, session, edges, result };
}

function matches({ signature, guards }: Trace, wanted: unknown[], inputs: unknown[]): boolean {
  if (signature.length !== wanted.length) return false;
  for (let i = 0; i < wanted.length; i++) if (signature[i] !== wanted[i]) return false;
  for (const [input, type, fits] of guards)
    if (holdsAll(type, inputs[input]) !== fits) return false;
  return true;
}

/**
 * A function that gives what `fn` gives, but is traced once for each signature of dtypes and shapes
 * and then runs as one fused graph. Tensors and numbers, also within arrays and objects, are inputs
 * at run time; strings, booleans and other values are part of the signature.
 * @example
 * const distance = tl.compile((a, b) => a.sub(b).square().sum());
 * distance(tl.tensor([1, 2]), 4); // 13
 */
export function compile<Result>(fn: (...args: Tensor[]) => Result): Compiled<Tensor[], Result>;
export function compile<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
): Compiled<Args, Result>;
export function compile(fn: Callback): Compiled<unknown[], unknown> {
  checkFunction('compile', fn);
  const rt = current;
  const traces = tracesOf(rt);
  /** The latest used first. */
  let cache: Trace[] | undefined = [];

  /** Puts the trace that it ran first. */
  function run(args: unknown[]): Tensor[] {
    const kept = cache ?? misuse('this compiled function was disposed');
    const signature: unknown[] = [];
    const inputs: (Tensor | number)[] = [];
    const take = (leaf: unknown): void => {
      const input = typeof leaf === 'number' || leaf instanceof Tensor ? leaf : toInput(leaf);
      inputs.push(input);
      if (typeof input === 'number') return void signature.push(NUMBER);
      if (input.weak) signature.push(WEAK);
      input.checkHasData();
      signature.push(input.type);
      for (const dim of shapeAt(rt, rt.slotOf(input))) signature.push(dim);
    };
    for (const arg of args) mapLeaves(arg, isInput, take, signature);
    let place = 0;
    while (place < kept.length && !matches(kept[place], signature, inputs)) place++;
    if (place || !kept.length) {
      kept.unshift(kept.splice(place, 1)[0] ?? traceCall(fn, args, signature));
      if (kept.length > KEPT_TRACES) kept.pop()?.session.dispose();
    }
    return kept[0].session.run(kept[0].edges, inputs, Number.POSITIVE_INFINITY);
  }

  function compiled(...args: unknown[]): unknown {
    if (traces.open && cache) return rt.enter(invoke, fn, args, same, same);
    const outputs = rt.enter(run, args);
    let next = 0;
    return mapLeaves(cache?.[0].result, isTensor, () => outputs[next++]);
  }

  function dispose(): void {
    for (const { session } of cache ?? []) session.dispose();
    cache = undefined;
  }

  return Object.assign(compiled, { dispose, [Symbol.dispose]: dispose }) as never;
}
