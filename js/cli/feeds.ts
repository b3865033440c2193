import { readFileSync } from 'node:fs';
import { type Context, type DType, type Graph, type Tensor, TensorletError } from '../index.js';
import { fromNpy } from '../npy/index.js';
import type { Dim } from '../tools/sizes.js';
import { byInput, type Options, shapesOf, splitPair, UsageError } from './options.js';

export function readFeeds(tl: Context, graph: Graph, options: Options): Record<string, Tensor> {
  const read = ([name, file]: [string, string]): [string, Tensor] => {
    try {
      return [name, fromNpy(tl, readFileSync(file))];
    } catch (error) {
      if (!(error instanceof TensorletError)) throw error;
      throw new TensorletError(error.code, `${file}: ${error.message}`);
    }
  };
  return Object.fromEntries(byInput(graph, 'input', options.input).map(read));
}

export const fetchesOf = (options: Options): string[] | undefined =>
  options.output?.map((pair) => splitPair(pair)[0]);

export const withoutZero = (name: string): string => name.replace(/:0$/, '');

export interface Feeds {
  /** Of the tensors that are to be zeros, with their dimensions perhaps still open. */
  shapes: Dim[][];
  /** The files, and zeros of these shapes. */
  withZeros(shapes: number[][]): Record<string, Tensor>;
}

/** The files of --input, and zeros for what --shape names and for the inputs that are left. */
export function planFeeds(
  tl: Context,
  graph: Graph,
  options: Options,
  alsoFed: string[] = [],
): Feeds {
  const feeds = readFeeds(tl, graph, options);
  const shapes = shapesOf(graph, options);
  const inputs = new Map(graph.inputs.map((port) => [port.name, port]));
  const isInput = (name: string): boolean => inputs.has(name) || inputs.has(withoutZero(name));
  const named = [...Object.keys(feeds), ...shapes.keys(), ...alsoFed];
  // An inner tensor stands for inputs that we cannot tell, so then only what is named is fed.
  const wanted = [...named, ...(named.every(isInput) ? inputs.keys() : [])];
  const facts = graph.infer();
  const zeros = new Map<string, { name: string; dtype: DType; shape: Dim[] }>();
  const files = new Set(Object.keys(feeds).map(withoutZero));
  for (const name of wanted) {
    const key = withoutZero(name);
    if (files.has(key) || zeros.has(key)) continue;
    const fact = inputs.get(name) ?? inputs.get(key) ?? facts[name] ?? facts[`${name}:0`];
    const shape = shapes.get(name) ?? fact?.shape;
    if (!shape) throw new UsageError(`the shape of '${name}' is unknown: give --shape or --input`);
    zeros.set(key, { name, dtype: (fact?.dtype ?? 'float32') as DType, shape: [...shape] });
  }
  const blanks = [...zeros.values()];
  return {
    shapes: blanks.map(({ shape }) => shape),
    withZeros: (sizes) => ({
      ...feeds,
      ...Object.fromEntries(
        blanks.map(({ name, dtype }, i) => [name, tl.buffer(sizes[i], dtype).freeze()]),
      ),
    }),
  };
}
