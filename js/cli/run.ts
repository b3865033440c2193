import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context, Graph, Tensor } from '../index.js';
import { toNpy } from '../npy/index.js';
import { fetchesOf, readFeeds } from './feeds.js';
import { type Options, type Report, splitPair } from './options.js';
import { describe, section } from './text.js';

const PREVIEWED = 8;

/** A tensor's name may hold a path; its file stays in the folder, and apart from the others. */
function fileNameFor(name: string, taken: Set<string>): string {
  let stem = name.replace(/[^\w-]/g, '_').slice(0, 200);
  while (taken.has(stem.toLowerCase())) stem += `_${taken.size}`;
  taken.add(stem.toLowerCase());
  return `${stem}.npy`;
}

function preview(tensor: Tensor): string {
  const values = tensor.data();
  const shown = Array.from<unknown, unknown>(values.slice(0, PREVIEWED), (value) =>
    typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(6)) : value,
  );
  return `${shown.join(', ')}${values.length > PREVIEWED ? ', ...' : ''}`;
}

export function run(tl: Context, graph: Graph, options: Options): Report {
  const results = Object.entries(graph.run(readFeeds(tl, graph, options), fetchesOf(options)));
  const files = new Map(options.output?.map(splitPair));
  const folder = options['out-dir'];
  const taken = new Set<string>();
  if (folder) mkdirSync(folder, { recursive: true });
  const outputs = results.map(([name, tensor]) => {
    const file = files.get(name) || (folder && join(folder, fileNameFor(name, taken)));
    if (file) writeFileSync(file, toNpy(tensor));
    const contents = file ? { file } : options.json && { values: tensor.array() };
    return { name, dtype: tensor.dtype, shape: tensor.shape, ...contents };
  });
  const rows = outputs.map((it, i) => [
    it.name,
    describe(it),
    ('file' in it && it.file) || preview(results[i][1]),
  ]);
  return { data: { outputs }, lines: section('Outputs', rows).slice(1) };
}
