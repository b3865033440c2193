import { parseArgs } from 'node:util';
import type { Context, Graph } from '../index.js';

export const HELP = `Usage: tensorlet COMMAND MODEL [OPTIONS]

MODEL is the path or URL of a SavedModel's folder, a frozen GraphDef, a TF.js model.json, a .tflite
or an .onnx.

tensorlet inspect MODEL      inputs, outputs, op counts and unsupported ops
  --shape NAME=1,T,40        assume a shape; a word is a symbol and ? is unknown
  --tensors                  list every tensor's inferred dtype and shape
  --stream NAME=AXIS         each output's delay, and the size of the state, when that axis streams
  -o, --output NAME          stream this tensor in place of the model's outputs
  --length N                 the stream's total length, if its padding depends on that
  --blocks SIZE[,STEP]       run the whole model on each block of the stream
  --state INPUT=OUTPUT       with --blocks: an input that an output of the block before feeds
  -i, --input NAME=FILE      an input that does not stream; one that is not given is zeros

tensorlet run MODEL          run on .npy files
  -i, --input NAME=FILE      feed a tensor
  -o, --output NAME[=FILE]   fetch a tensor in place of the model's outputs, and save it
  --out-dir FOLDER           save every other result there, as NAME.npy

tensorlet profile MODEL      time by node
  -i, --input NAME=FILE      an input that is not given is zeros
  --shape NAME=1,224,224,3   the shape of such zeros; open dimensions otherwise get sizes that fit
  -o, --output NAME
  --runs N                   take the median of N runs (default 10)
  --top N                    list the N slowest nodes (default 20)

Any command
  --signature NAME           of a SavedModel or a .tflite (default serving_default)
  --json                     print JSON
  --threads N
  -h, --help
  -v, --version

--input, --output, --shape, --stream and --state may be repeated. NAME= may be left out for a
model's only input.`;

const OPTIONS = {
  input: { type: 'string', short: 'i', multiple: true },
  output: { type: 'string', short: 'o', multiple: true },
  shape: { type: 'string', multiple: true },
  stream: { type: 'string', multiple: true },
  length: { type: 'string' },
  blocks: { type: 'string' },
  state: { type: 'string', multiple: true },
  tensors: { type: 'boolean' },
  'out-dir': { type: 'string' },
  runs: { type: 'string' },
  top: { type: 'string' },
  signature: { type: 'string' },
  threads: { type: 'string' },
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

export class UsageError extends Error {
  readonly code = 'USAGE';
}

export type Options = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'];

/** The same findings for a program and for a person. */
export interface Report {
  data: unknown;
  lines: string[];
}

export type Command = (tl: Context, graph: Graph, options: Options) => Report;

export function parseOptions(args: string[]): { options: Options; positionals: string[] } {
  try {
    const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
    return { options: values, positionals };
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

export function countOf(option: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new UsageError(`--${option} takes a count, not '${text}'`);
  return Number(text);
}

/** Splits NAME=VALUE. The value is undefined where there is no equals sign. */
export function splitPair(pair: string): [string, string | undefined] {
  const at = pair.indexOf('=');
  return at < 0 ? [pair, undefined] : [pair.slice(0, at), pair.slice(at + 1)];
}

/** Pairs of an input's name and a value; the name may be left out for a graph's only input. */
export function byInput(graph: Graph, option: string, pairs: string[] = []): [string, string][] {
  return pairs.map(splitPair).map(([name, value]) => {
    if (value !== undefined) return [name, value];
    if (graph.inputs.length === 1) return [graph.inputs[0].name, name];
    const names = graph.inputs.map((input) => input.name).join(', ');
    throw new UsageError(`write --${option} NAME=${name}: the inputs are ${names || 'none'}`);
  });
}

export type Dimension = number | string | null;

export function shapesOf(graph: Graph, options: Options): Map<string, Dimension[]> {
  const dimension = (text: string): Dimension =>
    text === '?' || text === '-1' ? null : /^\d+$/.test(text) ? Number(text) : text;
  const parse = (text: string): Dimension[] => text.match(/[^[\],\s]+/g)?.map(dimension) ?? [];
  return new Map(byInput(graph, 'shape', options.shape).map(([name, text]) => [name, parse(text)]));
}
