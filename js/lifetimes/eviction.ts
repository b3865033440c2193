// Chooses what leaves linear memory, and when.
//
// Nothing tells a forgotten value from an idle one until the program yields, so this guesses, as a
// generational collector does. Most values die young: past the latest few, they are parked. One
// that shows a sign of life is tenured, and stays until the tenured ones fill a much larger budget.
// A wrong guess costs a copy or some memory, and never a result.
import { storageAt } from '../wasm/header.js';
import type { Parking, Sweep } from './parking.js';
import type { Resource, ResourceOwner } from './resource.js';
import type { Scope } from './scope.js';

type Owner = ResourceOwner & { readonly parking: Parking; openScopes(): Scope[] };

/** A sweep leaves this much of the young, and the next comes after as much again. */
const YOUNG_BYTES = 48 << 20;
const YOUNG_HANDLES = 8192;
const YOUNG_OBJECTS = 512;
const TENURED_BYTES = 1280 << 20;
/** How many more handles and objects may stay if they are tenured. */
const TENURED_COUNT_FACTOR = 8;
/** A value that is in use over this many calls is tenured. */
const TENURE_CALLS = 64;
/** New data is tenured while it waits for its first use, unless it would come back in no time. */
const LEAST_NEW_DATA_BYTES = 64 << 10;
/** From this size, the latest few of each power of two stay, whatever came after them. */
const LARGE_BYTES = 16 << 20;
const LARGE_VALUES = 3;
/** One that comes back is spared until it has been idle this many times as long as it was. */
const PATIENCE = 4;
/** A tidy will free what it makes, so nothing is parked until it holds this much... */
const TIDY_BYTES = 192 << 20;
/** ... or this many values like its largest. */
const TIDY_VALUES = 32;

/** What is known of how something is used. Times count public calls. */
export interface History {
  readonly born: number;
  used: number;
  /** How many calls it may stay unused and still be taken for alive. */
  patience: number;
  tenured: boolean;
}

/** A graph or a stream in linear memory. */
export interface Evictable extends History {
  readonly bytes: number;
  /** Whether it needs another to be resident, and so must leave first. */
  readonly isDependent: boolean;
  /** It may refuse. */
  park(sweep: Sweep): void;
}

/** The resources on one storage, or else one object. */
interface Candidate {
  used: number;
  readonly sharers: Resource[];
  readonly object?: Evictable;
}

/** The outermost tidy that is open. */
interface Tidy {
  readonly startBytes: number;
  lastBytes: number;
  /** The most that one call has added. */
  largestStep: number;
  /** It has outgrown its allowance, and is swept as any other code is. */
  swept: boolean;
}

export class Eviction {
  private readonly rt: Owner;
  readonly objects = new Set<Evictable>();
  /** A sweep is due past any of these. */
  private mostBytes = 2 * YOUNG_BYTES;
  private mostHandles = 2 * YOUNG_HANDLES;
  private mostObjects = 2 * YOUNG_OBJECTS;
  private tidy: Tidy | undefined;
  /** The size of a tidy that was swept and then ended, so that the next like it is not. */
  private learntTidyBytes = 0;

  constructor(rt: Owner) {
    this.rt = rt;
  }

  private get isDue(): boolean {
    const { rt } = this;
    return (
      rt.allocatedBytes > this.mostBytes ||
      rt.residentCount > this.mostHandles ||
      this.objects.size > this.mostObjects
    );
  }

  /** Call it between public calls. */
  sweepIfDue(): void {
    if (this.isDue && !this.waitsForTidy()) this.sweep(false);
  }

  /** Whether that opened the outermost tidy, which `endTidy` must then end. */
  beginTidy(): boolean {
    if (this.tidy) return false;
    const startBytes = this.rt.allocatedBytes;
    this.tidy = { startBytes, lastBytes: this.mostBytes, largestStep: 0, swept: false };
    return true;
  }

  /** Call it before the scope frees what it holds. */
  endTidy(scope: Scope): void {
    const tidy = this.tidy as Tidy;
    this.tidy = undefined;
    if (!tidy.swept || this.rt.disposed) return;
    const bytes = this.rt.allocatedBytes - tidy.startBytes + scope.parkedBytes;
    if (bytes <= this.rt.heap.limit / 2) this.learntTidyBytes = 1.25 * bytes;
  }

  private waitsForTidy(): boolean {
    const { tidy, rt } = this;
    if (!tidy || tidy.swept || this.objects.size > this.mostObjects) return false;
    const bytes = rt.allocatedBytes;
    tidy.largestStep = Math.max(tidy.largestStep, bytes - tidy.lastBytes);
    tidy.lastBytes = bytes;
    const allowance = Math.max(TIDY_BYTES, TIDY_VALUES * tidy.largestStep, this.learntTidyBytes);
    tidy.swept = bytes - tidy.startBytes > Math.min(allowance, rt.heap.limit / 2);
    return !tidy.swept;
  }

  /** Something that was parked is resident again, and takes that many more bytes. */
  noteReturn(history: History, bytes: number): void {
    history.patience = PATIENCE * (this.rt.clock - history.used);
    history.tenured = true;
    this.mostHandles++;
    this.mostBytes += bytes;
  }

  /**
   * Parks what seems forgotten or, with `all`, everything but what the current call uses.
   */
  sweep(all: boolean): void {
    const { rt } = this;
    const storages = this.residentStorages();
    const sweep: Sweep = { storages, accounts: new Map(), copies: new Map() };
    const stays = this.budget();
    const leaving: Evictable[] = [];
    const isIdle = (it: History): boolean => rt.clock - it.used > (all ? 0 : it.patience);
    try {
      for (const candidate of this.candidatesByLastUse(storages.values())) {
        const { sharers, object } = candidate;
        const idle = sharers.filter(isIdle);
        if (object) {
          if (isIdle(object) && (all || !stays(candidate))) leaving.push(object);
        } else if (idle.length === sharers.length) {
          if (all || !stays(candidate)) rt.parking.park(sharers, sweep);
        } else if (idle.length > YOUNG_HANDLES) {
          // The storage stays, but handles on it that pile up must still go.
          rt.parking.park(idle, sweep);
        }
      }
      for (const object of leaving) if (object.isDependent) object.park(sweep);
      for (const object of leaving) if (!object.isDependent) object.park(sweep);
    } catch (error) {
      // The host has no room for another copy, so the rest stays.
      if (!(error instanceof RangeError)) throw error;
    }
    this.mostBytes = rt.allocatedBytes + YOUNG_BYTES;
    this.mostHandles = rt.residentCount * 1.5 + YOUNG_HANDLES;
    this.mostObjects = this.objects.size * 1.5 + YOUNG_OBJECTS;
  }

  /** Tells, of one idle candidate after another from the latest used, whether it may stay. */
  private budget(): (candidate: Candidate) => boolean {
    const { rt } = this;
    let tenuredRoom = Math.min(TENURED_BYTES, rt.heap.limit / 3);
    let youngRoom = YOUNG_BYTES;
    let handles = 0;
    let objects = 0;
    const larges: number[] = [];
    const isLatestOfItsSize = (bytes: number): boolean => {
      const power = Math.floor(Math.log2(bytes));
      larges[power] = (larges[power] ?? 0) + 1;
      return larges[power] <= LARGE_VALUES;
    };
    return ({ sharers, object }) => {
      const histories: History[] = object ? [object] : sharers;
      const bytes = object ? object.bytes : rt.exports.totalBytes(sharers[0].slot);
      const isLarge = bytes >= LARGE_BYTES && isLatestOfItsSize(bytes);
      let tenured = histories.some((it) => it.tenured || it.used - it.born >= TENURE_CALLS);
      handles += sharers.length;
      objects += Number(!!object);
      const scale = tenured ? TENURED_COUNT_FACTOR : 1;
      if (handles > scale * YOUNG_HANDLES || objects > scale * YOUNG_OBJECTS) return false;
      if (!tenured) {
        youngRoom -= bytes;
        if (youngRoom >= 0) return true;
        tenured = bytes >= LEAST_NEW_DATA_BYTES && sharers.some(isNewData);
        histories[0].tenured = tenured;
      }
      if (!(tenured || isLarge) || bytes > tenuredRoom) return false;
      tenuredRoom -= bytes;
      return true;
    };
  }

  private residentStorages(): Map<number, Candidate> {
    const storages = new Map<number, Candidate>();
    for (const scope of this.rt.openScopes()) {
      for (const resource of scope as Iterable<Resource>) {
        if (resource.traced) continue;
        const key = storageAt(this.rt, resource.slot);
        const storage = storages.get(key) ?? { used: 0, sharers: [] };
        storage.used = Math.max(storage.used, resource.used);
        storage.sharers.push(resource);
        storages.set(key, storage);
      }
    }
    return storages;
  }

  private candidatesByLastUse(storages: Iterable<Candidate>): Candidate[] {
    const objects = Array.from(this.objects, (object) => ({
      used: object.used,
      sharers: [],
      object,
    }));
    return [...storages, ...objects].sort((a, b) => b.used - a.used);
  }
}

/** A gigabyte of strings is far more often forgotten than held. */
const isNewData = (resource: Resource): boolean => resource.unread && resource.type.kind !== 'S';
