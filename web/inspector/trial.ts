// Runs a model, with sizes that it accepts for the dimensions that are left open.
import type { Tensor } from 'tensorlet/core';
import type { Graph } from 'tensorlet/modules';
import { profileSteps, type Step } from '../../js/tools/profile.js';
import { withSizesThatFit } from '../../js/tools/sizes.js';
import type { Context } from './context.js';
import type { Input } from './input.js';

const BUDGET_MS = 500;
const [FEWEST_RUNS, MOST_RUNS] = [3, 25];

export interface Trial {
  /** What each input was. */
  inputs: string[];
  shapes: number[][];
  outputs: [name: string, text: string][];
  runs: number;
  ms: number;
  steps: Step[];
}

function runOn(graph: Graph, inputs: Input[], shapes: number[][]): Trial {
  const feeds = Object.fromEntries(inputs.map((it, i) => [it.port.name, it.tensorOf(shapes[i])]));
  graph.reset();
  const results: Record<string, Tensor> = graph.run(feeds);
  // The first run made the plan, so the second tells how many there is time for.
  const began = performance.now();
  graph.profile(feeds);
  const affordable = Math.floor(BUDGET_MS / (performance.now() - began));
  const runs = Math.max(FEWEST_RUNS, Math.min(MOST_RUNS, affordable));
  return {
    inputs: inputs.map((it, i) => it.describe(shapes[i])),
    shapes,
    outputs: Object.entries(results).map(([name, x]) => [name, x.toString()]),
    runs,
    ...profileSteps(graph, feeds, { runs }),
  };
}

export function runTrial(tl: Context, graph: Graph, inputs: Input[]): Trial {
  const shapes = inputs.map(({ shape, port }) => {
    if (!shape)
      throw new Error(
        `The model does not say what shape ${port.name} has: type one, or give it a file`,
      );
    return shape;
  });
  return withSizesThatFit(
    shapes,
    (trial) => tl.tidy(() => runOn(graph, inputs, trial)),
    ([first, ...others]) => {
      const tried = others.length
        ? 'No size that was tried fits'
        : 'The model refuses these inputs';
      throw new Error(`${tried}. Type the shapes and values, or give files. ${first.message}`);
    },
  );
}
