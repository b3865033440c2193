// Runs a model, with sizes that it accepts for the dimensions that are left open.
import type { Tensor } from 'tensorlet/core';
import type { Graph } from 'tensorlet/modules';
import { profileSteps, type Step } from '../../js/tools/profile.js';
import { messageOf } from '../shell/actions.js';
import type { Context } from './context.js';
import type { Dim, Input } from './input.js';

/** Tried in turn: usual lengths of sequences, sides of images, and lengths of sounds. */
const TRIAL_SIZES = [256, 128, 224, 512, 64, 32, 1024, 16_000, 16, 8, 4, 3, 2, 1];
const MOST_TRIAL_ELEMENTS = 2 ** 22;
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

const isOpen = (dim: Dim): boolean => typeof dim !== 'number';

/**
 * An open first axis is taken for the batch, and so is every other of the same name. Failing that,
 * only last axes are long; and failing that, all are.
 */
function shapesToTry(shapes: Dim[][]): number[][][] {
  const batches = shapes.filter((shape) => shape.length > 1).map(([first]) => first);
  const guesses: ((shape: Dim[], axis: number) => boolean)[] = [
    (shape, axis) => (shape[axis] ? !batches.includes(shape[axis]) : axis > 0),
    (shape, axis) => axis === shape.length - 1,
    () => true,
  ];
  const sized = (size: number, isLong = guesses[0]): number[][] =>
    shapes.map((shape) =>
      shape.map((dim, axis) => (typeof dim === 'number' ? dim : isLong(shape, axis) ? size : 1)),
    );
  const all = guesses.flatMap((isLong) => TRIAL_SIZES.map((size) => sized(size, isLong)));
  const isSmall = (shape: number[], i: number): boolean =>
    !shapes[i].some(isOpen) || shape.reduce((a, b) => a * b, 1) <= MOST_TRIAL_ELEMENTS;
  const distinct = new Map(all.filter((it) => it.every(isSmall)).map((it) => [`${it}`, it]));
  return distinct.size ? [...distinct.values()] : [sized(1)];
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
  const errors: unknown[] = [];
  for (const trial of shapesToTry(shapes)) {
    try {
      return tl.tidy(() => runOn(graph, inputs, trial));
    } catch (error) {
      if ((error as { code?: string }).code !== 'INVALID_ARGUMENT') throw error;
      errors.push(error);
    }
  }
  const tried =
    errors.length > 1 ? 'No size that was tried fits' : 'The model refuses these inputs';
  throw new Error(`${tried}. Type the shapes and values, or give files. ${messageOf(errors[0])}`);
}
