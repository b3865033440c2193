// The lifetime of a graph or a stream in linear memory. It ends when it is disposed or collected,
// and like a tensor it is parked when it is idle, so that forgetting it is no leak even where no
// finalizer runs.

import { misuse } from '../../../js/base/errors.js';
import { type Account, charge } from '../../../js/lifetimes/accounting.js';
import type { Evictable } from '../../../js/lifetimes/eviction.js';
import type { Sweep } from '../../../js/lifetimes/parking.js';
import type { Runtime } from '../../../js/lifetimes/runtime.js';
import { Archive } from './archive.js';
import { make } from './native.js';

/** The exports that handle one kind of object. */
export interface Kind {
  bytes(address: number): number;
  archive(address: number): void;
  /** Reads the open archive. A stream is given the address of its graph's session. */
  restore(parent: number): number;
  delete(address: number): void;
}

let forgotten: FinalizationRegistry<Cell> | undefined;

/** The part of an `Owned` that the runtime may hold without keeping the owner alive. */
class Cell implements Evictable {
  readonly rt: Runtime;
  readonly kind: Kind;
  parent: Owned | undefined;
  /** 0 while it is parked, and once it has ended. */
  address = 0;
  parked: { archive: Archive; account: Account; bytes: number } | undefined;
  /** Its owner until that is disposed, and each object whose parent it is. */
  holders = 1;
  residentChildren = 0;
  readonly born: number;
  used: number;
  patience = 0;
  tenured = false;

  constructor(rt: Runtime, kind: Kind, parent?: Owned) {
    this.rt = rt;
    this.kind = kind;
    this.parent = parent;
    this.born = this.used = rt.clock;
  }

  get bytes(): number {
    return this.parked?.bytes ?? this.kind.bytes(this.address);
  }

  get isDependent(): boolean {
    return !!this.parent;
  }

  arrive(owner: Owned, address: number): void {
    this.address = address;
    this.rt.eviction.objects.add(this);
    if (this.parent) this.parent.cell.residentChildren++;
    forgotten ??= new FinalizationRegistry((cell) => cell.end());
    forgotten.register(owner, this, this);
  }

  /** After this, nothing but its owner refers to it. */
  private leave(): void {
    forgotten?.unregister(this);
    if (this.parent) this.parent.cell.residentChildren--;
    this.rt.eviction.objects.delete(this);
    if (!this.rt.disposed) this.kind.delete(this.address);
    this.address = 0;
  }

  park(sweep: Sweep): void {
    if (this.residentChildren) return;
    const { rt, bytes } = this;
    const archive = new Archive();
    rt.heap.withTransfer(archive.writer(sweep.copies), () => this.kind.archive(this.address));
    if (!archive.isWhole) return;
    const account = rt.parking.accounting.accountFor(rt.parkedObjects, sweep.accounts);
    charge(account, 1, bytes);
    this.parked = { archive, account, bytes };
    this.leave();
  }

  dropArchive(): void {
    if (this.parked) charge(this.parked.account, -1, -this.parked.bytes);
    this.parked = undefined;
  }

  end(): void {
    if (this.address) this.leave();
    this.dropArchive();
    this.parent?.cell.release();
    this.parent = undefined;
  }

  release(): void {
    if (!--this.holders) this.end();
  }
}

export class Owned {
  readonly rt: Runtime;
  readonly cell: Cell;
  private disposed = false;

  /** Takes over `address`. The parent lives, and is resident, for as long as this is. */
  constructor(rt: Runtime, kind: Kind, address: number, parent?: Owned) {
    this.rt = rt;
    this.cell = new Cell(rt, kind, parent);
    if (parent) parent.cell.holders++;
    this.cell.arrive(this, address);
  }

  get isDisposed(): boolean {
    return this.disposed || this.rt.disposed;
  }

  /** Inside a public call, and valid until that ends. */
  get address(): number {
    this.rt.checkOpen();
    return this.disposed ? misuse('this graph or stream was disposed') : this.use();
  }

  private use(): number {
    const { rt, cell } = this;
    const parent = cell.parent?.use() ?? 0;
    if (cell.parked) {
      const { archive, bytes } = cell.parked;
      const restore = (): number => cell.kind.restore(parent);
      cell.arrive(
        this,
        make(rt, () => rt.heap.withTransfer(archive.reader(), restore)),
      );
      cell.dropArchive();
      rt.eviction.noteReturn(cell, bytes);
    }
    cell.used = rt.clock;
    return cell.address;
  }

  dispose(): void {
    if (this.disposed) return;
    this.rt.checkNotBorrowing();
    this.disposed = true;
    this.cell.release();
  }
}
