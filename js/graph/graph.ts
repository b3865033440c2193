import type { TensorLike } from '../core/convert.js';
import { checkArray, checkOptions, mustBe } from '../core/errors.js';
import type { Runtime } from '../core/runtime.js';
import { Tensor } from '../core/tensor.js';
import { integersOf } from '../core/values.js';
import { entriesOf, type Fact, namesOf, type PartialFact, zip } from './facts.js';
import { toFeed } from './feeds.js';
import { make } from './native.js';
import { type Edge, Session } from './session.js';
import { Stream, type StreamOptions } from './stream.js';

/** An input or an output of a graph. */
export interface Port extends Fact {
  name: string;
}

export interface GraphNode {
  name: string;
  op: string;
  /** The tensors that it reads, as `node:0`. */
  inputs: string[];
  outputCount: number;
  /** Why Tensorlet cannot run it. That only matters if a fetch needs it. */
  problem?: string;
}

type Input = Port & { edge: Edge };

export type Feeds = Readonly<Record<string, TensorLike>>;
export type Fetches = string | readonly string[];

export interface RunOptions {
  /** How many loop iterations a run may take before it fails: ten million unless set. */
  loopLimit?: number;
}

const RUN_OPTIONS: (keyof RunOptions)[] = ['loopLimit'];

/**
 * A traced or loaded graph. A tensor's name is `node`, `node:1`, or a name from the signature.
 * Forgetting to dispose one is no leak.
 */
export class Graph {
  readonly #session: Session;
  readonly #feeds = new Map<string, Input>();
  readonly #fetches = new Map<string, Edge>();
  readonly #outputNames: string[];

  /** @internal Takes over a sealed graph in linear memory. */
  constructor(rt: Runtime, address: number) {
    this.#session = new Session(rt, address);
    this.#outputNames = this.#session.ports(false);
  }

  get inputs(): Port[] {
    const session = this.#session;
    return session.rt.enter(() => this.#describe(session.ports(true), true));
  }

  /** Those of the signature or, where there is none, the tensors that nothing consumes. */
  get outputs(): Port[] {
    return this.#session.rt.enter(() => this.#describe(this.#outputNames, false));
  }

  /** Every node, in the order of the file or of the trace. */
  get nodes(): GraphNode[] {
    const session = this.#session;
    return session.rt.enter(() => this.#nodesOf(session.graph));
  }

  /** The bodies of loops, branches and calls. */
  get functions(): { name: string; nodes: GraphNode[] }[] {
    const { rt } = this.#session;
    return rt.enter(() => {
      for (const functions = []; ; ) {
        const body = rt.exports.functionAt(this.#session.graph, functions.length);
        if (!body) return functions;
        functions.push({ name: rt.heap.text(rt.readMailbox(1)[0]), nodes: this.#nodesOf(body) });
      }
    });
  }

  #nodesOf(graph: number): GraphNode[] {
    const { rt } = this.#session;
    const rows: number[][] = [];
    for (;;) {
      const count = rt.call(() => rt.exports.describeNode(graph, rows.length));
      if (!count) break;
      rows.push(rt.readMailbox(count));
    }
    const text = (address: number): string => rt.heap.text(address);
    return rows.map(([name, op, problem, outputCount, ...edges]) => ({
      name: text(name),
      op: text(op),
      inputs: edges.flatMap((at, i) => (i % 2 ? [] : `${text(rows[at][0])}:${edges[i + 1]}`)),
      outputCount,
      ...(problem && { problem: text(problem) }),
    }));
  }

  /**
   * Runs what the fetches need, and gives their values under the names as they were written. Any
   * tensor can be fed or fetched; the fetches default to the outputs.
   */
  run(feeds: Feeds = {}, fetches?: Fetches, options?: RunOptions): Record<string, Tensor> {
    return this.#run(feeds, fetches, options);
  }

  /** Runs once, and gives the milliseconds spent in each node. Fused nodes count as their last. */
  profile(
    feeds: Feeds = {},
    fetches?: Fetches,
    options?: RunOptions,
  ): { name: string; op: string; ms: number }[] {
    const { nodes } = this;
    const { rt } = this.#session;
    return rt.enter(() =>
      rt.withBlock(8 * nodes.length, (elapsed) => {
        rt.heap.u8.fill(0, elapsed, elapsed + 8 * nodes.length);
        this.#run(feeds, fetches, options, elapsed);
        return nodes.map(({ name, op }, i) => ({ name, op, ms: rt.heap.f64[elapsed / 8 + i] }));
      }),
    );
  }

  /**
   * The dtype and shape of every tensor, keyed as `node:0`, from partial facts about any tensors.
   * It reasons in both directions, and needs no data.
   */
  infer(known: Readonly<Record<string, PartialFact>> = {}): Record<string, Fact> {
    const { nodes } = this;
    const list = (factAt: (edge: Edge) => Fact): [string, Fact][] =>
      nodes.flatMap(({ name, outputCount }, node) =>
        Array.from({ length: outputCount }, (_, i): [string, Fact] => [
          `${name}:${i}`,
          factAt([node, i]),
        ]),
      );
    const session = this.#session;
    const given = entriesOf('facts', known ?? {});
    return Object.fromEntries(session.rt.enter(() => session.withFacts(list, given)));
  }

  /** A stream over the inputs in `axes`. It fails, naming the node, if the fetches cannot stream. */
  stream(options: StreamOptions): Stream {
    const { rt } = this.#session;
    checkOptions('stream', options, ['axes', 'fetches', 'fixed', 'length']);
    return rt.enter(() => {
      const axes = entriesOf('axes', options?.axes);
      const fixed = entriesOf('fixed', options.fixed ?? {});
      const fed = this.#lookUpFeeds([...axes, ...fixed].map(([name]) => name));
      const [length, ...given] = integersOf('axes and length', [
        options.length ?? 0,
        ...axes.map(([, axis]) => axis),
      ]);
      const streamed = given.map((axis, i) => ({
        ...fed[i],
        axis: axis < 0 ? axis + (fed[i].shape?.length ?? 0) : axis,
      }));
      const [fetches, fetched] = this.#lookUpFetches(options.fetches);
      const slots = fixed.map(([, value], i) => rt.slotOf(toFeed(fed[axes.length + i], value)));
      const edges = fed.map(({ edge }) => edge).concat(fetched);
      const request = [...edges.flat(), ...streamed.map(({ axis }) => axis), ...slots];
      const { graph } = this.#session;
      const attempt = (): number =>
        rt.exports.newStream(graph, axes.length, fixed.length, fetches.length, length);
      const address = make(rt, attempt, request);
      return new Stream(this.#session, address, streamed, fetches);
    });
  }

  /** The bytes of a GraphDef, which TensorFlow and `loadGraph` read. */
  save(): Uint8Array<ArrayBuffer> {
    const { rt } = this.#session;
    const save = (): number => rt.exports.saveGraph(this.#session.graph);
    return rt.enter(() => new Tensor<'uint8'>(rt, rt.call(save)).data());
  }

  get isDisposed(): boolean {
    return this.#session.isDisposed;
  }

  /** Frees its constants and plans, once no stream needs them. Twice is harmless. */
  dispose(): void {
    this.#session.dispose();
  }

  get [Symbol.toStringTag](): 'Graph' {
    return 'Graph';
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #describe(names: string[], feed: boolean): Port[] {
    const session = this.#session;
    const list = (factAt: (edge: Edge) => Fact): Port[] =>
      names.map((name) => ({ name, ...factAt(session.find(name, feed)) }));
    return session.withFacts(list);
  }

  #lookUpFeeds(names: string[]): Input[] {
    const feeds = this.#feeds;
    const missing = names.filter((name) => !feeds.has(name));
    for (const port of missing.length ? this.#describe(missing, true) : []) {
      feeds.set(port.name, { ...port, edge: this.#session.find(port.name, true) });
    }
    return names.map((name) => feeds.get(name) as Input);
  }

  #lookUpFetches(fetches?: Fetches | null): [names: readonly string[], edges: Edge[]] {
    const names = typeof fetches === 'string' ? [fetches] : (fetches ?? this.#outputNames);
    checkArray('fetches', names);
    const edges: Edge[] = [];
    for (const name of names) {
      if (!this.#fetches.has(name)) this.#fetches.set(name, this.#session.find(name, false));
      edges.push(this.#fetches.get(name) as Edge);
    }
    return [names, edges];
  }

  #run(feeds: Feeds, fetches?: Fetches, options?: RunOptions, elapsed = 0): Record<string, Tensor> {
    const session = this.#session;
    checkOptions('run', options, RUN_OPTIONS);
    const limit = options?.loopLimit;
    if (limit != null && !(typeof limit === 'number' && limit >= 1)) {
      mustBe('loopLimit', '1 or more', limit);
    }
    let names: readonly string[] = [];
    const outputs = session.rt.enter(() => {
      const fed = this.#lookUpFeeds(namesOf('feeds', feeds ?? {}));
      const [fetchNames, fetched] = this.#lookUpFetches(fetches);
      names = fetchNames;
      const edges = [...fed.map(({ edge }) => edge), ...fetched];
      const inputs = fed.map((input) => toFeed(input, feeds[input.name]));
      return session.run(edges, inputs, limit ?? 0, elapsed);
    });
    return zip(names, outputs);
  }
}
