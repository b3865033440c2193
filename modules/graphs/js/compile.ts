import { checkFunction, misuse, TensorletError } from '../../../js/base/errors.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import type { ArrayOf, StridedArray } from '../../../js/tensor/types.js';
import { shapeAt } from '../../../js/wasm/header.js';
import { factOf } from './facts.js';
import { type Edge, Session } from './session.js';
import { isInput, isTensor, mapLeaves } from './structure.js';
import { record, traceInput, traceOutput, tracesOf } from './tracing.js';

const KEPT_TRACES = 32;
/** Before another trace is made, the others are cut down to this, but for the latest. */
const KEPT_TRACE_BYTES = 128 << 20;

/** A typed array may stand where the function takes a tensor. */
type Loose<T> = T extends Tensor
  ? T | ArrayOf<T['dtype']> | StridedArray
  : T extends readonly unknown[] | Record<string, unknown>
    ? { [K in keyof T]: Loose<T[K]> }
    : T;

export interface Compiled<Args extends unknown[], Result> {
  (...args: { [K in keyof Args]: Loose<Args[K]> }): Result;
  /** Frees its traces, and the tensors that they captured. */
  dispose(): void;
  [Symbol.dispose](): void;
}

type Callback = (...args: never[]) => unknown;

interface Trace {
  signature: unknown[];
  /** Inputs that the function also reached another way, and so captured: they must be the same. */
  captured: [index: number, input: Tensor][];
  session: Session;
  edges: Edge[];
  /** What the function returned, around tensors that are long gone. */
  result: unknown;
}

/** Without this, `values.length` and `values[0]` would quietly be undefined. */
function guardAsArray(x: Tensor): Tensor {
  const get = (): never =>
    misuse('a typed array that a compiled function takes is a tensor: use x.size and x.slice()');
  return Object.defineProperties(x, { length: { get }, 0: { get } });
}

/** Calls `fn` on copies of the arguments, with stand-ins for the inputs. */
function invoke(fn: Callback, args: unknown[], standIn: (input: unknown) => Tensor): unknown {
  const replace = (input: unknown): Tensor =>
    ArrayBuffer.isView(input) ? guardAsArray(standIn(input)) : standIn(input);
  try {
    return fn(...(mapLeaves(args, { isLeaf: isInput, replace }) as never[]));
  } catch (cause) {
    if (!(cause instanceof TypeError && /private|Receiver must be/.test(cause.message)))
      throw cause;
    throw new TensorletError(
      'INVALID_ARGUMENT',
      'a compiled function cannot see into the private members of an argument: ' +
        'pass its tensors themselves, or leave the object in the closure if they never change',
      { cause },
    );
  }
}

function traceCall(fn: Callback, args: unknown[], inputs: Tensor[], signature: unknown[]): Trace {
  const rt = current;
  let result: unknown;
  let outputs = 0;
  const facts = inputs.map(factOf);
  // Using an input itself, and not its stand-in, moves this on again.
  for (const input of inputs) input.used = rt.clock - 1;
  const address = record(() => {
    let next = 0;
    const replace = (output: unknown): unknown => {
      traceOutput(output);
      outputs++;
      return output;
    };
    const returned = invoke(fn, args, () => traceInput(facts[next++]));
    result = mapLeaves(returned, { isLeaf: isTensor, replace });
  });
  const captured = [...inputs.entries()].filter(([, input]) => input.used === rt.clock);
  const session = new Session(rt, address);
  const edgesOf = (feed: boolean): Edge[] =>
    session.ports(feed).map(({ name }) => session.find(name, feed));
  try {
    const edges = edgesOf(true).concat(outputs ? edgesOf(false) : []);
    return { signature, captured, session, edges, result };
  } catch (error) {
    session.dispose();
    throw error;
  }
}

function matches({ signature, captured }: Trace, wanted: unknown[], inputs: Tensor[]): boolean {
  if (signature.length !== wanted.length) return false;
  for (let i = 0; i < wanted.length; i++) if (!Object.is(signature[i], wanted[i])) return false;
  for (const [index, input] of captured) if (inputs[index] !== input) return false;
  return true;
}

function makeRoom(traces: Trace[]): void {
  let bytes = 0;
  const first = traces.findIndex(({ session }, index) => {
    bytes += session.cell.bytes;
    return index === KEPT_TRACES - 1 || (index > 0 && bytes > KEPT_TRACE_BYTES);
  });
  for (const { session } of first < 0 ? [] : traces.splice(first)) session.dispose();
}

/**
 * A function that gives what `fn` gives, but is traced once for each signature and then runs as one
 * fused graph. Tensors and typed arrays, also within arrays, objects and maps, are inputs at run
 * time. Their dtypes and shapes, and all other values, numbers too, make up the signature: pass a
 * number that changes often as `tl.scalar(value)`.
 * @example
 * const distance = tl.compile((a, b) => a.sub(b).square().sum());
 * distance(tl.tensor([1, 2]), tl.scalar(4)); // 13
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
    const outline: unknown[] = [];
    const inputs: Tensor[] = [];
    const replace = (leaf: unknown): void => {
      const input = leaf instanceof Tensor ? leaf : toTensor(leaf);
      input.checkHasData();
      inputs.push(input);
      const shape = shapeAt(rt, rt.slotOf(input));
      outline.push(input.type, shape.length);
      for (const dim of shape) outline.push(dim);
    };
    const walk = { isLeaf: isInput, replace, outline };
    for (const arg of args) mapLeaves(arg, walk);
    let place = 0;
    while (place < kept.length && !matches(kept[place], outline, inputs)) place++;
    if (place === kept.length) {
      makeRoom(kept);
      kept.unshift(traceCall(fn, args, inputs, outline));
    } else if (place) {
      kept.unshift(...kept.splice(place, 1));
    }
    return kept[0].session.run(kept[0].edges, inputs, Number.POSITIVE_INFINITY);
  }

  function compiled(...args: unknown[]): unknown {
    if ((traces.open || traces.tapes) && cache)
      return rt.enter(invoke, fn, args, (input) => toTensor(input));
    const outputs = rt.enter(run, args);
    let next = 0;
    return mapLeaves(cache?.[0].result, { isLeaf: isTensor, replace: () => outputs[next++] });
  }

  function dispose(): void {
    for (const { session } of cache ?? []) session.dispose();
    cache = undefined;
  }

  return Object.assign(compiled, { dispose, [Symbol.dispose]: dispose }) as never;
}
