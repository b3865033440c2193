import { decodeText } from '../base/text.js';

export const PAGE_BYTES = 65536;
/** The module's stack and data, as make/wasm.mk links it. */
export const FIRST_PAGES = 8;

/** Fills or copies `bytes`, which lie in linear memory. Only a file has an `offset`. */
export type Transfer = (bytes: Uint8Array, offset: number) => void;

/** Linear memory, with views that follow it as it grows. Addresses here are unsigned. */
export class Heap {
  readonly memory: WebAssembly.Memory;
  private readonly mostPages: number;
  private stepPages = 0;
  /** Serves C while it reads a file piece by piece, or reads or writes an archive. */
  transfer?: Transfer;
  /** Reading this off a view is slow. */
  buffer!: ArrayBuffer;
  u8!: Uint8Array;
  u32!: Uint32Array;
  private i64!: BigInt64Array;
  f64!: Float64Array;

  constructor(memory: WebAssembly.Memory, mostPages: number) {
    this.memory = memory;
    this.mostPages = mostPages;
    this.refresh();
  }

  /** The most bytes that it may grow to. */
  get limit(): number {
    return this.mostPages * PAGE_BYTES;
  }

  private refresh(): void {
    const { buffer } = this.memory;
    this.buffer = buffer;
    this.u8 = new Uint8Array(buffer);
    this.u32 = new Uint32Array(buffer);
    this.i64 = new BigInt64Array(buffer);
    this.f64 = new Float64Array(buffer);
  }

  /** Small steps in a row double, up to a sixteenth of the memory, so that they cost few growths. */
  growTo(bytes: number): boolean {
    const have = this.u8.length / PAGE_BYTES;
    const needed = Math.ceil(bytes / PAGE_BYTES);
    if (needed > this.mostPages) return false;
    const longest = (have >> 4) + 1;
    this.stepPages = needed - have > longest ? 0 : Math.min(2 * this.stepPages + 1, longest);
    for (const pages of [Math.min(have + this.stepPages, this.mostPages), needed]) {
      if (pages < needed) continue;
      try {
        this.memory.grow(pages - have);
        this.refresh();
        return true;
      } catch {
        // The host has less to give; the caller reports it.
      }
    }
    return false;
  }

  withTransfer<R>(transfer: Transfer, body: () => R): R {
    this.transfer = transfer;
    try {
      return body();
    } finally {
      this.transfer = undefined;
    }
  }

  /** Sets an `int64_t`, by its index. */
  setInteger(at: number, value: number | bigint): void {
    // Making a bigint costs more than all the rest of an attribute.
    if (typeof value === 'number' && value >>> 0 === value) {
      this.u32[2 * at] = value;
      this.u32[2 * at + 1] = 0;
    } else {
      this.i64[at] = BigInt(value);
    }
  }

  /** Reads a C string. */
  text(pointer: number): string {
    const start = pointer >>> 0;
    return decodeText(this.u8.subarray(start, this.u8.indexOf(0, start)));
  }
}
