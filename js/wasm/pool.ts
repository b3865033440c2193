// Starts and ends the workers of src/base/parallel_pool.c.
import { nodeModule } from '../base/host.js';
import type { SideModule } from './link.js';

/** What a worker is sent when it starts, and again whenever another module is linked. */
export interface WorkerOrder {
  readonly module: WebAssembly.Module;
  readonly memory: WebAssembly.Memory;
  readonly sideModules: readonly SideModule[];
  readonly worker: number;
  readonly stackTop: number;
}

/** Past this, `'auto'` gains little: most ops are then bound by memory. */
const MOST_AUTO_THREADS = 8;
const MOST_THREADS = 64;

interface Thread {
  postMessage(order: WorkerOrder): void;
  terminate(): unknown;
}

/**
 * Electron's pages may have Node's modules too, but not its threads. Asking for `worker_threads`
 * itself would cost every start some milliseconds.
 */
const hasNodeThreads = (): boolean =>
  !!nodeModule('os') && !(globalThis.Worker && 'origin' in globalThis);

/** How many threads to use: 1 on a host with no workers or no shared memory. */
export function threadCount(wanted: number | 'auto'): number {
  const os = hasNodeThreads() ? nodeModule('os') : undefined;
  if (!os && !(globalThis.Worker && globalThis.crossOriginIsolated)) return 1;
  if (wanted !== 'auto') return Math.min(wanted, MOST_THREADS);
  return Math.min(os?.availableParallelism() ?? navigator.hardwareConcurrency, MOST_AUTO_THREADS);
}

function spawn(onError: () => void): Thread {
  // Vite would turn so small a file into a data URL, which cannot share memory.
  const address = `${new URL('./worker.js?no-inline', import.meta.url)}`;
  if (hasNodeThreads()) {
    const { Worker } = nodeModule('worker_threads');
    const thread = new Worker(new URL(address), { execArgv: [] }).on('error', onError);
    thread.unref();
    return thread;
  }
  // A bundler may have made the address relative.
  const script = new URL(address, location.href);
  // A worker's script must be of the page's origin, which a CDN's is not.
  const local =
    script.origin === origin
      ? script
      : URL.createObjectURL(new Blob([`import"${script}"`], { type: 'text/javascript' }));
  const thread = new Worker(local, { type: 'module' });
  thread.onerror = (event) => {
    event.preventDefault();
    onError();
  };
  return thread;
}

export class Pool {
  /** Threads in use, the caller included. It falls when a worker cannot be had. */
  size: number;
  /** Whether C has a pool. */
  isShared = false;
  private readonly workers: { thread: Thread; order: Omit<WorkerOrder, 'sideModules'> }[] = [];
  private readonly sideModules: SideModule[] = [];

  constructor(size: number) {
    this.size = size;
  }

  start(shared: Pick<WorkerOrder, 'module' | 'memory'>, stacks: number, stackBytes: number): void {
    for (let worker = this.size - 1; worker > 0; worker--) {
      try {
        const thread = spawn(() => this.size--);
        const order = { ...shared, worker, stackTop: stacks + worker * stackBytes };
        this.workers.push({ thread, order });
        thread.postMessage({ ...order, sideModules: this.sideModules });
      } catch {
        this.size--;
      }
    }
  }

  addModule(side: SideModule): void {
    const { sideModules } = this;
    sideModules.push(side);
    for (const { thread, order } of this.workers) thread.postMessage({ ...order, sideModules });
  }

  stop(): void {
    for (const { thread } of this.workers.splice(0)) thread.terminate();
  }
}
