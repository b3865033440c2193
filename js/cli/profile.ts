import type { Context, DType, Graph, Tensor } from '../index.js';
import { countOf, type Options, type Report, shapesOf, UsageError } from './options.js';
import { fetchesOf, readFeeds } from './run.js';
import { section, totals } from './text.js';

function feedsWithZeros(tl: Context, graph: Graph, options: Options): Record<string, Tensor> {
  const feeds = new Map(Object.entries(readFeeds(tl, graph, options)));
  const shapes = shapesOf(graph, options);
  const bare = (name: string): string => name.replace(/:0$/, '');
  const facts = graph.infer({});
  const given = new Set([...feeds.keys(), ...shapes.keys()].map(bare));
  // A feed of an inner tensor, or under another name, stands for inputs that we cannot tell.
  const known = new Set(graph.inputs.map(({ name }) => bare(name)));
  const wanted = [...given].every((name) => known.has(name)) ? graph.inputs : [];
  for (const { name, shape } of wanted.filter(({ name }) => !given.has(bare(name)))) {
    if (!shape) throw new UsageError(`the rank of '${name}' is unknown: give --shape or --input`);
    shapes.set(name, [...shape]);
  }
  for (const [name, shape] of shapes) {
    const port = graph.inputs.find((input) => bare(input.name) === bare(name));
    const dtype = (port ?? facts[name] ?? facts[`${name}:0`])?.dtype ?? 'float32';
    const dims = shape.map((dim) => (typeof dim === 'number' ? dim : 1));
    if (!feeds.has(name)) feeds.set(name, tl.buffer(dims, dtype as DType).freeze());
  }
  return Object.fromEntries(feeds);
}

export function profile(tl: Context, graph: Graph, options: Options): Report {
  const runs = countOf('runs', options.runs ?? '10');
  const top = countOf('top', options.top ?? '20');
  const feeds = feedsWithZeros(tl, graph, options);
  const best = new Map<string, { name: string; op: string; ms: number }>();
  for (let i = 0; i < runs; i++) {
    for (const node of graph.profile(feeds, fetchesOf(options))) {
      if (node.ms < (best.get(node.name)?.ms ?? Infinity)) best.set(node.name, node);
    }
  }
  const nodes = [...best.values()].filter(({ ms }) => ms).sort((a, b) => b.ms - a.ms);
  const ops = totals(nodes.map(({ op, ms }) => [op, ms]));
  const total = nodes.reduce((sum, { ms }) => sum + ms, 0);
  const time = (ms: number): string[] => [
    `${ms.toFixed(3).padStart(9)} ms`,
    `${((100 * ms) / (total || 1)).toFixed(1).padStart(5)}%`,
  ];
  return {
    data: { runs, ms: total, ops: Object.fromEntries(ops), nodes },
    lines: [
      `${total.toFixed(3)} ms a run: each node's best of ${runs}. Fused nodes count as their last.`,
      ...section(
        'By op',
        ops.map(([op, ms]) => [...time(ms), op]),
      ),
      ...section(
        'Slowest nodes',
        nodes.slice(0, top).map(({ name, op, ms }) => [...time(ms), op, name]),
      ),
    ],
  };
}
