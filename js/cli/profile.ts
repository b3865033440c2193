import { type Context, type Graph, TensorletError } from '../index.js';
import { profileSteps } from '../tools/profile.js';
import { withSizesThatFit } from '../tools/sizes.js';
import { fetchesOf, planFeeds } from './feeds.js';
import { countOf, type Options, type Report } from './options.js';
import { section, totals } from './text.js';

export function profile(tl: Context, graph: Graph, options: Options): Report {
  const runs = countOf('runs', options.runs ?? '10');
  const top = countOf('top', options.top ?? '20');
  const { shapes, withZeros } = planFeeds(tl, graph, options);
  const timeOn = (sizes: number[][]) => {
    const feeds = withZeros(sizes);
    const inputs = Object.entries(feeds).map(([name, { shape }]) => ({ name, shape }));
    return { inputs, ...profileSteps(graph, feeds, { runs, fetches: fetchesOf(options) }) };
  };
  const {
    inputs,
    ms: total,
    steps,
  } = withSizesThatFit(
    shapes,
    (sizes) => tl.tidy(() => timeOn(sizes)),
    ([first, ...others]) => {
      const message = `no size that was tried fits: give --shape or --input. ${first.message}`;
      throw others.length ? new TensorletError('INVALID_ARGUMENT', message) : first;
    },
  );
  const nodes = steps.sort((a, b) => b.ms - a.ms);
  const ops = totals(nodes.map(({ op, ms }) => [op, ms]));
  const sum = nodes.reduce((sum, { ms }) => sum + ms, 0);
  const time = (ms: number): string[] => [
    `${ms.toFixed(3).padStart(9)} ms`,
    `${((100 * ms) / (sum || 1)).toFixed(1).padStart(5)}%`,
  ];
  return {
    data: { inputs, runs, ms: total, ops: Object.fromEntries(ops), nodes },
    lines: [
      `${total.toFixed(3)} ms a run: the median of ${runs}. Nodes that ran as one are joined by +.`,
      ...section(
        'Inputs',
        inputs.map(({ name, shape }) => [name, `[${shape}]`]),
      ),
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
