import type { Tally } from './accounting.js';
import { type Dimension, guardedShape, refuseSize, shapeText } from './dimensions.js';
import { type DataOf, type DType, type DTypeInfo, dtypeWithCode, type ViewOf } from './dtypes.js';
import { invalid, misuse, show } from './errors.js';
import { shapeAt } from './header.js';
import type { Parcel } from './parking.js';
import type { Runtime } from './runtime.js';
import { type Link, type Scope, unlink } from './scope.js';

const TRACED = 32;

/**
 * What tensors and buffers have in common: a handle with a lifetime. It is resident (it has a
 * slot), parked (it has a tally) or disposed (neither).
 */
export abstract class Resource<D extends DType = DType> {
  /** @internal */ readonly rt: Runtime;
  /** @internal */ slot: number;
  /** What the library knows of `dtype`; not part of the API. */
  readonly type: DTypeInfo;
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
  /** @internal */ parcel: Parcel | undefined;
  /** @internal */ tally: Tally | undefined;

  /** @internal Takes over a ticket from the wasm module. */
  constructor(rt: Runtime, ticket: number) {
    this.rt = rt;
    this.slot = ticket >> 6;
    this.traced = (ticket & TRACED) !== 0;
    this.type = this.traced ? rt.tracer.dtypeAt(this.slot) : dtypeWithCode(ticket & (TRACED - 1));
    this.scope = rt.scope;
    this.born = rt.clock;
    this.used = rt.clock;
    this.patience = 0;
    this.tenured = false;
    this.unread = rt.lastReuse !== rt.clock;
    this.parkedShape = undefined;
    this.parcel = undefined;
    this.tally = undefined;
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
    return this.staticShape.length;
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
    return this.rt.disposed || (!this.slot && (!this.tally || this.scope.ended));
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
        'a traced tensor has no data: it stands for a value of a later run. Return it instead',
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
    if (this.parcel) this.rt.parking.drop(this);
    this.slot = 0;
    unlink(this);
  }

  /** @internal Outlives a scope that is ending, if that is its own. */
  escape(scope: Scope, outer: Scope): void {
    if (this.scope === scope && !this.isDisposed) this.moveTo(outer);
  }

  /** @internal */
  moveTo(scope: Scope): void {
    if (this.tally) {
      this.rt.parking.move(this, scope);
    } else {
      unlink(this);
      scope.add(this);
    }
    this.scope = scope;
  }
}
