// Fetches a model's files, and builds the graph of whichever kind they are.
import { invalid, mustBe, rethrow, show, TensorletError } from '../../../js/base/errors.js';
import type { Runtime } from '../../../js/lifetimes/runtime.js';
import type { Graph } from '../../graphs/js/graph.js';
import { binaryFormatOf, type Files, MissingFiles, readerOf, readFiles } from './formats.js';
import { identify, isHtml, isJson, refuse } from './identify.js';
import { withModules } from './on-demand.js';
import { type GraphSource, type LoadOptions, type ModelFile, open } from './sources.js';

const SHARD_NAME = /shard\d+of\d+|\.bin$/;

type Report = (fraction: number) => void;

/** A model whose own file has arrived. */
export interface Download {
  readonly file: ModelFile;
  readonly bytes: Uint8Array;
  /** Takes the share of the weights that has arrived. */
  readonly report: Report;
}

/** Puts the file's name on an error. Any other kind comes from JSON of the wrong form. */
export function within<R>(name: string, body: () => R): R {
  try {
    return body();
  } catch (cause) {
    if (cause instanceof TensorletError) rethrow(name, cause);
    const message = `${name} is cut off or damaged: ${(cause as Error).message}`;
    throw new TensorletError('DATA_LOSS', message, { cause });
  }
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

/** Says what a file is that could not be read as a GraphDef, if that can be told. */
function explain({ file: { name }, bytes }: Download): void {
  const other = identify(bytes);
  const isShard = SHARD_NAME.test(name) && (!other || other.startsWith('text'));
  if (isShard) refuse(name, 'a shard of weights: load its model.json');
  if (other) refuse(name, other);
}

/** Reads it again for as long as its reader asks for more files. */
async function loadBinary(rt: Runtime, download: Download, signature?: string): Promise<Graph> {
  const { file, bytes } = download;
  const format = binaryFormatOf(bytes);
  const files: Files = new Map([['', bytes]]);
  for (;;) {
    try {
      return await withModules(rt, () => readFiles(rt, format, files, signature));
    } catch (error) {
      if (!(error instanceof MissingFiles)) {
        if (format === 'graphDef') explain(download);
        throw error instanceof TensorletError ? rethrow(file.name, error) : error;
      }
      const contents = await Promise.all(error.paths.map((it) => file.beside(it).read(() => {})));
      for (const [i, path] of error.paths.entries()) files.set(path, contents[i]);
    }
  }
}

export async function load(
  rt: Runtime,
  source: GraphSource,
  options?: LoadOptions,
): Promise<Graph> {
  const { signature, onProgress, signal, fromTFHub } = options ?? {};
  if (signal != null && !signal.throwIfAborted) invalid(`signal is ${show(signal)}`);
  if (typeof (signature ?? '') !== 'string') mustBe('signature', 'a string', signature);
  const report: Report = (fraction) => fraction < 1 && onProgress?.(fraction);
  let graph: Graph | undefined;
  try {
    const download = { ...(await findModel(open(source, signal, !!fromTFHub), report)), report };
    graph = isJson(download.bytes)
      ? await withModules(rt, await readerOf(rt, 'tfjs')(rt, download))
      : await loadBinary(rt, download, signature ?? '');
    signal?.throwIfAborted();
    onProgress?.(1);
    return graph;
  } catch (error) {
    graph?.dispose();
    // An abort outranks what it broke.
    signal?.throwIfAborted();
    throw error;
  }
}
