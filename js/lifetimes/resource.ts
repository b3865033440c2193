/// <reference lib="esnext.disposable" preserve="true" />
import { type Dimension, guardedShape, refuseSize, shapeText } from '../base/dimensions.js';
import {
  type DataOf,
  type DType,
  type DTypeInfo,
  dtypeWithCode,
  type TypedArray,
  type ViewOf,
} from '../base/dtypes.js';
import { invalid, misuse, show } from '../base/errors.js';
import { TAG_BITS, TAG_TRACED } from '../generated/constants.js';
import { rankAt, shapeAt } from '../wasm/header.js';
import type { Instance } from '../wasm/instance.js';
import type { Account } from './accounting.js';
import { type Link, type Scope, unlink } from './scope.js';

/** Tells what is known of the values of a trace. */
export interface Tracer {
  /** How many gradient tapes are open. */
  readonly tapes: number;
  dtypeAt(slot: number): DTypeInfo;
  shapeAt(slot: number): readonly Dimension[];
  factAt(slot: number): { dtype: DType | 'variant' | null; shape: Dimension[] | null };
  /** Refuses, for the parameter of that name, a tensor that a plain number cannot stand for. */
  checkConstant(name: string, value: Resource): void;
}

/** What a resource needs of the runtime, which says what each member is. */
export interface ResourceOwner extends Instance {
  readonly disposed: boolean;
  readonly clock: number;
  lastReuse: number;
  readonly scope: Scope;
  readonly tracer: Tracer;
  readonly parking: { drop(resource: Resource): void; move(resource: Resource, to: Scope): void };
  checkOpen(): void;
  checkNotBorrowing(): void;
  borrow<V, R>(resources: readonly Resource[], use: (views: V) => R, single: boolean): R;
}

/** The bytes of one storage, for every parked resource that shared it. */
export interface SpilledStorage {
  readonly elements: TypedArray | Uint8Array[];
  readonly bytes: number;
  /** How many parked resources of each scope refer to it. */
  holds: { account: Account; count: number }[];
  /** Where its bytes are counted, if they are. */
  counted: Account | undefined;
  /** Those that have come back, whose storage the others can share again. */
  readonly twins: Resource[];
}

/**
 * What tensors and buffers have in common: a handle with a lifetime. It is resident (it has a
 * slot), parked (it has an account) or disposed (neither).
 */
export abstract class Resource<D extends DType = DType> {
  /** @internal */ readonly rt: ResourceOwner;
  /** @internal */ slot: number;
  /** @internal */ readonly type: DTypeInfo;
  /** @internal */ readonly traced: boolean;
  /** @internal */ scope: Scope;
  /** @internal */ before!: Link;
  /** @internal */ after!: Link;
  // Its `History`, for eviction.ts.
  /** @internal */ readonly born: number;
  /** @internal */ used: number;
  /** @internal */ patience: number;
  /** @internal */ tenured: boolean;
  /** @internal Neither it nor any value that it was made from has been used for anything else. */
  unread: boolean;
  /** @internal */ parkedShape: readonly number[] | undefined;
  /** @internal */ spilled: SpilledStorage | undefined;
  /** @internal */ account: Account | undefined;

  /** @internal Takes over a tagged handle from the wasm module. */
  constructor(rt: ResourceOwner, handle: number) {
    this.rt = rt;
    this.slot = handle >> TAG_BITS;
    this.traced = (handle & TAG_TRACED) !== 0;
    this.type = this.traced
      ? rt.tracer.dtypeAt(this.slot)
      : dtypeWithCode(handle & (TAG_TRACED - 1));
    this.scope = rt.scope;
    this.born = rt.clock;
    this.used = rt.clock;
    this.patience = 0;
    this.tenured = false;
    this.unread = rt.lastReuse !== rt.clock;
    this.parkedShape = undefined;
    this.spilled = undefined;
    this.account = undefined;
    rt.scope.add(this);
  }

  get dtype(): D {
    return this.type.name as D;
  }

  /** Under a trace, it is an error to use a size that is not known until the graph runs. */
  get shape(): readonly number[] {
    return this.traced ? guardedShape(this.staticShape) : (this.staticShape as number[]);
  }

  /** As `shape`, but a size that a trace does not know is its name, or null if it has none. */
  get staticShape(): readonly Dimension[] {
    this.checkAlive();
    if (this.traced) return this.rt.tracer.shapeAt(this.slot);
    return this.slot ? shapeAt(this.rt, this.slot) : [...(this.parkedShape as number[])];
  }

  get rank(): number {
    return this.slot && !this.traced ? rankAt(this.rt, this.slot) : this.staticShape.length;
  }

  /** The number of elements. */
  get size(): number {
    const dims = this.staticShape;
    if (dims.includes(0)) return 0;
    let size = 1;
    for (const dim of dims) {
      size *= typeof dim === 'number' ? dim : refuseSize(`the size of ${shapeText(dims)}`);
    }
    return size;
  }

  /** The size of an axis; a negative one counts from the end. */
  dim(axis: number): number {
    const { shape } = this;
    const dim = Number.isInteger(axis) ? shape.at(axis) : undefined;
    return dim ?? invalid(`axis ${show(axis)} is outside ${shapeText(this.staticShape)}`);
  }

  get isDisposed(): boolean {
    return this.rt.disposed || (!this.slot && (!this.account || this.scope.ended));
  }

  /** Lends a typed array straight over linear memory, valid inside the callback. */
  borrow<R>(use: (view: ViewOf<D>) => R): R {
    return this.rt.borrow([this], use, true);
  }

  /** A flat copy of the values. */
  abstract data(): DataOf[D];

  /** Frees it now. Twice is harmless, and so is never. */
  dispose(): void {
    if (this.isDisposed) return;
    this.rt.checkNotBorrowing();
    this.release();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal Whether it is a buffer. */
  abstract get isMutable(): boolean;

  /** @internal Another of its class, on a tagged handle. */
  abstract alike(handle: number): this;

  /** Vue and its like wrap no object that has a tag in their proxies. */
  abstract get [Symbol.toStringTag](): string;

  /** @internal Notes that the current call uses it. */
  touch(): void {
    const { rt } = this;
    if (this.used === rt.clock) return;
    if (!this.unread) rt.lastReuse = rt.clock;
    this.unread = false;
    this.used = rt.clock;
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }

  /** @internal */
  checkHasData(): void {
    this.checkAlive();
    if (this.traced) {
      misuse(
        'a traced tensor has no data: it stands for a value of a later run. Use its methods, not operators, and return it',
      );
    }
  }

  /** @internal */
  checkAlive(): void {
    if (!this.isDisposed) return;
    this.rt.checkOpen();
    misuse(
      `this ${this.dtype} value was disposed or frozen: to keep one made in a tidy, return it or tl.keep it`,
    );
  }

  /** @internal */
  release(): void {
    if (this.slot) this.rt.exports.releaseHandle(this.slot);
    this.forget();
  }

  /** @internal Ends it when its handle has gone already. */
  forget(): void {
    if (this.spilled) this.rt.parking.drop(this);
    this.slot = 0;
    unlink(this);
  }

  /** @internal Outlives a scope that is ending, if that is its own. */
  escape(scope: Scope, outer: Scope): void {
    if (this.scope === scope && !this.isDisposed) this.moveTo(outer);
  }

  /** @internal */
  moveTo(scope: Scope): void {
    if (this.account) {
      this.rt.parking.move(this, scope);
    } else {
      unlink(this);
      scope.add(this);
    }
    this.scope = scope;
  }
}
