// Times a graph by what really ran, for the command line and for the demo's inspector.
import type { Graph, GraphNode, TensorLike } from '../index.js';

/** Nodes that ran as one. */
export interface Step {
  /** The last of them, whose output is the step's. */
  name: string;
  /** All of them, each after those that it reads. */
  names: string[];
  /** Their ops, as the file calls them: `Conv2D + BiasAdd + Relu`. */
  op: string;
  /** The median over the runs. */
  ms: number;
}

type Timed = Pick<Graph, 'nodes' | 'profile'>;

/** A plan knows their results ahead, whatever the data. */
const STATIC = /^(Shape|ShapeN|Size|Rank)$/;
/** Data passes through them, but nothing is fused across them. */
const CONTROL = /^(Switch|Merge|Enter|Exit|NextIteration|(Stateless)?(While|If|Case))$/;
/** They do no work, so a step is not named for them. */
const IDLE = /^(Identity|IdentityN|StopGradient|NoOp|Reshape|Squeeze|ExpandDims)$/;

const nodeOf = (tensor: string): string => tensor.replace(/:\d+$/, '');

function median(values: number[]): number {
  const sorted = Float64Array.from(values).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The nodes that work on what is fed or computed, and yet had no step of their own. */
function findFused(nodes: GraphNode[], sources: Set<string>): Map<string, GraphNode> {
  const readers = new Map(nodes.map(({ name }): [string, GraphNode[]] => [name, []]));
  for (const node of nodes) {
    for (const input of node.inputs) readers.get(nodeOf(input))?.push(node);
  }
  const fused = new Map<string, GraphNode>();
  const reached = new Set(sources);
  for (const name of reached) {
    for (const reader of readers.get(name) ?? []) {
      if (reached.has(reader.name) || STATIC.test(reader.op)) continue;
      reached.add(reader.name);
      if (!CONTROL.test(reader.op)) fused.set(reader.name, reader);
    }
  }
  return fused;
}

/** A fused step is charged to its last node, so the others lie behind it. Each is taken once. */
function takeMembers(last: GraphNode, fused: Map<string, GraphNode>): GraphNode[] {
  const members = [last];
  for (const member of CONTROL.test(last.op) ? [] : members) {
    for (const name of member.inputs.map(nodeOf)) {
      const node = fused.get(name);
      if (node) members.push(node);
      fused.delete(name);
    }
  }
  return members.reverse();
}

/** One op of a file may be several nodes of ours. A loop that runs as a whole counts as its Exit. */
const opsOf = (members: GraphNode[]): string =>
  members
    .filter(({ sourceOp }, i) => !sourceOp || sourceOp !== members[i - 1]?.sourceOp)
    .map(({ op, sourceOp }) => sourceOp ?? (op === 'Exit' ? 'Loop' : op))
    .join(' + ');

/**
 * The median time of a run, and its steps in the order of the nodes. A first run, which makes the
 * plan, does not count.
 */
export function profileSteps(
  graph: Timed,
  feeds: Record<string, TensorLike>,
  { runs, fetches }: { runs: number; fetches?: string[] },
): { ms: number; steps: Step[] } {
  const { nodes } = graph;
  const [, ...profiles] = Array.from({ length: runs + 1 }, () => graph.profile(feeds, fetches));
  const ran = nodes.filter((_, i) => profiles.some((profile) => profile[i].ran));
  const inputs = nodes.filter(({ op }) => op.startsWith('Placeholder'));
  const sources = [...inputs, ...ran].map(({ name }) => name);
  const fused = findFused(nodes, new Set([...sources, ...Object.keys(feeds).map(nodeOf)]));
  const indexOf = new Map(nodes.map((node, i) => [node, i]));
  const steps = ran.map((node) => {
    const members = takeMembers(node, fused);
    const indices = members.map((member) => indexOf.get(member) as number);
    const ms = median(
      profiles.map((profile) => indices.reduce((sum, i) => sum + profile[i].ms, 0)),
    );
    const working = members.filter((member) => member === node || !IDLE.test(member.op));
    return { name: node.name, names: working.map(({ name }) => name), op: opsOf(working), ms };
  });
  const totals = profiles.map((profile) => profile.reduce((sum, { ms }) => sum + ms, 0));
  return { ms: median(totals), steps };
}
