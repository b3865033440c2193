// A graph in linear memory: its names, its facts and its runs.

import type { Runtime } from '../../../js/lifetimes/runtime.js';
import { takeTensors } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import { callWithFact, type Fact, type PartialFact, type Port, readFact } from './facts.js';
import { callWithText, make } from './native.js';
import { type Kind, Owned } from './owned.js';
import { tracesOf } from './tracing.js';

export type Edge = [node: number, output: number];
export type NamedPort = Omit<Port, keyof Fact>;

const sessionKind = (rt: Runtime): Kind => ({
  bytes: (session) => rt.exports.sessionBytes(session),
  archive: (session) => rt.exports.archiveSession(session),
  restore: () => rt.exports.restoreSession(),
  delete: (session) => rt.exports.deleteSession(session),
});

/** Its methods are for use inside a public call. */
export class Session extends Owned {
  /** Takes over a sealed graph. */
  constructor(rt: Runtime, graph: number) {
    let session: number;
    try {
      session = make(rt, () => rt.exports.newSession(graph));
    } finally {
      rt.exports.releaseGraph(graph);
    }
    super(rt, sessionKind(rt), session);
  }

  get graph(): number {
    const { address } = this;
    return this.rt.exports.sessionGraph(address);
  }

  /** Streams may keep the graph, but have no use for its plans. */
  override dispose(): void {
    super.dispose();
    if (this.cell.address && !this.rt.disposed) this.rt.exports.dropPlans(this.cell.address);
  }

  /** The signature's inputs, or its outputs. */
  ports(inputs: boolean): NamedPort[] {
    const { rt, graph } = this;
    const ports: NamedPort[] = [];
    for (;;) {
      const name = rt.exports.portName(graph, inputs, ports.length);
      if (!name) return ports;
      const [scale, zeroPoint] = rt.readArguments(2);
      const port = { name: rt.heap.text(name) };
      ports.push(scale ? { ...port, quantization: { scale, zeroPoint } } : port);
    }
  }

  find(name: string, feed: boolean): Edge {
    const { rt, graph } = this;
    const node = callWithText(rt, (text) => rt.exports.findTensor(graph, text, feed), name);
    return [node, rt.readArguments(1)[0]];
  }

  /** Infers, and lends `use` the facts. With nothing `known`, a contradiction is no error. */
  withFacts<R>(use: (factAt: (edge: Edge) => Fact) => R, known?: [string, PartialFact][]): R {
    const { rt, graph } = this;
    const api = rt.exports;
    const facts = make(rt, () => api.newFacts(graph));
    try {
      for (const [name, fact] of known ?? []) {
        callWithFact(rt, (...given) => api.assume(facts, ...given), name, fact);
      }
      rt.call(() => api.infer(facts, !known));
      return use((edge) => readFact(rt, api.factAt(facts, ...edge)));
    } finally {
      api.deleteFacts(facts);
    }
  }

  /** `edges` are the feeds' and then the fetches'. */
  run(edges: readonly Edge[], inputs: readonly Tensor[], loopLimit: number, elapsed = 0): Tensor[] {
    const { rt, address } = this;
    const count = edges.length - inputs.length;
    const request = [inputs.length, count];
    for (const edge of edges) request.push(edge[0], edge[1]);
    for (const input of inputs) request.push(rt.slotOf(input));
    if (tracesOf(rt).tapes) rt.call(() => rt.exports.replay(address, loopLimit), request);
    else rt.call(() => rt.exports.run(address, loopLimit, elapsed), request);
    return takeTensors(rt, count);
  }
}
