// Parking keeps the promise that a forgotten tensor is no leak, even in a loop that never yields,
// where no finalizer runs. Resources that have not been used lately move their bytes to a JS array
// that only they refer to, and give up their handles. The collector then frees the dead ones, and
// a live one moves back when it is next used.
import type { TypedArray } from './dtypes.js';
import { copyOf, sizeAt, storageAt, stringsOf, viewAt } from './header.js';
import type { Resource } from './resource.js';
import type { Runtime } from './runtime.js';
import { type Scope, unlink } from './scope.js';
import { Tensor } from './tensor.js';
import { createHandle, upload } from './upload.js';

/** A sweep leaves this much of what was used last, and the next comes after as much again. */
const SPARED_BYTES = 48 << 20;
const SPARED_COUNT = 8192;
/** One that comes back is spared until it has been idle this many times as long as it was. */
const PATIENCE = 4;
/** One that comes back within this many calls shows that the working set is larger than thought. */
const WORKING_SET_CALLS = 64;
/** Finalizer records are not freed until the loop yields, so small resources share one. */
const TALLY_COUNT = 256;
const TALLY_BYTES = 64 << 10;
/** Strings take more than their pointers, by an amount that only reading them would tell. */
const GUESSED_STRING_BYTES = 64;

interface Books {
  readonly scope: Scope;
  count: number;
  bytes: number;
}

/** Counts a group of parked resources until all of them are collected. */
export interface Tally {
  readonly books: Books;
}

/** The bytes of one storage, for every parked resource that shared it. */
export interface Parcel {
  readonly elements: TypedArray | Uint8Array[];
  readonly bytes: number;
  /** How many parked resources of each scope refer to it. */
  holds: { tally: Tally; count: number }[];
  /** Where its bytes are counted, if they are. */
  counted: Tally | undefined;
  /** Those that have come back, whose storage the others can share again. */
  readonly twins: Resource[];
}

function book({ books }: Tally, count: number, bytes: number): void {
  books.count += count;
  books.bytes += bytes;
  books.scope.parkedCount += count;
  books.scope.parkedBytes += bytes;
}

/** A storage counts once: in the outermost scope that holds it, unless linear memory has it too. */
function recount(parcel: Parcel): void {
  if (parcel.counted) book(parcel.counted, 0, -parcel.bytes);
  parcel.counted = undefined;
  for (const { tally, count } of parcel.twins.length ? [] : parcel.holds) {
    const { depth, ended } = tally.books.scope;
    if (count && !ended && !(parcel.counted && parcel.counted.books.scope.depth < depth)) {
      parcel.counted = tally;
    }
  }
  if (parcel.counted) book(parcel.counted, 0, parcel.bytes);
}

/** Adds a parked resource to the books, or with -1 takes it off. */
function hold(parcel: Parcel, tally: Tally, change: 1 | -1): void {
  const { holds } = parcel;
  const entry = holds.find((it) => it.tally.books.scope === tally.books.scope);
  if (entry) entry.count += change;
  else parcel.holds = [...holds.filter((it) => !it.tally.books.scope.ended), { tally, count: 1 }];
  book(tally, change, 0);
  recount(parcel);
}

export class Parking {
  private readonly rt: Runtime;
  private readonly collected = new FinalizationRegistry<Books>((books) =>
    book({ books }, -books.count, -books.bytes),
  );
  private sparedBytes = SPARED_BYTES;
  /** A sweep is due when the resident resources pass either. */
  mostBytes = 2 * SPARED_BYTES;
  mostCount = 2 * SPARED_COUNT;

  constructor(rt: Runtime) {
    this.rt = rt;
  }

  /**
   * Parks what was used longest ago or, with `all`, everything but what the current call uses.
   * Returns whether it parked anything.
   */
  sweep(all: boolean): boolean {
    const { rt } = this;
    const tallies = new Map<Scope, Tally>();
    let bytes = 0;
    let count = 0;
    for (const sharers of this.storagesByLastUse()) {
      if (sharers.some((it) => rt.clock - it.used <= (all ? 0 : it.patience))) {
        // The storage stays, but handles on it that pile up must still go.
        const idle = sharers.filter((it) => rt.clock - it.used > it.patience);
        if (idle.length > SPARED_COUNT) this.park(idle, tallies);
        continue;
      }
      const { slot, type } = sharers[0];
      bytes += sizeAt(rt, slot) * (type.kind === 'S' ? GUESSED_STRING_BYTES : type.width);
      count += sharers.length;
      if (all || bytes > this.sparedBytes || count > SPARED_COUNT) this.park(sharers, tallies);
    }
    this.sparedBytes = Math.max(SPARED_BYTES, this.sparedBytes * 0.9);
    this.mostBytes = rt.residentBytes + SPARED_BYTES;
    this.mostCount = rt.residentCount * 1.5 + SPARED_COUNT;
    return tallies.size > 0;
  }

  /** The resident resources of each storage, the latest used first. */
  private storagesByLastUse(): Resource[][] {
    const storages = new Map<number, { used: number; sharers: Resource[] }>();
    for (const scope of this.rt.openScopes()) {
      for (const resource of scope) {
        if (resource.traced) continue;
        const key = storageAt(this.rt, resource.slot);
        const storage = storages.get(key) ?? { used: 0, sharers: [] };
        storage.used = Math.max(storage.used, resource.used);
        storage.sharers.push(resource);
        storages.set(key, storage);
      }
    }
    return [...storages.values()].sort((a, b) => b.used - a.used).map(({ sharers }) => sharers);
  }

  private tallyFor(scope: Scope, open = new Map<Scope, Tally>()): Tally {
    let tally = open.get(scope);
    if (!tally || tally.books.count >= TALLY_COUNT || tally.books.bytes >= TALLY_BYTES) {
      tally = { books: { scope, count: 0, bytes: 0 } };
      this.collected.register(tally, tally.books);
      open.set(scope, tally);
      scope.hadParked = true;
    }
    return tally;
  }

  private pack({ slot, type }: Resource): Parcel {
    const view = viewAt(this.rt, slot, type);
    const elements = type.kind === 'S' ? stringsOf(this.rt, view, copyOf) : view.slice();
    return { elements, bytes: view.byteLength, holds: [], counted: undefined, twins: [] };
  }

  private park(sharers: Resource[], tallies: Map<Scope, Tally>): void {
    const parcel = sharers.find((it) => it.parcel)?.parcel ?? this.pack(sharers[0]);
    for (const resource of sharers) {
      resource.parkedShape = resource.shape;
      resource.release();
      resource.parcel = parcel;
      resource.tally = this.tallyFor(resource.scope, tallies);
      hold(parcel, resource.tally, 1);
    }
  }

  /** Gives a parked resource a handle again. */
  restore(resource: Resource): void {
    const { rt } = this;
    const { type, shape } = resource;
    const parcel = resource.parcel as Parcel;
    const isBuffer = !(resource instanceof Tensor);
    const idle = rt.clock - resource.used;
    const [twin] = parcel.twins;
    if (twin) twin.used = rt.clock;
    const ticket = twin
      ? createHandle(rt, type, shape, isBuffer, twin.slot)
      : upload(rt, type, shape, this.elementsAs(resource), isBuffer);
    this.drop(resource);
    resource.slot = ticket >> 6;
    resource.patience = PATIENCE * idle;
    unlink(resource);
    resource.scope.add(resource);
    // A buffer may change, so nothing may take its storage for the parcel's.
    if (parcel.holds.some(({ count }) => count) && !isBuffer && parcel.twins.length < TALLY_COUNT) {
      resource.parcel = parcel;
      parcel.twins.push(resource);
      recount(parcel);
    }
    this.mostCount++;
    this.mostBytes += twin ? 0 : parcel.bytes;
    if (idle < WORKING_SET_CALLS && !twin) this.sparedBytes += parcel.bytes;
  }

  /** A parked resource's elements. Its parcel may have been packed under another dtype. */
  elementsAs(resource: Resource): TypedArray | Uint8Array[] {
    const { parcel, type } = resource;
    const { elements, bytes } = parcel as Parcel;
    if (Array.isArray(elements)) return elements;
    return new type.array(elements.buffer, 0, bytes / type.array.BYTES_PER_ELEMENT);
  }

  /** Parts a resource from its parcel. */
  drop(resource: Resource): void {
    const parcel = resource.parcel as Parcel;
    if (resource.tally) {
      hold(parcel, resource.tally, -1);
    } else {
      parcel.twins.splice(parcel.twins.indexOf(resource), 1);
      recount(parcel);
    }
    resource.parcel = resource.tally = undefined;
  }

  /** Counts a parked resource under an outer scope. */
  move(resource: Resource, scope: Scope): void {
    const parcel = resource.parcel as Parcel;
    hold(parcel, resource.tally as Tally, -1);
    resource.tally = this.tallyFor(scope);
    hold(parcel, resource.tally, 1);
  }
}
