// The JS side of graph/archive_io.h: where a parked graph or stream keeps its bytes.
import type { Transfer } from '../../../js/wasm/heap.js';

/** From this size a piece is an array of its own, which the archives of one sweep may share. */
const LARGE_BYTES = 4096;

export class Archive {
  private small = new Uint8Array(LARGE_BYTES);
  private smallBytes = 0;
  private readonly large: Uint8Array[] = [];
  /** False if the host ran out of memory while it was written. */
  isWhole = true;

  /** Appends. `copies` holds the large pieces that were copied already, by address. */
  writer(copies: Map<number, Uint8Array>): Transfer {
    return (bytes) => {
      try {
        if (bytes.length < LARGE_BYTES) this.appendSmall(bytes);
        else this.appendLarge(bytes, copies);
      } catch {
        // An exception must not unwind through C.
        this.isWhole = false;
      }
    };
  }

  private appendSmall(bytes: Uint8Array): void {
    if (this.smallBytes + bytes.length > this.small.length) {
      const grown = new Uint8Array(2 * this.small.length);
      grown.set(this.small);
      this.small = grown;
    }
    this.small.set(bytes, this.smallBytes);
    this.smallBytes += bytes.length;
  }

  private appendLarge(bytes: Uint8Array, copies: Map<number, Uint8Array>): void {
    const earlier = copies.get(bytes.byteOffset);
    const copy = earlier?.length === bytes.length ? earlier : bytes.slice();
    copies.set(bytes.byteOffset, copy);
    this.large.push(copy);
  }

  /** Reads from the start, in pieces of the sizes that were written. */
  reader(): Transfer {
    let at = 0;
    let next = 0;
    return (to) => {
      if (to.length < LARGE_BYTES) {
        to.set(this.small.subarray(at, at + to.length));
        at += to.length;
      } else {
        to.set(this.large[next++]);
      }
    };
  }
}
