import { invalid, show } from '../core/errors.js';
import type { Runtime } from '../core/runtime.js';
import { Tensor } from '../core/tensor.js';
import { entriesOf, type Fact, readFact } from './facts.js';
import { toFeed } from './feeds.js';
import type { Feeds, Fetches, Port } from './graph.js';
import { Owned, readMailbox, wasm } from './native.js';

export interface StreamOptions {
  /** Each streamed input's time axis. */
  axes: Readonly<Record<string, number>>;
  fetches?: Fetches;
  /** The inputs that do not stream. */
  fixed?: Feeds;
  /** The total number of frames, where strided `SAME` padding depends on it. */
  length?: number;
}

export interface StreamOutput extends Port {
  /** The axis that its frames join along. */
  axis: number;
  /** Input frames before its first frame; Infinity for a total, which waits for the flush. */
  delay: number;
}

export type Frames = Record<string, Tensor>;

/**
 * A graph that takes its input a chunk at a time. For any chunking, the pushes and the flush,
 * joined, equal `run` on the whole input. An error leaves the stream as it was.
 */
export class Stream {
  readonly outputs: readonly StreamOutput[];
  readonly #native: Owned;
  readonly #inputs: readonly [name: string, dtype: Fact['dtype']][];

  /** @internal Takes over a stream in linear memory. */
  constructor(
    rt: Runtime,
    address: number,
    inputs: [string, Fact['dtype']][],
    fetches: readonly string[],
  ) {
    this.#native = new Owned(rt, 'deleteStream', address);
    this.#inputs = inputs;
    try {
      rt.reserveMailbox(inputs.length + fetches.length);
      this.outputs = fetches.map((name, index) => {
        rt.call(() => wasm(rt).describeStream(address, index));
        const [fact, axis, delay] = readMailbox(rt, 3);
        return { name, ...readFact(rt, fact), axis, delay: delay < 0 ? Infinity : delay };
      });
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** Takes a chunk of each streamed input, and gives the frames that are now final, perhaps none. */
  push(chunks: Feeds): Frames {
    const { rt } = this.#native;
    return rt.enter(() => {
      const inputs = this.#inputs;
      const given = entriesOf('a push', chunks);
      if (given.length !== inputs.length || inputs.some(([name]) => !Object.hasOwn(chunks, name))) {
        const names = (list: readonly [string, unknown][]): string =>
          show(list.map(([name]) => name));
        invalid(`a push takes ${names(inputs)}, not ${names(given)}`);
      }
      return this.#advance(
        inputs.map(([name, dtype]) => rt.slotOf(toFeed(name, chunks[name], dtype))),
      );
    });
  }

  /** Ends the input, and gives the frames that needed its end. */
  flush(): Frames {
    return this.#native.rt.enter(() => this.#advance([]));
  }

  /** Goes back to before the first push. */
  reset(): void {
    const { rt, address } = this.#native;
    wasm(rt).resetStream(address);
  }

  /** The bytes of the frames that are held back just now, and of the running state. */
  get stateBytes(): number {
    const { rt, address } = this.#native;
    return wasm(rt).stateBytes(address);
  }

  /** Pushes each chunk that is written, and flushes on close. The stream stays the caller's. */
  toTransformStream(): TransformStream<Feeds, Frames> {
    return new TransformStream({
      transform: (chunks, controller) => controller.enqueue(this.push(chunks)),
      flush: (controller) => controller.enqueue(this.flush()),
    });
  }

  get isDisposed(): boolean {
    return this.#native.isDisposed;
  }

  /** Frees its state. Twice is harmless. */
  dispose(): void {
    this.#native.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #advance(slots: number[]): Frames {
    const { rt, address } = this.#native;
    const { outputs } = this;
    rt.call(() => {
      rt.post(slots);
      return wasm(rt).advance(address, slots.length);
    });
    const tickets = readMailbox(rt, outputs.length);
    const frames: Frames = {};
    for (let i = 0; i < outputs.length; i++) frames[outputs[i].name] = new Tensor(rt, tickets[i]);
    return frames;
  }
}
