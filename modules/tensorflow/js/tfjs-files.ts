// Fetches the shards of a TF.js model. It is a chunk that loads on first use.
import { invalid } from '../../../js/base/errors.js';
import { decodeText } from '../../../js/base/text.js';
import type { Runtime } from '../../../js/lifetimes/runtime.js';
import { Graph } from '../../graphs/js/graph.js';
import { type Download, within } from '../../models/js/files.js';
import { LAYERS_MODEL, refuse } from '../../models/js/identify.js';
import { importModel } from './tfjs.js';
import type { ModelJson } from './tfjs-schema.js';
import { cutWeights, leastBytes, type Weights } from './weights.js';

function parseModel(name: string, bytes: Uint8Array): ModelJson {
  const text = decodeText(bytes).replace(/^\ufeff/, '');
  const model: ModelJson = within(name, () => JSON.parse(text));
  if (model.modelTopology?.node) return model;
  if (/"(class_name|className|layers-model)"/.test(text)) refuse(name, LAYERS_MODEL);
  refuse(name, 'JSON, but no TF.js graph model: it has no modelTopology with nodes');
}

async function fetchWeights({ file, report }: Download, model: ModelJson): Promise<Weights> {
  let total = 0;
  let arrived = 0;
  const [groups, files] = within(file.name, () => {
    const groups = [...(model.weightsManifest ?? [])];
    const paths = groups.flatMap((group) => [...group.paths]);
    if (new Set(paths).size < paths.length) invalid('a shard is listed twice');
    for (const group of groups) for (const entry of group.weights) total += leastBytes(entry);
    return [groups, paths.map((path) => file.beside(path.toString()))];
  });
  const onPiece = (piece: Uint8Array): void => {
    arrived += piece.length;
    report(arrived / total);
  };
  const shards = await Promise.all(files.map((shard) => shard.read(onPiece)));
  const weights: Weights = new Map();
  for (const group of groups) {
    within(file.name, () => cutWeights(group, shards.splice(0, group.paths.length), weights));
  }
  return weights;
}

export async function fetchModel(rt: Runtime, download: Download): Promise<() => Graph> {
  const { name } = download.file;
  const model = parseModel(name, download.bytes);
  const weights = await fetchWeights(download, model);
  return () => within(name, () => new Graph(rt, importModel(model, weights)));
}
