import { readFileSync } from 'node:fs';
import { type Context, type DType, type Graph, type Tensor, TensorletError } from '../index.js';
import { fromNpy } from '../npy/index.js';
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

/** The files of --input, and zeros for what --shape names and for the inputs that are left. */
export function feedsWithZeros(
  tl: Context,
  graph: Graph,
  options: Options,
  alsoFed: string[] = [],
): Record<string, Tensor> {
  const feeds = readFeeds(tl, graph, options);
  const shapes = shapesOf(graph, options);
  const inputs = new Map(graph.inputs.map((port) => [port.name, port]));
  const isInput = (name: string): boolean => inputs.has(name) || inputs.has(withoutZero(name));
  const named = [...Object.keys(feeds), ...shapes.keys(), ...alsoFed];
  // An inner tensor stands for inputs that we cannot tell, so then only what is named is fed.
  const wanted = [...named, ...(named.every(isInput) ? inputs.keys() : [])];
  const facts = graph.infer();
  const zeros = new Map<string, [string, Tensor]>();
  const files = new Set(Object.keys(feeds).map(withoutZero));
  for (const name of wanted) {
    const key = withoutZero(name);
    if (files.has(key) || zeros.has(key)) continue;
    const fact = inputs.get(name) ?? inputs.get(key) ?? facts[name] ?? facts[`${name}:0`];
    const shape = shapes.get(name) ?? fact?.shape;
    if (!shape) throw new UsageError(`the shape of '${name}' is unknown: give --shape or --input`);
    const dims = shape.map((dim) => (typeof dim === 'number' ? dim : 1));
    zeros.set(key, [name, tl.buffer(dims, (fact?.dtype ?? 'float32') as DType).freeze()]);
  }
  return { ...feeds, ...Object.fromEntries(zeros.values()) };
}
