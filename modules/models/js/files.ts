// Fetches a model's files, and builds the graph of whichever kind they are.
import { invalid, mustBe, rethrow, show, TensorletError } from '../../../js/base/errors.js';
import type { Runtime } from '../../../js/lifetimes/runtime.js';
import type { Graph } from '../../graphs/js/graph.js';
import {
  binaryFormatOf,
  checkSignature,
  type Files,
  MissingFiles,
  readerOf,
  readFiles,
} from './formats.js';
import { identify, isHtml, isJson, isStandIn, refuse } from './identify.js';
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

/** Reads the file or, where the address may be a folder's and gives no file, the model within it. */
async function findModel(file: ModelFile, report: Report): Promise<Download> {
  let arrived = 0;
  let holdsWeights: boolean | undefined;
  const reading = file.read((piece, size) => {
    arrived += piece.length;
    holdsWeights ??= !isJson(piece) && !isHtml(piece) && binaryFormatOf(piece) !== 'savedModel';
    if (holdsWeights && size) report(arrived / size);
  });
  const isFolder = file.inFolder && (await reading.then(isHtml, () => true));
  for (const within of (isFolder && file.inFolder) || []) {
    const bytes = await within.read(() => {}).catch(() => undefined);
    if (bytes && (isJson(bytes) || binaryFormatOf(bytes) === 'savedModel'))
      return { file: within, bytes, report };
  }
  return { file, bytes: await reading, report };
}

/** Adds files to `files`. One that cannot be read is null there, and its error is given. */
async function fetchBeside(
  { file, report }: Download,
  paths: string[],
  files: Files,
): Promise<unknown[]> {
  // The weights come after the index that lists them.
  const areWeights = !paths.some((path) => path.endsWith('.index'));
  const shares = paths.map(() => 0);
  const fetchOne = async (path: string, i: number): Promise<void> => {
    files.set(path, null);
    const bytes = await file.beside(path).read((piece, size) => {
      shares[i] += size && piece.length / size;
      if (areWeights) report(shares.reduce((sum, share) => sum + share) / paths.length);
    });
    if (isStandIn(bytes)) refuse(path, identify(bytes) as string);
    files.set(path, bytes);
  };
  const results = await Promise.allSettled(paths.map(fetchOne));
  return results.map((result) => (result as PromiseRejectedResult).reason);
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
  const failures = new Map<string, unknown>();
  for (;;) {
    try {
      return await withModules(rt, () => readFiles(rt, format, files, signature));
    } catch (error) {
      if (!(error instanceof TensorletError)) throw error;
      if (error instanceof MissingFiles) {
        const reasons = await fetchBeside(download, error.paths, files);
        for (const [i, reason] of reasons.entries())
          if (reason) failures.set(error.paths[i], reason);
        continue;
      }
      if (format === 'graphDef') explain(download);
      // The reader only knows that a file is not there, and not why.
      const [, reason] =
        [...failures].find(([path]) => error.message.includes(`'${path}' is missing`)) ?? [];
      rethrow(file.name, reason ?? error);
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
  let reported = 0;
  const report: Report = (fraction) => {
    if (!(fraction > reported && fraction < 1)) return;
    reported = fraction;
    onProgress?.(fraction);
  };
  let graph: Graph | undefined;
  try {
    const download = await findModel(await open(source, signal, !!fromTFHub), report);
    const isTfjs = isJson(download.bytes);
    if (isTfjs) checkSignature('tfjs', signature ?? '');
    graph = isTfjs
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
