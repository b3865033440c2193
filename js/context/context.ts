import type { DefaultFloat, DType, ViewOf } from '../base/dtypes.js';
import { invalid } from '../base/errors.js';
import type { CoreFunctions } from '../generated/core.types.js';
import type { Resource } from '../lifetimes/resource.js';
import type { Runtime } from '../lifetimes/runtime.js';
import { PublicFunction } from './arguments.js';
import { installMethods } from './methods.js';
import { addMember, type Members, type ModuleCode } from './module.js';

export interface MemoryInfo {
  /** Tensors and buffers not yet disposed or collected. */
  tensors: number;
  /** The bytes that they hold, shared storage once, with the text of strings. */
  bytes: number;
  /** Graphs, streams and the traces of compiled functions, not yet disposed or collected. */
  graphs: number;
  /** What those hold beyond `bytes`: nodes, weights, plans and state. */
  graphBytes: number;
  /** Working space that is kept for the next call. */
  workspaceBytes: number;
  /** The size of linear memory. */
  heapBytes: number;
}

type Views<T> = {
  [K in keyof T]: T[K] extends { dtype: infer D extends DType } ? ViewOf<D> : never;
};

/** One wasm instance and its memory, with the functions of the core. Contexts are independent. */
export interface CoreContext<F extends DefaultFloat = DefaultFloat>
  extends CoreFunctions<F>,
    Lifetimes<F> {}

interface Lifetimes<F extends DefaultFloat> {
  /** What is in use. */
  readonly features: { readonly relaxedSimd: boolean; readonly threads: number };
  readonly defaultFloat: F;
  /**
   * What the context holds.
   * @example
   * tl.memory().tensors; // 0
   */
  memory(): MemoryInfo;
  /**
   * Frees what `body` makes, except what it returns, nested in arrays and objects too.
   * @example
   * tl.tidy(() => tl.ones([2]).mul(3).sum()); // 6
   */
  tidy<R>(body: () => R): R;
  /**
   * Takes a tensor or a buffer out of every enclosing `tidy`.
   * @example
   * const cache = [];
   * tl.tidy(() => void cache.push(tl.keep(tl.ones([1]))));
   * cache[0]; // [1]
   */
  keep<T extends Resource>(value: T): T;
  /**
   * Lends typed arrays straight over linear memory. Only those of buffers may be written.
   * @example
   * tl.borrow([tl.tensor([1, 2])], ([view]) => view[1]); // 2
   */
  borrow<const T extends readonly Resource[], R>(values: T, use: (views: Views<T>) => R): R;
  /**
   * Lets go of everything, workers too.
   * @example
   * tl.dispose();
   */
  dispose(): void;
  [Symbol.dispose](): void;
}

/** How tests and tools reach the runtime behind a context. */
const RUNTIME = Symbol.for('tensorlet.runtime');

function memoryOf(rt: Runtime): MemoryInfo {
  if (rt.disposed) {
    return { tensors: 0, bytes: 0, graphs: 0, graphBytes: 0, workspaceBytes: 0, heapBytes: 0 };
  }
  rt.exports.forgetConstants();
  const { objects } = rt.eviction;
  const info = {
    tensors: rt.residentCount,
    bytes: rt.residentBytes,
    graphs: objects.size + rt.parkedObjects.parkedCount,
    graphBytes: rt.parkedObjects.parkedBytes,
    workspaceBytes: rt.exports.workspaceBytes(),
    heapBytes: rt.heap.u8.length,
  };
  for (const object of objects) info.graphBytes += object.bytes;
  for (const scope of rt.openScopes()) {
    info.tensors += scope.parkedCount;
    info.bytes += scope.parkedBytes;
  }
  return info;
}

/** A context with the functions of these modules, added to `members`. */
export function makeContext(
  rt: Runtime,
  relaxedSimd: boolean,
  modules: readonly ModuleCode[],
  members: Members = {},
): unknown {
  installMethods(modules);
  for (const code of modules) {
    for (const entry of code.functions) {
      const fn = new PublicFunction(entry);
      const [path] = entry;
      addMember(members, path, (...args: unknown[]) => fn.call(rt, ...args));
    }
  }
  function dispose(...given: unknown[]): void {
    // In TF.js this frees tensors.
    if (given.length)
      invalid('dispose ends the whole context, and takes no argument: use x.dispose()');
    rt.dispose();
  }
  const context: Lifetimes<DefaultFloat> = {
    ...members,
    get features() {
      return { relaxedSimd, threads: rt.pool.size };
    },
    defaultFloat: rt.defaultFloat.name as DefaultFloat,
    memory: () => memoryOf(rt),
    tidy: (body) => rt.tidy(body),
    keep(value) {
      rt.keep(value);
      return value;
    },
    borrow: (values, use) => rt.borrow(values, use),
    dispose,
    [Symbol.dispose]: dispose,
  };
  Object.defineProperty(context, RUNTIME, { value: rt });
  // V8 keeps so many properties in a slow dictionary, until the object serves as a prototype.
  Object.create(context);
  return context;
}
