// The wasm module's side of graphs, and the lifetime of what JS holds there.
import { misuse } from '../core/errors.js';
import type { Runtime } from '../core/runtime.js';
import { Tensor } from '../core/tensor.js';

/** The functions of graphs.c, traces.c, sessions.c and streams.c in src/api/exports. */
interface GraphExports {
  saveGraph(graph: number): number;
  releaseGraph(graph: number): void;
  portName(graph: number, input: boolean, index: number): number;
  findTensor(graph: number, name: number, feed: boolean): number;
  functionAt(graph: number, index: number): number;
  describeNode(graph: number, index: number): number;
  newFacts(graph: number): number;
  deleteFacts(facts: number): void;
  assume(facts: number, name: number, dtype: number, shape: number): number;
  infer(facts: number, lenient: boolean): number;
  factAt(facts: number, node: number, output: number): number;

  beginTrace(name: number): number;
  endTrace(outer: number): void;
  traceInput(name: number, dtype: number, shape: number): number;
  traceOutput(name: number, slot: number): number;
  traceCaptured(index: number): number;
  finishTrace(): number;
  tracedFact(slot: number): number;

  newSession(graph: number): number;
  deleteSession(session: number): void;
  run(session: number, loopLimit: number, elapsed: number): number;

  newStream(
    graph: number,
    streamed: number,
    fixed: number,
    fetches: number,
    length: number,
  ): number;
  deleteStream(stream: number): void;
  describeStream(stream: number, index: number): number;
  advance(stream: number, chunks: number): number;
  resetStream(stream: number): void;
  stateBytes(stream: number): number;
}

export const wasm = (rt: Runtime): GraphExports => rt.exports as unknown as GraphExports;

/** Calls an export that makes something, and gives its address. */
export const make = (rt: Runtime, attempt: () => number): number => 8 * rt.call(attempt);

/** Calls an export with one or two C strings. */
export const callWithText = (
  rt: Runtime,
  attempt: (first: number, second: number) => number,
  first: string,
  second = '',
): number => rt.withText(first, (a) => rt.withText(second, (b) => rt.call(() => attempt(a, b))));

/** A copy of the first numbers in the mailbox. */
export function readMailbox(rt: Runtime, count: number): number[] {
  const start = rt.findMailbox();
  const numbers: number[] = [];
  for (let i = 0; i < count; i++) numbers.push(rt.heap.f64[start + i]);
  return numbers;
}

/** The results whose tickets are in the mailbox, which a run does not move. */
export function takeTensors(rt: Runtime, count: number): Tensor[] {
  const tensors: Tensor[] = [];
  for (let i = 0; i < count; i++) tensors.push(new Tensor(rt, rt.heap.f64[rt.mailbox + i]));
  return tensors;
}

type Deleter = 'deleteSession' | 'deleteStream';
const finalizer = ([rt, deleter, address]: [Runtime, Deleter, number]): void => {
  if (!rt.disposed) wasm(rt)[deleter](address);
};
let forgotten: FinalizationRegistry<Parameters<typeof finalizer>[0]> | undefined;

/** Something in linear memory that ends when it is disposed, or else when it is collected. */
export class Owned {
  readonly rt: Runtime;
  #held: Parameters<typeof finalizer>[0] | undefined;

  constructor(rt: Runtime, deleter: Deleter, address: number) {
    this.rt = rt;
    this.#held = [rt, deleter, address];
    forgotten ??= new FinalizationRegistry(finalizer);
    forgotten.register(this, this.#held, this);
  }

  get isDisposed(): boolean {
    return !this.#held || this.rt.disposed;
  }

  get address(): number {
    this.rt.checkOpen();
    return this.#held?.[2] ?? misuse('this graph or stream was disposed');
  }

  dispose(): void {
    if (!this.#held) return;
    this.rt.checkNotBorrowing();
    forgotten?.unregister(this);
    finalizer(this.#held);
    this.#held = undefined;
  }
}
