// The wasm module's side of graphs, and the lifetime of what JS holds there.
import { misuse } from '../core/errors.js';
import type { Runtime } from '../core/runtime.js';

/** Calls an export that makes something, and gives its address. */
export const make = (rt: Runtime, attempt: () => number, request?: number[]): number =>
  8 * rt.call(attempt, request);

/** Calls an export with one or two C strings. */
export const callWithText = (
  rt: Runtime,
  attempt: (first: number, second: number) => number,
  first: string,
  second = '',
): number => rt.withText(first, (a) => rt.withText(second, (b) => rt.call(() => attempt(a, b))));

type Deleter = 'deleteSession' | 'deleteStream';
const finalizer = ([rt, deleter, address]: [Runtime, Deleter, number]): void => {
  if (!rt.disposed) rt.exports[deleter](address);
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
