import { misuse, mustBe, show } from '../../../js/base/errors.js';
import type { Runtime } from '../../../js/lifetimes/runtime.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { takeTensors } from '../../../js/tensor/dispatch.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import { type Port, readFact, zip } from '../../graphs/js/facts.js';
import {
  type Feeds,
  type FeedsFor,
  type Fetches,
  type TensorName,
  toFeed,
} from '../../graphs/js/feeds.js';
import { type Kind, Owned } from '../../graphs/js/owned.js';
import type { Session } from '../../graphs/js/session.js';
import { tracesOf } from '../../graphs/js/tracing.js';

export interface StreamOptions<
  Streamed extends string = string,
  Names extends string = string,
  Inputs extends string = string,
> {
  /** Each streamed input's time axis. */
  axes: Readonly<Record<Streamed, number>>;
  fetches?: Fetches<Names>;
  /** The inputs that do not stream. */
  fixed?: FeedsFor<Inputs>;
  /** The total number of frames, where strided `SAME` padding depends on it. */
  length?: number;
  /** Runs the whole graph on each block, and stacks the results along a new axis 0. */
  blocks?: { size: number; step?: number };
  /** With `blocks`: the output that feeds an input at the next block. It starts from `fixed`, or as zeros. */
  state?: { readonly [Input in TensorName<Inputs>]?: string };
}

interface StreamInput extends Port {
  /** The axis that its frames join along. */
  axis: number;
}

export interface StreamOutput extends StreamInput {
  /** Input frames before its first frame; Infinity for a total, which waits for the flush. */
  delay: number;
}

export type Frames = Record<string, Tensor>;
export type Chunks<Streamed extends string = string> = Readonly<Record<Streamed, TensorLike>>;

const streamKind = (rt: Runtime): Kind => ({
  bytes: (stream) => rt.exports.streamBytes(stream),
  archive: (stream) => rt.exports.archiveStream(stream),
  restore: (session) => rt.exports.restoreStream(rt.exports.sessionGraph(session)),
  delete: (stream) => rt.exports.deleteStream(stream),
});

/** A missing string is empty, as in `tl.columns`, which makes NaN of a column that has only gaps. */
function withGapsAsText(value: unknown): unknown {
  if (Array.isArray(value)) return value.map((it) => it ?? '');
  const isGaps = value instanceof Tensor && value.type.kind === 'f' && value.rank === 1;
  return isGaps && (value.data() as Float64Array).every(Number.isNaN)
    ? Array(value.size).fill('')
    : value;
}

/** An empty array has no frames to show their shape, so it takes the declared one. */
function toChunk(input: StreamInput, value: unknown): Tensor {
  const chunk = toFeed(input, input.dtype === 'string' ? withGapsAsText(value) : value);
  if (!Array.isArray(value) || value.length) return chunk;
  const shape = input.shape?.map((dim, axis) => (axis === input.axis ? 0 : dim));
  return shape?.every(Number.isInteger) ? toTensor(chunk, undefined, shape) : chunk;
}

/**
 * A graph that takes its input a chunk at a time. For any chunking, the pushes and the flush,
 * joined, equal `run` on the whole input. An error leaves the stream as it was.
 */
export class Stream<Streamed extends string = string, Results = Frames> {
  readonly outputs: readonly StreamOutput[];
  readonly #native: Owned;
  readonly #inputs: readonly StreamInput[];
  readonly #fetches: string[];

  /** @internal Takes over a stream in linear memory. */
  constructor(
    session: Session,
    address: number,
    inputs: readonly StreamInput[],
    fetches: readonly string[],
  ) {
    const { rt } = session;
    this.#native = new Owned(rt, streamKind(rt), address, session);
    this.#inputs = inputs;
    this.#fetches = [...fetches];
    try {
      rt.reserveArguments(inputs.length + fetches.length);
      this.outputs = fetches.map((name, index) => {
        const code = rt.call(() => rt.exports.describeStream(address, index));
        const [axis, delay] = rt.readArguments(2);
        return { name, ...readFact(rt, code), axis, delay: delay < 0 ? Infinity : delay };
      });
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** Takes a chunk of each streamed input, and gives the frames that are now final, perhaps none. */
  push(chunks: Chunks<Streamed>): Results;
  /** Names that the types do not know are checked when it runs. */
  push<Given extends Feeds>(chunks: string extends keyof Given ? Given : Chunks<Streamed>): Results;
  push(chunks: Chunks): Results {
    const inputs = this.#inputs;
    const given = Object.keys(chunks ?? {});
    let fits = given.length === inputs.length;
    for (const { name } of inputs) fits &&= given.includes(name);
    if (!fits) {
      mustBe('the names of a push', show(inputs.map(({ name }) => name)), given);
    }
    if (tracesOf(this.#native.rt).tapes) misuse('a stream has no gradient: run its graph instead');
    return this.#advance(chunks);
  }

  /** Ends the input, and gives the frames that needed its end. */
  flush(): Results {
    return this.#advance();
  }

  /** Goes back to before the first push. */
  reset(): void {
    const { rt } = this.#native;
    rt.enter(() => rt.exports.resetStream(this.#native.address));
  }

  /** The bytes of the frames that are held back just now, and of the running state. */
  get stateBytes(): number {
    const { rt } = this.#native;
    return rt.enter(() => rt.exports.stateBytes(this.#native.address));
  }

  /** Pushes each chunk that is written, and flushes on close. The stream stays the caller's. */
  toTransformStream(): TransformStream<Chunks<Streamed>, Results> {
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

  get [Symbol.toStringTag](): 'Stream' {
    return 'Stream';
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #advance(chunks?: Chunks): Results {
    const { rt } = this.#native;
    const outputs = rt.enter(() => {
      const slots = chunks
        ? this.#inputs.map((input) => rt.slotOf(toChunk(input, chunks[input.name])))
        : [];
      const { address } = this.#native;
      rt.call(() => rt.exports.advance(address, slots.length), slots);
      return takeTensors(rt, this.#fetches.length);
    });
    return zip(this.#fetches, outputs) as Results;
  }
}
