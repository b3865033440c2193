// Parking keeps the promise that a forgotten tensor is no leak, even in a loop that never yields,
// where no finalizer runs. A resource moves its bytes to a JS array that only it refers to, and
// gives up its handle. The collector then frees the dead ones, and a live one moves back when it is
// next used. eviction.ts chooses what is parked.
import type { TypedArray } from '../base/dtypes.js';
import { TAG_BITS } from '../generated/constants.js';
import { createHandle, upload } from '../wasm/handles.js';
import { copyOf, stringsOf, viewAt } from '../wasm/header.js';
import { type Account, Accounting, charge } from './accounting.js';
import type { Resource, ResourceOwner, SpilledStorage } from './resource.js';
import { type Scope, unlink } from './scope.js';

/** Finding one among more would be slow, and the others can share the storage of these. */
const MOST_TWINS = 256;

/** What the things that are parked together share, so that nothing is copied twice. */
export interface Sweep {
  /** What was resident at its start, by `storageAt`. */
  readonly storages: ReadonlyMap<number, { readonly sharers: Resource[] }>;
  readonly accounts: Map<Scope, Account>;
  /** Large blocks, by address. */
  readonly copies: Map<number, Uint8Array>;
}

/** A storage counts once: in the outermost scope that holds it, unless linear memory has it too. */
function recount(spilled: SpilledStorage): void {
  if (spilled.counted) charge(spilled.counted, 0, -spilled.bytes);
  spilled.counted = undefined;
  for (const { account, count } of spilled.twins.length ? [] : spilled.holds) {
    const { depth, ended } = account.counts.scope;
    if (count && !ended && !(spilled.counted && spilled.counted.counts.scope.depth < depth)) {
      spilled.counted = account;
    }
  }
  if (spilled.counted) charge(spilled.counted, 0, spilled.bytes);
}

/** Adds a parked resource to the counts, or with -1 takes it off. */
function hold(spilled: SpilledStorage, account: Account, change: 1 | -1): void {
  const { holds } = spilled;
  const entry = holds.find((it) => it.account.counts.scope === account.counts.scope);
  if (entry) entry.count += change;
  else
    spilled.holds = [
      ...holds.filter((it) => !it.account.counts.scope.ended),
      { account, count: 1 },
    ];
  charge(account, change, 0);
  recount(spilled);
}

export class Parking {
  /** The `fusion` module sets it, to park a deferred tensor without computing it. */
  static packUncomputed?: (resource: Resource, sweep: Sweep) => SpilledStorage | undefined;
  private readonly rt: ResourceOwner;
  readonly accounting = new Accounting();

  constructor(rt: ResourceOwner) {
    this.rt = rt;
  }

  /** A copy of a resident's storage. */
  pack(resource: Resource): SpilledStorage {
    const { slot, type } = resource;
    const view = viewAt(this.rt, slot, type);
    let bytes = view.byteLength;
    // Elements that share a string share its copy.
    const copies = new Map<number, Uint8Array>();
    const copyOnce = (string: Uint8Array): Uint8Array => {
      let copy = copies.get(string.byteOffset);
      if (!copy) {
        copy = copyOf(string);
        copies.set(string.byteOffset, copy);
        bytes += copy.length;
      }
      return copy;
    };
    const elements = type.kind === 'S' ? stringsOf(this.rt, view, copyOnce) : view.slice();
    return { elements, bytes, holds: [], counted: undefined, twins: [] };
  }

  /** Parks resources that share one storage. */
  park(sharers: Resource[], sweep: Sweep): void {
    const spilled =
      sharers.find((it) => it.spilled)?.spilled ??
      Parking.packUncomputed?.(sharers[0], sweep) ??
      this.pack(sharers[0]);
    for (const resource of sharers) {
      resource.parkedShape = resource.shape;
      resource.release();
      resource.spilled = spilled;
      resource.account = this.accounting.accountFor(resource.scope, sweep.accounts);
      hold(spilled, resource.account, 1);
    }
  }

  /** Gives a parked resource a handle again, and tells how many more bytes that takes. */
  restore(resource: Resource): number {
    const { rt } = this;
    const { type, shape } = resource;
    const spilled = resource.spilled as SpilledStorage;
    const { isMutable } = resource;
    const [twin] = spilled.twins;
    if (twin) twin.used = rt.clock;
    const handle = twin
      ? createHandle(rt, type, shape, isMutable, twin.slot)
      : upload(rt, type, shape, this.elementsAs(resource), isMutable);
    this.drop(resource);
    resource.slot = handle >> TAG_BITS;
    unlink(resource);
    resource.scope.add(resource);
    // A buffer may change, so nothing may take its storage for the spilled's.
    if (
      spilled.holds.some(({ count }) => count) &&
      !isMutable &&
      spilled.twins.length < MOST_TWINS
    ) {
      resource.spilled = spilled;
      spilled.twins.push(resource);
      recount(spilled);
    }
    return twin ? 0 : spilled.bytes;
  }

  /** A parked resource's elements. Its spilled may have been packed under another dtype. */
  elementsAs(resource: Resource): TypedArray | Uint8Array[] {
    const { spilled, type } = resource;
    const { elements, bytes } = spilled as SpilledStorage;
    if (Array.isArray(elements)) return elements;
    return new type.array(elements.buffer, 0, bytes / type.array.BYTES_PER_ELEMENT);
  }

  /** Parts a resource from its spilled. */
  drop(resource: Resource): void {
    const spilled = resource.spilled as SpilledStorage;
    if (resource.account) {
      hold(spilled, resource.account, -1);
    } else {
      spilled.twins.splice(spilled.twins.indexOf(resource), 1);
      recount(spilled);
    }
    resource.spilled = resource.account = undefined;
  }

  /** Counts a parked resource under an outer scope. */
  move(resource: Resource, scope: Scope): void {
    const spilled = resource.spilled as SpilledStorage;
    hold(spilled, resource.account as Account, -1);
    resource.account = this.accounting.accountFor(scope);
    hold(spilled, resource.account, 1);
  }
}
