import { PublicFunction } from './core/arguments.js';
import type { DType, ViewOf } from './core/dtypes.js';
import { instantiate } from './core/load.js';
import { type ContextOptions, settle } from './core/options.js';
import type { Resource } from './core/resource.js';
import { Runtime } from './core/runtime.js';
import type * as functions from './functions/index.js';
import { installMethods } from './methods.js';
import { type PublicGroup, publicFunctions } from './public.js';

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

interface Lifetimes {
  /** What is in use. */
  readonly features: { readonly relaxedSimd: boolean; readonly threads: number };
  readonly defaultFloat: 'float32' | 'float64';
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

/** One wasm instance and its memory, with every function. Contexts are independent. */
export type Context = Lifetimes & typeof functions;

/** How tests and tools reach the runtime behind a context. */
const RUNTIME = Symbol.for('tensorlet.runtime');

function bind(rt: Runtime, group: PublicGroup): object {
  return Object.fromEntries(
    Object.entries(group).map(([name, member]) => [
      name,
      member instanceof PublicFunction
        ? (...args: unknown[]) => rt.invoke(member, args)
        : bind(rt, member),
    ]),
  );
}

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

/**
 * Loads the wasm module and starts a context.
 * @example
 * const tl = await createContext({ defaultFloat: 'float32' });
 */
export async function createContext(options: ContextOptions = {}): Promise<Context> {
  const settings = settle(options);
  const instance = await instantiate(settings);
  const rt = new Runtime(instance, settings);
  installMethods();
  const context = Object.defineProperty(contextOf(rt, instance.relaxedSimd), RUNTIME, {
    value: rt,
  });
  // V8 keeps so many properties in a slow dictionary, until the object serves as a prototype.
  Object.create(context);
  return context;
}

/** Apart from `createContext`, so that these closures do not hold the instance. */
function contextOf(rt: Runtime, relaxedSimd: boolean): Context {
  const dispose = (): void => rt.dispose();
  return {
    ...(bind(rt, publicFunctions()) as typeof functions),
    get features() {
      return { relaxedSimd, threads: rt.pool.size };
    },
    defaultFloat: rt.defaultFloat.name as Lifetimes['defaultFloat'],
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
}
