import { checkArray, checkOptions, mustBe } from '../../../js/base/errors.js';
import type { Runtime } from '../../../js/lifetimes/runtime.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import { entriesOf, type Fact, namesOf, type PartialFact, type Port, zip } from './facts.js';
import {
  type Checked,
  type FeedsFor,
  type Fetched,
  type Fetches,
  type OutputTypes,
  toFeed,
} from './feeds.js';
import { type Edge, type NamedPort, Session } from './session.js';

export interface GraphNode {
  name: string;
  op: string;
  /** The op of a TensorFlow Lite or ONNX file that it stands for, or is part of. */
  sourceOp?: string;
  /** The tensors that it reads, as `node:0`. */
  inputs: string[];
  outputCount: number;
  /** Why Tensorlet cannot run it. That only matters if a fetch needs it. */
  problem?: string;
}

export type Input = Port & { edge: Edge };

export interface RunOptions {
  /** How many loop iterations a run may take before it fails: ten million unless set. */
  loopLimit?: number;
}

const RUN_OPTIONS: (keyof RunOptions)[] = ['loopLimit'];

/**
 * A traced or loaded graph. A tensor's name is `node`, `node:1`, or a name from the signature.
 * Forgetting to dispose one is no leak.
 */
export class Graph<Inputs extends string = string, Outputs extends OutputTypes = OutputTypes> {
  readonly #session: Session;
  readonly #feeds = new Map<string, Input>();
  readonly #fetches = new Map<string, Edge>();
  readonly #outputNames: string[];

  /** @internal Takes over a sealed graph in linear memory. */
  constructor(rt: Runtime, address: number) {
    this.#session = new Session(rt, address);
    this.#outputNames = this.#session.ports(false).map(({ name }) => name);
  }

  get inputs(): Port[] {
    const session = this.#session;
    return session.rt.enter(() => this.#describe(session.ports(true), true));
  }

  /** Those of the signature or, where there is none, the tensors that nothing consumes. */
  get outputs(): Port[] {
    const session = this.#session;
    return session.rt.enter(() => this.#describe(session.ports(false), false));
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
        functions.push({ name: rt.heap.text(rt.readArguments(1)[0]), nodes: this.#nodesOf(body) });
      }
    });
  }

  #nodesOf(graph: number): GraphNode[] {
    const { rt } = this.#session;
    const rows: number[][] = [];
    for (;;) {
      const count = rt.call(() => rt.exports.describeNode(graph, rows.length));
      if (!count) break;
      rows.push(rt.readArguments(count));
    }
    const text = (address: number): string => rt.heap.text(address);
    return rows.map(([name, op, sourceOp, problem, outputCount, ...edges]) => ({
      name: text(name),
      op: text(op),
      ...(sourceOp && { sourceOp: text(sourceOp) }),
      inputs: edges.flatMap((at, i) => (i % 2 ? [] : `${text(rows[at][0])}:${edges[i + 1]}`)),
      outputCount,
      ...(problem && { problem: text(problem) }),
    }));
  }

  /**
   * Runs what the fetches need, and gives their values under the names as they were written. Any
   * tensor can be fed or fetched; the fetches default to the outputs.
   */
  run<Names extends string = keyof Outputs & string>(
    feeds: FeedsFor<Inputs> = {},
    fetches?: Fetches<Checked<Names, Outputs>>,
    options?: RunOptions,
  ): Fetched<Outputs, NoInfer<Names>> {
    return this.#run(feeds, fetches, options) as never;
  }

  /** Gives the variables that a model assigns, and keeps from run to run, their initial values. */
  reset(): void {
    const session = this.#session;
    session.rt.enter(() => session.rt.exports.resetSession(session.address));
  }

  /**
   * Runs once, and gives the milliseconds spent in each node. Fused nodes count as their last, and
   * `ran` is false for the others, as for those that only reshape, were folded or not needed.
   */
  profile(
    feeds: FeedsFor<Inputs> = {},
    fetches?: Fetches,
    options?: RunOptions,
  ): { name: string; op: string; ms: number; ran: boolean }[] {
    const { nodes } = this;
    const { rt } = this.#session;
    return rt.enter(() =>
      rt.withBlock(9 * nodes.length, (elapsed) => {
        const flags = elapsed + 8 * nodes.length;
        rt.heap.u8.fill(0, elapsed, flags + nodes.length);
        this.#run(feeds, fetches, options, elapsed);
        const { f64, u8 } = rt.heap;
        return nodes.map(({ name, op }, i) => ({
          name,
          op,
          ms: f64[elapsed / 8 + i],
          ran: !!u8[flags + i],
        }));
      }),
    );
  }

  /**
   * The dtype and shape of every tensor, keyed as `node:0`, from partial facts about any tensors.
   * It reasons in both directions, and needs no data. The signature's names work too, unlisted.
   */
  infer(known: Readonly<Record<string, PartialFact>> = {}): Record<string, Fact> {
    const { nodes } = this;
    const session = this.#session;
    const list = (factAt: (edge: Edge) => Fact): Record<string, Fact> => {
      const facts: Record<string, Fact> = {};
      for (const [node, { name, outputCount }] of nodes.entries()) {
        for (let i = 0; i < outputCount; i++) facts[`${name}:${i}`] = factAt([node, i]);
      }
      for (const feed of [true, false]) {
        for (const { name } of session.ports(feed)) {
          const value = factAt(session.find(name, feed));
          Object.defineProperty(facts, name, { value, writable: true, configurable: true });
        }
      }
      return facts;
    };
    const given = entriesOf('facts', known ?? {});
    return session.rt.enter(() => session.withFacts(list, given));
  }

  /** @internal */
  get session(): Session {
    return this.#session;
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

  /** @internal What Node's `console.log` shows. */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    if (this.isDisposed) return 'Graph (disposed)';
    const lines = (ports: readonly Port[]): string =>
      ports
        .map(({ name, dtype, shape }) => {
          const dims = shape?.map((dim) => dim ?? '?') ?? '...';
          return `\n    ${JSON.stringify(name)} ${dtype ?? '?'} [${dims}]`;
        })
        .join('');
    return `Graph\n  inputs${lines(this.inputs)}\n  outputs${lines(this.outputs)}`;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #describe(ports: NamedPort[], feed: boolean): Port[] {
    const session = this.#session;
    const list = (factAt: (edge: Edge) => Fact): Port[] =>
      ports.map(({ name, ...more }) => ({ name, ...factAt(session.find(name, feed)), ...more }));
    return session.withFacts(list);
  }

  /** @internal */
  lookUpFeeds(names: string[]): Input[] {
    const feeds = this.#feeds;
    const missing = names.filter((name) => !feeds.has(name)).map((name) => ({ name }));
    for (const port of missing.length ? this.#describe(missing, true) : []) {
      feeds.set(port.name, { ...port, edge: this.#session.find(port.name, true) });
    }
    return names.map((name) => feeds.get(name) as Input);
  }

  /** @internal */
  lookUpFetches(fetches?: Fetches | null): [names: readonly string[], edges: Edge[]] {
    const names = typeof fetches === 'string' ? [fetches] : (fetches ?? this.#outputNames);
    checkArray('fetches', names);
    const edges: Edge[] = [];
    for (const name of names) {
      if (!this.#fetches.has(name)) this.#fetches.set(name, this.#session.find(name, false));
      edges.push(this.#fetches.get(name) as Edge);
    }
    return [names, edges];
  }

  #run(
    feeds: FeedsFor<string>,
    fetches?: Fetches,
    options?: RunOptions,
    elapsed = 0,
  ): Record<string, Tensor> {
    const session = this.#session;
    checkOptions('run', options, RUN_OPTIONS);
    const limit = options?.loopLimit;
    if (limit != null && !(typeof limit === 'number' && limit >= 1)) {
      mustBe('loopLimit', '1 or more', limit);
    }
    let names: readonly string[] = [];
    const outputs = session.rt.enter(() => {
      const fed = this.lookUpFeeds(namesOf('feeds', feeds ?? {}));
      const [fetchNames, fetched] = this.lookUpFetches(fetches);
      names = fetchNames;
      const edges = [...fed.map(({ edge }) => edge), ...fetched];
      const inputs = fed.map((input) => toFeed(input, feeds[input.name]));
      return session.run(edges, inputs, limit ?? 0, elapsed);
    });
    return zip(names, outputs);
  }
}
