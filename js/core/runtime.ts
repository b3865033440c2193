import type { PublicFunction } from './arguments.js';
import type { Dimension } from './dimensions.js';
import { DTYPES, type DType, type DTypeInfo } from './dtypes.js';
import {
  checkArray,
  checkFunction,
  codeOf,
  invalid,
  misuse,
  mustBe,
  OUT_OF_MEMORY,
  TensorletError,
} from './errors.js';
import { Eviction } from './eviction.js';
import type { Exports } from './exports.js';
import { viewAt } from './header.js';
import type { Heap } from './heap.js';
import { classOf, isSpiderMonkey } from './host.js';
import type { Instance } from './load.js';
import type { Settings } from './options.js';
import { Parking } from './parking.js';
import type { Pool } from './pool.js';
import { Resource } from './resource.js';
import { resourcesIn } from './results.js';
import { Scope } from './scope.js';
import type { Signature } from './signature.js';
import { Tensor } from './tensor.js';
import { encodeText } from './text.js';

/** Tells what is known of the values of a trace. */
export interface Tracer {
  dtypeAt(slot: number): DTypeInfo;
  shapeAt(slot: number): readonly Dimension[];
  factAt(slot: number): { dtype: DType | 'variant' | null; shape: Dimension[] | null };
}

/**
 * The runtime of the public call in progress. Everyday functions are plain functions that call one
 * another; `Runtime.enter` tells them whose they are.
 */
export let current: Runtime;

/** A shape or an index as it goes in the mailbox: its length, then its items. */
export const counted = (items: readonly number[]): number[] => [items.length, ...items];

/** One wasm instance, and the lifetimes of what JS holds in it. */
export class Runtime {
  exports: Exports;
  heap: Heap;
  readonly pool: Pool;
  readonly defaultFloat: DTypeInfo;
  readonly parking = new Parking(this);
  readonly eviction = new Eviction(this);
  /** Holds only the totals of parked graphs and streams. */
  readonly parkedObjects = new Scope(0);
  readonly signatures = new Map<string, Signature>();
  /** Set before any traced handle is made. */
  tracer!: Tracer;
  disposed = false;
  /** Counts public calls. What the current one has used is never parked. */
  clock = 0;
  /** The latest call to read a value that had been read before. */
  lastReuse = -1;
  scope = new Scope(0);
  /** Where the mailbox starts in `heap.f64`. */
  mailbox = 0;
  private mailboxCapacity = 0;
  /** By depth. Those past the current one are spare. */
  private readonly scopes = [this.scope];
  private calls = 0;
  private borrows = 0;
  /** Where the handle table's count and bytes are in `heap.u32`. */
  private readonly usage: number;
  /** The same for the allocator's count. */
  private readonly allocated: number;

  constructor(instance: Instance, settings: Settings) {
    this.exports = instance.exports;
    this.heap = instance.heap;
    this.defaultFloat = DTYPES[settings.defaultFloat];
    this.exports.__wasm_call_ctors();
    this.usage =
      this.exports.start(Math.random() * 2 ** 32, Math.random() * 2 ** 32, isSpiderMonkey()) >>> 2;
    this.allocated = this.exports.allocatedAt() >>> 2;
    this.reserveMailbox(512);
    this.pool = instance.pool;
    if (this.pool.size > 1 && !this.exports.useThreads(this.pool.size)) this.pool.size = 1;
  }

  get residentCount(): number {
    return this.heap.u32[this.usage];
  }

  get residentBytes(): number {
    return this.heap.u32[this.usage + 1];
  }

  /** Everything that is in use in linear memory. */
  get allocatedBytes(): number {
    return this.heap.u32[this.allocated];
  }

  openScopes(): Scope[] {
    return this.scopes.slice(0, this.scope.depth + 1);
  }

  checkOpen(): void {
    if (this.disposed) misuse('the context was disposed');
  }

  checkNotBorrowing(): void {
    if (this.borrows)
      misuse('nothing may be made or disposed inside borrow: do it before or after');
  }

  /**
   * Runs a public call. Whatever it makes is freed but for what it returns, and an argument that
   * it returns as it is comes back as a new handle.
   */
  enter<A extends unknown[], R>(body: (...args: A) => R, ...args: A): R {
    return this.apply(body, args);
  }

  /** The same for a function that a user called, whose arguments are checked first. */
  invoke(fn: PublicFunction, args: unknown[]): unknown {
    try {
      fn.check(args);
      return this.apply(fn.body, args as never[]);
    } catch (error) {
      const explained = fn.explain(error, args);
      if (fn.isAsync) return Promise.reject(explained);
      throw explained;
    }
  }

  private apply<A extends unknown[], R>(body: (...args: A) => R, args: A): R {
    this.checkOpen();
    this.checkNotBorrowing();
    const outer = current;
    current = this;
    if (!this.calls++) this.clock++;
    const scope = this.open();
    let result: unknown;
    try {
      result = body(...args);
      if (result instanceof Tensor && result.scope !== scope) result = this.share(result);
      return result as R;
    } finally {
      current = outer;
      this.calls--;
      this.close(scope, result);
      this.sweepIfDue();
    }
  }

  /** Runs a user's function in a scope of its own. */
  tidy<R>(body: () => R): R {
    this.checkOpen();
    checkCallback('tidy', body);
    const scope = this.open();
    const isOutermost = this.eviction.beginTidy();
    let result: R | undefined;
    try {
      result = checkNotAsync('tidy', body());
      return result;
    } finally {
      if (isOutermost) this.eviction.endTidy(scope);
      this.close(scope, result);
      this.sweepIfDue();
    }
  }

  private open(): Scope {
    const depth = this.scope.depth + 1;
    this.scopes[depth] ??= new Scope(depth);
    this.scope = this.scopes[depth];
    return this.scope;
  }

  private close(scope: Scope, result: unknown): void {
    const outer = this.scopes[scope.depth - 1];
    this.scope = outer;
    if (this.disposed) return;
    if (result instanceof Resource) {
      result.escape(scope, outer);
    } else if (scope.after !== scope || scope.hadParked) {
      for (const kept of resourcesIn(result)) kept.escape(scope, outer);
    }
    while (scope.after !== scope) (scope.after as Resource).release();
    if (scope.hadParked) {
      scope.ended = true;
      this.scopes[scope.depth] = new Scope(scope.depth);
    }
  }

  private sweepIfDue(): void {
    if (!this.calls && !this.borrows && !this.disposed) this.eviction.sweepIfDue();
  }

  /** Takes a resource out of every scope. */
  keep(resource: Resource): void {
    this.checkOwn(resource);
    resource.moveTo(this.scopes[0]);
    resource.tenured = true;
  }

  checkOwn(resource: Resource): void {
    if (!(resource instanceof Resource)) mustBe('the value', 'a tensor or a buffer', resource);
    if (resource.rt !== this) {
      invalid('this value belongs to another context: copy it with tl.tensor(x.data(), x.shape)');
    }
    resource.checkAlive();
  }

  /** The slot of a live resource. It stays resident until the current public call ends. */
  slotOf(resource: Resource): number {
    if (!resource.slot || resource.rt !== this) {
      this.checkOwn(resource);
      this.parking.restore(resource);
    }
    resource.touch();
    return resource.slot;
  }

  share<T extends Tensor>(tensor: T): T {
    const slot = this.slotOf(tensor);
    const ticket = this.call(() => this.exports.shareHandle(slot));
    return new Tensor(this, ticket) as T;
  }

  borrow<V, R>(resources: readonly Resource[], use: (views: V) => R, single = false): R {
    checkCallback('borrow', use);
    checkArray('what is borrowed', resources);
    if (!this.calls && !this.borrows) this.clock++;
    for (const resource of resources) {
      this.checkOwn(resource);
      resource.checkHasData();
      if (resource.dtype === 'string') invalid('strings cannot be borrowed: use bytes()');
      if (!resource.slot) this.checkNotBorrowing();
      const slot = this.slotOf(resource);
      if (resource instanceof Tensor || this.exports.isUnique(slot)) continue;
      this.checkNotBorrowing();
      this.call(() => this.exports.unshare(slot));
    }
    const views = resources.map((resource) => viewAt(this, resource.slot, resource.type));
    this.borrows++;
    try {
      return checkNotAsync('borrow', use((single ? views[0] : views) as V));
    } finally {
      this.borrows--;
      this.sweepIfDue();
    }
  }

  /**
   * Calls an export that returns a status, with any `request` in the mailbox, and throws if it is
   * an error. It may call it twice.
   */
  call(attempt: () => number, request?: readonly number[]): number {
    if (request) this.post(request);
    const status = attempt();
    return status < 0 ? this.recover(status, attempt, request) : status;
  }

  /** After a failure: makes room and tries again where that may help, and else throws. */
  recover(status: number, attempt: () => number, request: readonly number[] = []): number {
    this.findMailbox();
    this.post(request);
    const result = status === OUT_OF_MEMORY && this.makeRoom() ? attempt() : status;
    this.findMailbox();
    if (result >= 0) return result;
    throw new TensorletError(codeOf(result), this.heap.text(this.exports.message()));
  }

  /** Whether another try may succeed. Nothing moves for a request that could never fit. */
  private makeRoom(): boolean {
    const refused = this.exports.takeRefusedBytes();
    if (!refused || refused >= this.heap.limit) return false;
    this.eviction.sweep(true);
    this.exports.compact();
    this.findMailbox();
    return true;
  }

  /** As `call`, for an export that returns an address, or 0 when out of memory. */
  private callForAddress(attempt: () => number): number {
    return this.call(() => attempt() >>> 0 || OUT_OF_MEMORY);
  }

  reserveMailbox(count: number): void {
    if (count > this.mailboxCapacity) this.growMailbox(count);
  }

  private growMailbox(count: number): void {
    this.mailbox = this.callForAddress(() => this.exports.reserveMailbox(count)) / 8;
    this.mailboxCapacity = count;
  }

  /** Where the mailbox starts in `heap.f64`. Call it after any export that may grow the mailbox. */
  findMailbox(): number {
    this.mailbox = (this.exports.mailbox() >>> 0) / 8;
    return this.mailbox;
  }

  private post(request: readonly number[]): void {
    this.reserveMailbox(request.length);
    const { f64 } = this.heap;
    for (let i = 0; i < request.length; i++) f64[this.mailbox + i] = request[i];
  }

  /** A copy of the first numbers in the mailbox. */
  readMailbox(count: number): number[] {
    const start = this.findMailbox();
    const numbers: number[] = [];
    for (let i = 0; i < count; i++) numbers.push(this.heap.f64[start + i]);
    return numbers;
  }

  /** Lends `use` a block of linear memory. */
  withBlock<R>(bytes: number, use: (address: number) => R): R {
    const address = this.callForAddress(() => this.exports.allocate(bytes));
    try {
      return use(address);
    } finally {
      this.exports.free(address);
    }
  }

  /** Lends `use` a C string. */
  withText<R>(text: string, use: (address: number) => R): R {
    if (typeof text !== 'string' || text.includes('\0')) mustBe('a name', 'text with no NUL', text);
    const bytes = encodeText(`${text}\0`);
    return this.withBlock(bytes.length, (address) => {
      this.heap.u8.set(bytes, address);
      return use(address);
    });
  }

  /** Lets go of the instance, so that tensors still held do not keep its memory alive. */
  dispose(): void {
    this.checkNotBorrowing();
    if (this.calls) misuse('a context cannot be disposed from inside one of its own calls');
    if (this.disposed) return;
    for (const scope of this.openScopes()) {
      while (scope.after !== scope) (scope.after as Resource).forget();
    }
    this.eviction.objects.clear();
    this.pool.stop();
    this.disposed = true;
    this.exports = this.heap = undefined as never;
  }
}

function checkCallback(caller: string, callback: unknown): void {
  checkFunction(caller, callback);
  if (classOf(callback) === 'AsyncFunction') refuseAsync(caller);
}

function checkNotAsync<R>(caller: string, result: R): R {
  if (typeof (result as PromiseLike<unknown>)?.then === 'function') refuseAsync(caller);
  return result;
}

function refuseAsync(caller: string): never {
  misuse(`${caller} ends when its function returns, so the function cannot be async`);
}
