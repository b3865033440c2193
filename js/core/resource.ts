import { type DataOf, type DType, type DTypeInfo, dtypeWithCode, type ViewOf } from './dtypes.js';
import { invalid, misuse, show } from './errors.js';
import { shapeAt } from './header.js';
import type { Parcel, Tally } from './parking.js';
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
  /** @internal The call that last used it. */ used: number;
  /** @internal How many calls it may stay unused and still be taken for alive. */
  patience: number;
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
    this.used = rt.clock;
    this.patience = 0;
    this.parkedShape = undefined;
    this.parcel = undefined;
    this.tally = undefined;
    rt.scope.add(this);
  }

  get dtype(): D {
    return this.type.name as D;
  }

  /** Under a trace, a dimension that is not a number is its text, or null when unknown. */
  get shape(): readonly number[] {
    this.checkAlive();
    if (this.traced) return this.rt.tracer.shapeAt(this.slot) as number[];
    return this.slot ? shapeAt(this.rt, this.slot) : [...(this.parkedShape as number[])];
  }

  get rank(): number {
    return this.shape.length;
  }

  /** The number of elements; NaN under a trace that does not know it. */
  get size(): number {
    return this.shape.reduce((size, dim) => size * (dim ?? Number.NaN), 1);
  }

  /** The size of an axis; a negative one counts from the end. */
  dim(axis: number): number {
    const dim = Number.isInteger(axis) ? this.shape.at(axis) : undefined;
    return dim === undefined ? invalid(`axis ${show(axis)} is outside [${this.shape}]`) : dim;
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
