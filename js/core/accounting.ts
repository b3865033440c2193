// Counts what is parked without keeping it alive. A scope holds the totals; each parked thing
// points at a tally, and when all that share a tally are collected, its counts come off the scope.
import type { Scope } from './scope.js';

/** Finalizer records are not freed until the loop yields, so small things share one. */
const TALLY_COUNT = 256;
const TALLY_BYTES = 64 << 10;

interface Counts {
  readonly scope: Scope;
  count: number;
  bytes: number;
}

export interface Tally {
  readonly counts: Counts;
}

export function account({ counts }: Tally, count: number, bytes: number): void {
  counts.count += count;
  counts.bytes += bytes;
  counts.scope.parkedCount += count;
  counts.scope.parkedBytes += bytes;
}

export class Accounting {
  private readonly collected = new FinalizationRegistry<Counts>((counts) =>
    account({ counts }, -counts.count, -counts.bytes),
  );

  /** A tally with room in it. `open` holds those that one sweep is filling. */
  tallyFor(scope: Scope, open = new Map<Scope, Tally>()): Tally {
    let tally = open.get(scope);
    if (!tally || tally.counts.count >= TALLY_COUNT || tally.counts.bytes >= TALLY_BYTES) {
      tally = { counts: { scope, count: 0, bytes: 0 } };
      this.collected.register(tally, tally.counts);
      open.set(scope, tally);
      scope.hadParked = true;
    }
    return tally;
  }
}
