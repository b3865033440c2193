// Where a model's files come from: a path, a URL, bytes or dropped files.
import { invalid, show, TensorletError } from '../../../js/base/errors.js';
import { bytesOf, classOf, nodeModule } from '../../../js/base/host.js';
import { type Dropped, type Listing, listDropped } from './dropped.js';

/** A path, a URL, bytes, or what a user has dropped or picked: the model and the files beside it. */
export type GraphSource = string | URL | ArrayBuffer | ArrayBufferView | Blob | Dropped;

export interface LoadOptions {
  /** Which signature of a SavedModel or a TensorFlow Lite model: `serving_default` unless set. */
  signature?: string;
  /** Told the share of the weights that has arrived, rising to 1. */
  onProgress?: (fraction: number) => void;
  /** Ends the load, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** The URL is that of a model on TF Hub or Kaggle. It saves a request; they load without it. */
  fromTFHub?: boolean;
}

/** Told of each piece that arrives, and of the file's size where that is known; else 0. */
export type OnPiece = (piece: Uint8Array, size: number) => void;

export interface ModelFile {
  /** For messages. */
  readonly name: string;
  read(onPiece: OnPiece): Promise<Uint8Array>;
  /** A file that this one names. */
  beside(path: string): ModelFile;
  /** The files that may be the model, if this address turns out to be that of a folder. */
  readonly inFolder?: readonly ModelFile[];
}

/** What the model is called within its folder, the likeliest first. */
const MODEL_NAMES = ['model.json', 'saved_model.pb'];
const MODEL_PATTERNS = [
  /(^|\/)model\.json$/,
  /(^|\/)saved_model\.pb$/,
  /\.(tflite|onnx)$/i,
  /(?<!fingerprint|keras_metadata)\.pb$/,
  /\.json$/,
];

export function join(pieces: readonly Uint8Array[]): Uint8Array {
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

function missing(message: string, cause?: unknown): never {
  throw new TensorletError('NOT_FOUND', message, { cause });
}

/** The stated length is that of the encoded body, and another origin may hide the encoding. */
function sizeOf({ headers, type }: Response): number {
  const encoding = headers.get('content-encoding') ?? (type === 'cors' ? 'hidden' : 'identity');
  return encoding === 'identity' ? Number(headers.get('content-length')) : 0;
}

async function download(url: URL, onPiece: OnPiece, signal?: AbortSignal): Promise<Uint8Array> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const size = sizeOf(response);
  const pieces: Uint8Array[] = [];
  const reader = response.body?.getReader();
  for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
    pieces.push(next.value);
    onPiece(next.value, size);
  }
  return join(pieces);
}

/** Reports a failure to read as ours. */
const guarded =
  (name: string, read: ModelFile['read']): ModelFile['read'] =>
  (onPiece) =>
    read(onPiece).catch((error) => missing(`cannot read ${name}: ${error?.message}`, error));

function urlBeside(path: string, model: URL): URL {
  const isFile = model.protocol === 'file:';
  try {
    // Firebase and Cloud Storage spell an object's whole path as one segment.
    const folder = isFile ? undefined : model.pathname.match(/^(.*%2f)[^/]*$/i)?.[1];
    if (folder && !/^\/|(^|\/)\.\.(\/|$)|[\\:]/.test(path)) {
      const object = new URL(model);
      object.pathname = folder + encodeURIComponent(path.replace(/^\.\//, ''));
      return object;
    }
    const url = new URL(isFile ? path.replace(/[%?#]/g, encodeURIComponent) : path, model);
    // A signed URL carries its token in the query.
    url.search ||= model.search;
    const inside = url.href.startsWith(new URL('.', model).href);
    if (inside && !folder && (isFile || !/%2f|%5c/i.test(path))) return url;
  } catch {
    // A data: or blob: URL has no folder.
  }
  invalid(`the file ${show(path)} lies outside the model's folder`);
}

function atUrl(url: URL, name: string, signal?: AbortSignal): ModelFile {
  return {
    name,
    read: guarded(name, async (onPiece) =>
      url.protocol === 'file:'
        ? nodeModule('fs').promises.readFile(url, { signal })
        : download(url, onPiece, signal),
    ),
    beside: (path) => atUrl(urlBeside(path, url), path, signal),
  };
}

const nameOf = (path: string): string => path.replace(/.*\//s, '');

/** Files that were picked one by one have no folders, so failing its path, a file goes by its name. */
function amongFiles(own: string, file: Blob, files: Listing): ModelFile {
  const name = own || 'the file';
  const folder = own.slice(0, -nameOf(own).length);
  return {
    name,
    read: guarded(name, async () => new Uint8Array(await file.arrayBuffer())),
    beside(path) {
      const found = [folder + path.replace(/^\.\//, ''), nameOf(path)].find((it) => files.has(it));
      return found
        ? amongFiles(found, files.get(found) as Blob, files)
        : missing(`the file ${show(path)} is missing: pass it with ${name}, or a path or a URL`);
    },
  };
}

/** The one nearest the top, of the likeliest kind. */
function likeliestModel(all: readonly string[]): string | undefined {
  const depthOf = (path: string): number => path.split('/').length;
  // macOS leaves a hidden twin beside each file on some disks.
  const paths = all.filter((path) => !nameOf(path).startsWith('._'));
  paths.sort((a, b) => depthOf(a) - depthOf(b));
  return MODEL_PATTERNS.flatMap((pattern) => paths.filter((it) => pattern.test(it)))[0];
}

function modelAmong(files: Listing): ModelFile {
  const paths = [...files.keys()];
  const path = likeliestModel(paths) ?? paths[0] ?? missing('the folder is empty');
  return amongFiles(path, files.get(path) as Blob, files);
}

/** In Node, a file's own path, or that of the model in a folder. */
function modelAt(path: string): string {
  const fs = nodeModule('fs');
  const known = MODEL_NAMES.map((name) => `${path}/${name}`).find(fs.existsSync);
  if (known || !fs.existsSync(`${path}/`) || !fs.statSync(path).isDirectory()) return known ?? path;
  const models = fs.readdirSync(path).filter((it) => likeliestModel([it]) && !it.endsWith('.json'));
  if (models.length === 1) return `${path}/${models[0]}`;
  const found = models.length ? `several: choose one of ${show(models)}` : 'none';
  missing(`${path} is a folder, and of model.json, .pb, .tflite and .onnx files it holds ${found}`);
}

/** In Node, the path that a source stands for. As in TF.js, `file://` may precede a relative one. */
function pathOf(text: string): string | undefined {
  if (!nodeModule('fs')) return undefined;
  if (/^file:\/\/(?!\/|localhost\/)/i.test(text)) return text.slice('file://'.length);
  if (/^file:/i.test(text)) return nodeModule('url').fileURLToPath(text);
  return /^(\w+:\/\/|(data|blob):)/i.test(text) ? undefined : text;
}

function locate(text: string): URL {
  try {
    const path = pathOf(text);
    if (!path) return new URL(text, globalThis.document?.baseURI ?? globalThis.location?.href);
    return nodeModule('url').pathToFileURL(modelAt(path));
  } catch (error) {
    if (error instanceof TensorletError) throw error;
    invalid(`${show(text)} is not a URL`);
  }
}

function atAddress(text: string, signal?: AbortSignal, fromTFHub?: boolean): ModelFile {
  const url = locate(text);
  const name = text.replace(/^(data:).*|\?.*/s, '$1');
  const file = atUrl(url, name, signal);
  if (!/^https?:/.test(url.protocol) || /\.(json|pb|tflite|onnx)$/i.test(url.pathname)) return file;
  const inFolder = MODEL_NAMES.map((within) => {
    const model = new URL(url);
    model.pathname = `${url.pathname.replace(/\/$/, '')}/${within}`;
    // TF Hub serves a page unless it is asked for the file, and other servers ignore this.
    if (within === 'model.json' && (fromTFHub || !url.search))
      model.searchParams.set('tfjs-format', 'file');
    return atUrl(model, `${name.replace(/\/$/, '')}/${within}`, signal);
  });
  return fromTFHub ? inFolder[0] : { ...file, inFolder };
}

export async function open(
  source: GraphSource,
  signal?: AbortSignal,
  fromTFHub?: boolean,
): Promise<ModelFile> {
  if ((source && typeof source === 'string') || classOf(source) === 'URL') {
    return atAddress(String(source), signal, fromTFHub);
  }
  const bytes = bytesOf(source);
  if (bytes) return { ...amongFiles('', {} as Blob, new Map()), read: async () => bytes };
  return modelAmong(await listDropped(source as Dropped));
}
