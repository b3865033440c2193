// Parking keeps the promise that a forgotten tensor is no leak, even in a loop that never yields,
// where no finalizer runs. A resource moves its bytes to a JS array that only it refers to, and
// gives up its handle. The collector then frees the dead ones, and a live one moves back when it is
// next used. eviction.ts chooses what is parked.
import { Accounting, account, type Tally } from './accounting.js';
import type { TypedArray } from './dtypes.js';
import { copyOf, stringsOf, viewAt } from './header.js';
import type { Resource } from './resource.js';
import type { Runtime } from './runtime.js';
import { type Scope, unlink } from './scope.js';
import { Tensor } from './tensor.js';
import { createHandle, upload } from './upload.js';

/** Finding one among more would be slow, and the others can share the storage of these. */
const MOST_TWINS = 256;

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

/** A storage counts once: in the outermost scope that holds it, unless linear memory has it too. */
function recount(parcel: Parcel): void {
  if (parcel.counted) account(parcel.counted, 0, -parcel.bytes);
  parcel.counted = undefined;
  for (const { tally, count } of parcel.twins.length ? [] : parcel.holds) {
    const { depth, ended } = tally.counts.scope;
    if (count && !ended && !(parcel.counted && parcel.counted.counts.scope.depth < depth)) {
      parcel.counted = tally;
    }
  }
  if (parcel.counted) account(parcel.counted, 0, parcel.bytes);
}

/** Adds a parked resource to the counts, or with -1 takes it off. */
function hold(parcel: Parcel, tally: Tally, change: 1 | -1): void {
  const { holds } = parcel;
  const entry = holds.find((it) => it.tally.counts.scope === tally.counts.scope);
  if (entry) entry.count += change;
  else parcel.holds = [...holds.filter((it) => !it.tally.counts.scope.ended), { tally, count: 1 }];
  account(tally, change, 0);
  recount(parcel);
}

export class Parking {
  private readonly rt: Runtime;
  readonly accounting = new Accounting();

  constructor(rt: Runtime) {
    this.rt = rt;
  }

  private pack({ slot, type }: Resource): Parcel {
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
  park(sharers: Resource[], tallies: Map<Scope, Tally>): void {
    const parcel = sharers.find((it) => it.parcel)?.parcel ?? this.pack(sharers[0]);
    for (const resource of sharers) {
      resource.parkedShape = resource.shape;
      resource.release();
      resource.parcel = parcel;
      resource.tally = this.accounting.tallyFor(resource.scope, tallies);
      hold(parcel, resource.tally, 1);
    }
  }

  /** Gives a parked resource a handle again. */
  restore(resource: Resource): void {
    const { rt } = this;
    const { type, shape } = resource;
    const parcel = resource.parcel as Parcel;
    const isBuffer = !(resource instanceof Tensor);
    const [twin] = parcel.twins;
    if (twin) twin.used = rt.clock;
    const ticket = twin
      ? createHandle(rt, type, shape, isBuffer, twin.slot)
      : upload(rt, type, shape, this.elementsAs(resource), isBuffer);
    this.drop(resource);
    resource.slot = ticket >> 6;
    unlink(resource);
    resource.scope.add(resource);
    // A buffer may change, so nothing may take its storage for the parcel's.
    if (parcel.holds.some(({ count }) => count) && !isBuffer && parcel.twins.length < MOST_TWINS) {
      resource.parcel = parcel;
      parcel.twins.push(resource);
      recount(parcel);
    }
    rt.eviction.noteReturn(resource, twin ? 0 : parcel.bytes);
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
    resource.tally = this.accounting.tallyFor(scope);
    hold(parcel, resource.tally, 1);
  }
}
