// One running instance of the binary, and how it is called: lists of numbers cross in the argument
// buffer, text and bytes in blocks that are lent for a call, and a failure as a negative status.
import { codeOf, mustBe, OUT_OF_MEMORY, TensorletError } from '../base/errors.js';
import { encodeText } from '../base/text.js';
import { HANDLES_BYTES, HANDLES_COUNT } from '../generated/constants.js';
import type { Exports } from '../generated/exports.js';
import type { Heap } from './heap.js';
import type { Loaded } from './load.js';
import type { Linker } from './modules.js';

/** A shape or an index as it goes in the argument buffer: its length, then its items. */
export const counted = (items: readonly number[]): number[] => [items.length, ...items];

export abstract class Instance {
  /** Every tensor leads here first, so `postMessage` of one fails on this and quotes it. */
  readonly advice = Symbol('a tensor stays in its context: send x.data() and x.shape instead');
  /** Those of a module are there once it is linked. */
  exports: Exports;
  heap: Heap;
  linker: Linker;
  /** Where the argument buffer starts in `heap.f64`. */
  argumentsAt = 0;
  private argumentCapacity = 0;
  /** Where the handle table and the allocator's count are in `heap.u32`. */
  private readonly handles: number;
  private readonly allocated: number;

  constructor({ exports, heap, linker, handles }: Loaded) {
    this.exports = exports;
    this.heap = heap;
    this.linker = linker;
    this.handles = handles >>> 2;
    this.allocated = exports.allocatedAt() >>> 2;
    this.reserveArguments(512);
  }

  get residentCount(): number {
    return this.heap.u32[this.handles + HANDLES_COUNT / 4];
  }

  get residentBytes(): number {
    return this.heap.u32[this.handles + HANDLES_BYTES / 4];
  }

  /** Everything that is in use in linear memory. */
  get allocatedBytes(): number {
    return this.heap.u32[this.allocated];
  }

  /** Moves out of linear memory whatever the current call does not use. */
  protected abstract evictAll(): void;

  /**
   * Calls an export that returns a status, with any `request` in the argument buffer, and throws if it is
   * an error. It may call it twice.
   */
  call(attempt: () => number, request?: readonly number[]): number {
    if (request) this.post(request);
    const status = attempt();
    return status < 0 ? this.recover(status, attempt, request) : status;
  }

  /** After a failure: makes room and tries again where that may help, and else throws. */
  recover(status: number, attempt: () => number, request: readonly number[] = []): number {
    this.findArguments();
    this.post(request);
    const result = status === OUT_OF_MEMORY && this.makeRoom() ? attempt() : status;
    this.findArguments();
    if (result >= 0) return result;
    throw new TensorletError(codeOf(result), this.heap.text(this.exports.message()));
  }

  /** Whether another try may succeed. Nothing moves for a request that could never fit. */
  private makeRoom(): boolean {
    const refused = this.exports.takeRefusedBytes();
    if (!refused || refused >= this.heap.limit) return false;
    this.evictAll();
    this.exports.compact();
    this.findArguments();
    return true;
  }

  /** As `call`, for an export that returns an address, or 0 when out of memory. */
  private callForAddress(attempt: () => number): number {
    return this.call(() => attempt() >>> 0 || OUT_OF_MEMORY);
  }

  reserveArguments(count: number): void {
    if (count > this.argumentCapacity) this.growArguments(count);
  }

  private growArguments(count: number): void {
    this.argumentsAt = this.callForAddress(() => this.exports.reserveArguments(count)) / 8;
    this.argumentCapacity = count;
  }

  /** Where the argument buffer starts in `heap.f64`. Call it after any export that may grow the argument buffer. */
  findArguments(): number {
    this.argumentsAt = (this.exports.argumentBuffer() >>> 0) / 8;
    return this.argumentsAt;
  }

  private post(request: readonly number[]): void {
    this.reserveArguments(request.length);
    const { f64 } = this.heap;
    for (let i = 0; i < request.length; i++) f64[this.argumentsAt + i] = request[i];
  }

  /** A copy of the first numbers in the argument buffer. */
  readArguments(count: number): number[] {
    const start = this.findArguments();
    const numbers: number[] = [];
    for (let i = 0; i < count; i++) numbers.push(this.heap.f64[start + i]);
    return numbers;
  }

  /** Lends `use` a block of linear memory. */
  withBlock<R>(bytes: number, use: (address: number) => R): R {
    const address = this.callForAddress(() => this.exports.allocate(bytes));
    try {
      return use(address);
    } finally {
      this.exports.free(address);
    }
  }

  /** Lends `use` a C string. */
  withText<R>(text: string, use: (address: number) => R): R {
    if (typeof text !== 'string' || text.includes('\0')) mustBe('a name', 'text with no NUL', text);
    const bytes = encodeText(`${text}\0`);
    return this.withBlock(bytes.length, (address) => {
      this.heap.u8.set(bytes, address);
      return use(address);
    });
  }
}
