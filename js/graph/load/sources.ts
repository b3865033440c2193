// Where a model's files come from: a path, a URL, bytes or dropped files.
import { invalid, show, TensorletError } from '../../core/errors.js';
import { bytesOf, classOf, nodeModule } from '../../core/host.js';

/** A path, a URL, bytes, or dropped files: the model and its weight shards. */
export type GraphSource = string | URL | ArrayBuffer | ArrayBufferView | Blob | ArrayLike<File>;

/** Told of each piece that arrives, and of the file's size where the server gives it. */
export type OnPiece = (piece: Uint8Array, size: number) => void;

export interface ModelFile {
  /** For messages. */
  readonly name: string;
  read(onPiece: OnPiece): Promise<Uint8Array>;
  /** A file that this one names. */
  beside(path: string): ModelFile;
}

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

async function download(url: URL, onPiece: OnPiece, signal?: AbortSignal): Promise<Uint8Array> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const size = Number(response.headers.get('content-length'));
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

function shardAt(path: string, model: URL): URL {
  const isFile = model.protocol === 'file:';
  try {
    const url = new URL(isFile ? path.replace(/[%?#]/g, encodeURIComponent) : path, model);
    // A signed URL carries its token in the query.
    url.search ||= model.search;
    const inside = url.href.startsWith(new URL('.', model).href);
    if (inside && (isFile || !/%2f|%5c/i.test(path))) return url;
  } catch {
    // A data: or blob: URL has no folder.
  }
  invalid(`the shard ${show(path)} lies outside the model's folder`);
}

function atUrl(url: URL, name: string, signal?: AbortSignal): ModelFile {
  return {
    name,
    read: guarded(name, async (onPiece) =>
      url.protocol === 'file:'
        ? nodeModule('fs').promises.readFile(url, { signal })
        : download(url, onPiece, signal),
    ),
    beside: (path) => atUrl(shardAt(path, url), path, signal),
  };
}

function amongFiles(file: Blob, files: readonly File[]): ModelFile {
  const { name = 'the file' } = file as File;
  return {
    name,
    read: guarded(name, async () => new Uint8Array(await file.arrayBuffer())),
    beside: (path) =>
      amongFiles(
        files.find((other) => `/${path}`.endsWith(`/${other.name}`)) ??
          missing(`the shard ${show(path)} is missing: pass it with ${name}, or a path or a URL`),
        files,
      ),
  };
}

function locate(text: string): URL {
  const fs = nodeModule('fs');
  if (fs && !/^(\w+:\/\/|(file|data|blob):)/i.test(text)) {
    const inFolder = [`${text}/model.json`, `${text}/saved_model.pb`].find(fs.existsSync);
    return nodeModule('url').pathToFileURL(inFolder ?? text);
  }
  try {
    return new URL(text, globalThis.document?.baseURI ?? globalThis.location?.href);
  } catch {
    invalid(`${show(text)} is not a URL`);
  }
}

export function open(source: GraphSource, signal?: AbortSignal): ModelFile {
  if ((source && typeof source === 'string') || classOf(source) === 'URL') {
    const text = String(source);
    return atUrl(locate(text), text.replace(/^(data:).*|\?.*/s, '$1'), signal);
  }
  const bytes = bytesOf(source);
  if (bytes) return { ...amongFiles({} as Blob, []), read: async () => bytes };
  const files = ((source as FileList)?.[0] ? Array.from(source as FileList) : [source]) as File[];
  if (!files.every((file) => file?.arrayBuffer)) {
    invalid(`a model comes from a path, a URL, bytes or files, not ${show(source)}`);
  }
  const [model = files[0]] = [/^model\.json$/, /\.pb$/, /\.json$/].flatMap((pattern) =>
    files.filter(({ name }) => pattern.test(name)),
  );
  return amongFiles(model, files);
}
