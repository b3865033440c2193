import { type Context, type Graph, type GraphNode, TensorletError } from '../index.js';
import { type Options, type Report, shapesOf } from './options.js';
import { inspectStream } from './stream.js';
import { describe, section, totals } from './text.js';

function unsupportedIn(nodes: GraphNode[]): { op: string; problem: string; nodes: string[] }[] {
  const groups = new Map<string, { op: string; problem: string; nodes: string[] }>();
  for (const node of nodes) {
    const { name, problem } = node;
    if (!problem) continue;
    const op = node.sourceOp ?? node.op;
    const group = groups.get(op + problem) ?? { op, problem, nodes: [] };
    groups.set(op + problem, group);
    group.nodes.push(name);
  }
  return [...groups.values()];
}

export function inspect(tl: Context, graph: Graph, options: Options): Report {
  const shapes = [...shapesOf(graph, options)];
  let tensors: ReturnType<Graph['infer']> = {};
  let contradiction: string | undefined;
  try {
    tensors = graph.infer(Object.fromEntries(shapes.map(([name, shape]) => [name, { shape }])));
  } catch (error) {
    // A graph that contradicts itself is just what someone would want to look into.
    if (shapes.length || !(error instanceof TensorletError)) throw error;
    contradiction = error.message;
  }
  const refine = (ports: Graph['inputs']): Graph['inputs'] =>
    ports.map((port) => ({ ...port, ...(tensors[port.name] ?? tensors[`${port.name}:0`]) }));
  const [inputs, outputs] = [graph.inputs, graph.outputs].map(refine);
  const inFunctions = graph.functions.flatMap((body) =>
    body.nodes.map((node) => ({ ...node, name: `${body.name}: ${node.name}` })),
  );
  const all = [...graph.nodes, ...inFunctions];
  const ops = totals(all.map(({ op }) => [op, 1]));
  const unsupported = unsupportedIn(all);
  const nodes = all.length;
  const stream = options.stream && inspectStream(tl, graph, options);
  return {
    data: {
      nodes,
      inputs,
      outputs,
      ops: Object.fromEntries(ops),
      unsupported,
      contradiction,
      stream: stream?.data,
      tensors,
    },
    lines: [
      `${nodes} nodes, ${unsupported.length ? 'with unsupported ops' : 'all supported'}`,
      ...section(
        'Inputs',
        inputs.map((port) => [port.name, describe(port)]),
      ),
      ...section(
        'Outputs',
        outputs.map((port) => [port.name, describe(port)]),
      ),
      ...(stream?.lines ?? []),
      ...section('Ops', ops),
      ...section(
        'Unsupported (no matter unless a fetch needs them)',
        unsupported.map(({ op, problem, nodes }) => [
          op,
          nodes.length,
          `first '${nodes[0]}'`,
          problem,
        ]),
      ),
      ...section('Shapes could not be inferred', contradiction ? [[contradiction]] : []),
      ...section(
        'Tensors',
        options.tensors
          ? Object.entries(tensors).map(([name, fact]) => [name, describe(fact)])
          : [],
      ),
    ],
  };
}
