// Starts and ends the workers of src/base/parallel_pool.c.
import type { WorkerOrder } from '../worker.js';
import { nodeModule } from './host.js';

/** Past this, `'auto'` gains little: most ops are then bound by memory. */
const MOST_AUTO_THREADS = 8;
const MOST_THREADS = 64;

interface Thread {
  postMessage(order: WorkerOrder): void;
  terminate(): unknown;
}

/** How many threads to use: 1 on a host with no workers or no shared memory. */
export function threadCount(wanted: number | 'auto'): number {
  const os = nodeModule('os');
  if (!os && !(globalThis.Worker && globalThis.crossOriginIsolated)) return 1;
  if (wanted !== 'auto') return Math.min(wanted, MOST_THREADS);
  return Math.min(os?.availableParallelism() ?? navigator.hardwareConcurrency, MOST_AUTO_THREADS);
}

function spawn(onError: () => void): Thread {
  // Vite would turn so small a file into a data URL, which cannot share memory.
  const script = new URL('./worker.js?no-inline', import.meta.url);
  const node = nodeModule('worker_threads');
  if (node) {
    const thread = new node.Worker(script, { execArgv: [] }).on('error', onError);
    thread.unref();
    return thread;
  }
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
  private readonly threads: Thread[] = [];

  constructor(size: number) {
    this.size = size;
  }

  start(order: Pick<WorkerOrder, 'module' | 'memory'>, stacks: number, stackBytes: number): void {
    for (let worker = this.size - 1; worker > 0; worker--) {
      try {
        const thread = spawn(() => this.size--);
        this.threads.push(thread);
        thread.postMessage({ ...order, worker, stackTop: stacks + worker * stackBytes });
      } catch {
        this.size--;
      }
    }
  }

  stop(): void {
    for (const thread of this.threads.splice(0)) thread.terminate();
  }
}
