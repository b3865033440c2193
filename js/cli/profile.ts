import type { Context, Graph } from '../index.js';
import { profileSteps } from '../tools/profile.js';
import { feedsWithZeros, fetchesOf } from './feeds.js';
import { countOf, type Options, type Report } from './options.js';
import { section, totals } from './text.js';

export function profile(tl: Context, graph: Graph, options: Options): Report {
  const runs = countOf('runs', options.runs ?? '10');
  const top = countOf('top', options.top ?? '20');
  const feeds = feedsWithZeros(tl, graph, options);
  const { ms: total, steps } = profileSteps(graph, feeds, { runs, fetches: fetchesOf(options) });
  const nodes = steps.sort((a, b) => b.ms - a.ms);
  const ops = totals(nodes.map(({ op, ms }) => [op, ms]));
  const sum = nodes.reduce((sum, { ms }) => sum + ms, 0);
  const time = (ms: number): string[] => [
    `${ms.toFixed(3).padStart(9)} ms`,
    `${((100 * ms) / (sum || 1)).toFixed(1).padStart(5)}%`,
  ];
  return {
    data: { runs, ms: total, ops: Object.fromEntries(ops), nodes },
    lines: [
      `${total.toFixed(3)} ms a run: the median of ${runs}. Nodes that ran as one are joined by +.`,
      ...section(
        'By op',
        ops.map(([op, ms]) => [...time(ms), op]),
      ),
      ...section(
        'Slowest nodes',
        nodes.slice(0, top).map(({ names, op, ms }) => [...time(ms), op, names.join(' + ')]),
      ),
    ],
  };
}
