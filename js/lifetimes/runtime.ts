import { DTYPES, type DTypeInfo } from '../base/dtypes.js';
import { checkArray, checkFunction, invalid, misuse, mustBe } from '../base/errors.js';
import { classOf } from '../base/host.js';
import { viewAt } from '../wasm/header.js';
import { Instance } from '../wasm/instance.js';
import type { Loaded } from '../wasm/load.js';
import type { Settings } from '../wasm/options.js';
import type { Pool } from '../wasm/pool.js';
import type { Signature } from '../wasm/signature.js';
import { Eviction } from './eviction.js';
import { Parking } from './parking.js';
import { Resource, type ResourceOwner, type Tracer } from './resource.js';
import { resourcesIn } from './results.js';
import { Scope } from './scope.js';

/**
 * The runtime of the public call in progress. Everyday functions are plain functions that call one
 * another; `Runtime.enter` tells them whose they are.
 */
export let current: Runtime;

/** One wasm instance, and the lifetimes of what JS holds in it. */
export class Runtime extends Instance implements ResourceOwner {
  readonly pool: Pool;
  readonly defaultFloat: DTypeInfo;
  readonly parking: Parking = new Parking(this);
  readonly eviction: Eviction = new Eviction(this);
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
  /** By depth. Those past the current one are spare. */
  private readonly scopes = [this.scope];
  private calls = 0;
  private borrows = 0;

  constructor(loaded: Loaded, settings: Settings) {
    super(loaded);
    this.pool = loaded.linker.pool;
    this.defaultFloat = DTYPES[settings.defaultFloat];
  }

  protected evictAll(): void {
    this.eviction.sweep(true);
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
    this.checkOpen();
    this.checkNotBorrowing();
    const outer = current;
    current = this;
    if (!this.calls++) this.clock++;
    const scope = this.open();
    let result: unknown;
    try {
      result = body(...args);
      if (result instanceof Resource && result.scope !== scope) result = this.share(result);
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
      this.eviction.noteReturn(resource, this.parking.restore(resource));
    }
    resource.touch();
    return resource.slot;
  }

  /** A second handle on a tensor. */
  private share(tensor: Resource): Resource {
    if (tensor.isMutable) return tensor;
    const slot = this.slotOf(tensor);
    return tensor.alike(this.call(() => this.exports.shareHandle(slot)));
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
      if (!resource.isMutable || this.exports.isUnique(slot)) continue;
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
    this.exports = this.heap = this.linker = undefined as never;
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
