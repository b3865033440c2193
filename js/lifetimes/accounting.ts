// Counts what is parked without keeping it alive. A scope holds the totals; each parked thing
// points at an account, and when all that share an account are collected, its counts come off the scope.
import type { Scope } from './scope.js';

/** Finalizer records are not freed until the loop yields, so small things share one. */
const ACCOUNT_COUNT = 256;
const ACCOUNT_BYTES = 64 << 10;

interface Counts {
  readonly scope: Scope;
  count: number;
  bytes: number;
}

export interface Account {
  readonly counts: Counts;
}

export function charge({ counts }: Account, count: number, bytes: number): void {
  counts.count += count;
  counts.bytes += bytes;
  counts.scope.parkedCount += count;
  counts.scope.parkedBytes += bytes;
}

export class Accounting {
  private readonly collected = new FinalizationRegistry<Counts>((counts) =>
    charge({ counts }, -counts.count, -counts.bytes),
  );

  /** An account with room in it. `open` holds those that one sweep is filling. */
  accountFor(scope: Scope, open = new Map<Scope, Account>()): Account {
    let account = open.get(scope);
    if (
      !account ||
      account.counts.count >= ACCOUNT_COUNT ||
      account.counts.bytes >= ACCOUNT_BYTES
    ) {
      account = { counts: { scope, count: 0, bytes: 0 } };
      this.collected.register(account, account.counts);
      open.set(scope, account);
      scope.hadParked = true;
    }
    return account;
  }
}
