// The formats of models, and how their readers in C are called.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: the patterns are over bytes
import { exhausted, show, TensorletError } from '../../../js/base/errors.js';
import { refuseMissing } from '../../../js/base/missing.js';
import type { Runtime } from '../../../js/lifetimes/runtime.js';
import type { Transfer } from '../../../js/wasm/heap.js';
import { Graph } from '../../graphs/js/graph.js';
import { make } from '../../graphs/js/native.js';
import type { Download } from './files.js';

/** Each with its module, and with what a file of it is called. */
const FORMATS = {
  graphDef: ['tensorflow', 'a GraphDef'],
  savedModel: ['tensorflow', 'a SavedModel'],
  tfjs: ['tensorflow', 'a TF.js model'],
  tflite: ['tflite', 'a TensorFlow Lite model'],
  onnx: ['onnx', 'an ONNX model'],
} as const;

export type Format = keyof typeof FORMATS;
export type BinaryFormat = Exclude<Format, 'tfjs'>;

/** Calls the export that reads the files of a `tl_js_files`. */
type BinaryReader = (rt: Runtime, files: number) => number;
/** Fetches the rest of a model, and gives the step that builds its graph. */
type JsonReader = (rt: Runtime, download: Download) => Promise<() => Graph>;
type Readers = Record<BinaryFormat, BinaryReader> & { tfjs: JsonReader };

const readers: Partial<Readers> = {};

export function addFormat<F extends Format>(format: F, reader: Readers[F]): void {
  readers[format] = reader;
}

export function readerOf<F extends Format>(rt: Runtime, format: F): Readers[F] {
  const [module, file] = FORMATS[format];
  // Contexts share the table.
  const reader = rt.linker.has(module) && readers[format];
  return reader || refuseMissing(`the reader of ${file}`, module);
}

/** Where a format has no signatures to choose among, only the default can be meant. */
export function checkSignature(format: Format, signature: string): void {
  if (format === 'savedModel' || format === 'tflite' || /^(serving_default)?$/.test(signature))
    return;
  const message = `${FORMATS[format][1]} has no signatures to choose among, so none is ${show(signature)}`;
  throw new TensorletError('NOT_FOUND', message);
}

/** The first bytes, a character each. */
export const headOf = (bytes: Uint8Array): string => String.fromCharCode(...bytes.subarray(0, 512));

/** A GraphDef has no mark of its own. */
export function binaryFormatOf(bytes: Uint8Array): BinaryFormat {
  const head = headOf(bytes);
  if (/^.{4}TFL3/s.test(head)) return 'tflite';
  if (/^\x08\x01\x12/.test(head)) return 'savedModel';
  return /^\x08[\x02-\x1f][\x12\x1a\x22\x28\x32\x3a\x42]/.test(head) ? 'onnx' : 'graphDef';
}

/** A model's own file, under an empty path, and then those beside it; null if one cannot be had. */
export type Files = Map<string, Uint8Array | null>;

/** A reader's error, with the paths of the files that it asked for in vain. */
export class MissingFiles extends TensorletError {
  constructor(
    message: string,
    readonly paths: string[],
  ) {
    super('NOT_FOUND', message);
  }
}

/** Tells C of each file, and gives what serves them as if they lay end to end. */
function offerFiles(rt: Runtime, address: number, files: Files): Transfer {
  const contents: Uint8Array[] = [];
  const starts = [0];
  for (const [path, bytes] of files) {
    const [start, size] = [starts[contents.length], bytes?.length ?? 0];
    if (start + size >= 2 ** 32) exhausted("a model's files hold less than 4 GiB");
    rt.withText(path, (text) =>
      rt.call(() => rt.exports.addFile(address, text, start, size, !!bytes)),
    );
    if (!bytes) continue;
    contents.push(bytes);
    starts.push(start + size);
  }
  let file = 0;
  return (to, offset) => {
    const at = offset >>> 0;
    while (at < starts[file]) file--;
    while (at >= starts[file + 1]) file++;
    to.set(contents[file].subarray(at - starts[file], at - starts[file] + to.length));
  };
}

function readOffered(rt: Runtime, read: BinaryReader, address: number, files: Files): number {
  const transfer = offerFiles(rt, address, files);
  try {
    return make(rt, () => rt.heap.withTransfer(transfer, () => read(rt, address)));
  } catch (error) {
    const paths: string[] = [];
    for (;;) {
      const path = rt.exports.filePath(address, files.size + paths.length);
      if (!path) throw paths.length ? new MissingFiles((error as Error).message, paths) : error;
      paths.push(rt.heap.text(path));
    }
  }
}

/** C fetches the bytes as it goes, so they never all lie in linear memory. Inside a public call. */
export function readFiles(rt: Runtime, format: BinaryFormat, files: Files, signature = ''): Graph {
  const read = readerOf(rt, format);
  checkSignature(format, signature);
  const graph = rt.withText(signature, (text) => {
    const address = make(rt, () => rt.exports.newFiles(text));
    try {
      return readOffered(rt, read, address, files);
    } finally {
      rt.exports.deleteFiles(address);
    }
  });
  return new Graph(rt, graph);
}
