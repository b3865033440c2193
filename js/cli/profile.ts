import type { Context, Graph } from '../index.js';
import { feedsWithZeros, fetchesOf } from './feeds.js';
import { countOf, type Options, type Report } from './options.js';
import { section, totals } from './text.js';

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
