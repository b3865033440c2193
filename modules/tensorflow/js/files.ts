// Fetches a model's files, and builds the graph of whichever kind they are.
import { invalid, rethrow, show, TensorletError } from '../../../js/base/errors.js';
import { decodeText } from '../../../js/base/text.js';
import type { Runtime } from '../../../js/lifetimes/runtime.js';
import { Graph } from '../../graphs/js/graph.js';
import { withModules } from '../../graphs/js/on-demand.js';
import { fromGraphDef } from './graphdef.js';
import { identify, isHtml, isJson, LAYERS_MODEL, refuse } from './identify.js';
import { type GraphSource, type LoadOptions, type ModelFile, open } from './sources.js';
import { importModel } from './tfjs.js';
import type { ModelJson } from './tfjs-schema.js';
import { cutWeights, leastBytes, type Weights } from './weights.js';

const SHARD_NAME = /shard\d+of\d+|\.bin$/;

type Report = (fraction: number) => void;

/** Puts the file's name on an error. Any other kind comes from JSON of the wrong form. */
function within<R>(name: string, body: () => R): R {
  try {
    return body();
  } catch (cause) {
    if (cause instanceof TensorletError) rethrow(name, cause);
    const message = `${name} is cut off or damaged: ${(cause as Error).message}`;
    throw new TensorletError('DATA_LOSS', message, { cause });
  }
}

function parseModel(name: string, bytes: Uint8Array): ModelJson {
  const text = decodeText(bytes).replace(/^\ufeff/, '');
  const model: ModelJson = within(name, () => JSON.parse(text));
  if (model.modelTopology?.node) return model;
  if (/"(class_name|className|layers-model)"/.test(text)) refuse(name, LAYERS_MODEL);
  refuse(name, 'JSON, but no TF.js graph model: it has no modelTopology with nodes');
}

async function fetchWeights(file: ModelFile, model: ModelJson, report: Report): Promise<Weights> {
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

/** Reads the file or, where the address may be a folder's and gives no file, its model.json. */
async function findModel(
  file: ModelFile,
  report: Report,
): Promise<{ file: ModelFile; bytes: Uint8Array }> {
  let arrived = 0;
  let holdsWeights: boolean | undefined;
  const reading = file.read((piece, size) => {
    arrived += piece.length;
    holdsWeights ??= !isJson(piece) && !isHtml(piece);
    if (holdsWeights && size) report(arrived / size);
  });
  const { inFolder } = file;
  if (inFolder && (await reading.then(isHtml, () => true))) {
    const bytes = await inFolder.read(() => {}).catch(() => undefined);
    if (bytes && isJson(bytes)) return { file: inFolder, bytes };
  }
  return { file, bytes: await reading };
}

/** Gives the step that builds the graph, once every file has arrived. */
async function fetchModel(rt: Runtime, given: ModelFile, report: Report): Promise<() => Graph> {
  const { file, bytes } = await findModel(given, report);
  if (isJson(bytes)) {
    const model = parseModel(file.name, bytes);
    const weights = await fetchWeights(file, model, report);
    return () => within(file.name, () => new Graph(rt, importModel(model, weights)));
  }
  return () => {
    try {
      return within(file.name, () => fromGraphDef(rt, bytes));
    } catch (error) {
      const other = identify(bytes);
      const isShard = SHARD_NAME.test(file.name) && (!other || other.startsWith('text'));
      if (isShard) refuse(file.name, 'a shard of weights: load its model.json');
      if (other) refuse(file.name, other);
      throw error;
    }
  };
}

export async function load(
  rt: Runtime,
  source: GraphSource,
  options?: LoadOptions,
): Promise<Graph> {
  const { onProgress, signal, fromTFHub } = options ?? {};
  if (signal != null && !signal.throwIfAborted) invalid(`signal is ${show(signal)}`);
  const report: Report = (fraction) => fraction < 1 && onProgress?.(fraction);
  // The download is not part of the public call, and an abort outranks what it broke.
  const build = await fetchModel(rt, open(source, signal, !!fromTFHub), report).finally(() =>
    signal?.throwIfAborted(),
  );
  onProgress?.(1);
  return withModules(rt, build);
}
