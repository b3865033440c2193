// Everything about files and URLs is in a chunk that loads on first use.
import { bytesOf, classOf } from '../../../js/base/host.js';
import { current } from '../../../js/lifetimes/runtime.js';
import type { OutputTypes } from '../../graphs/js/feeds.js';
import type { Graph } from '../../graphs/js/graph.js';
import { binaryFormatOf, readFiles } from './formats.js';
import { withModules } from './on-demand.js';
import type { GraphSource, LoadOptions } from './sources.js';

/** A drop's items go when its event ends, and a file input's when the input is reset. */
function hold(source: GraphSource): GraphSource {
  if (classOf(source) === 'FileList') return Array.from(source as FileList);
  if (classOf(source) !== 'DataTransfer') return source;
  return Array.from((source as DataTransfer).items).flatMap(
    (item) => item.webkitGetAsEntry() ?? item.getAsFile() ?? [],
  );
}

/**
 * Loads a model from a path, a URL, bytes or dropped files: a SavedModel, a frozen GraphDef, or a
 * TF.js, TensorFlow Lite or ONNX model.
 * @example
 * await tl.loadGraph('no/such/model.onnx').catch((error) => error.code); // "NOT_FOUND"
 */
export async function loadGraph<
  Inputs extends string = string,
  Outputs extends OutputTypes = OutputTypes,
>(source: GraphSource, options?: LoadOptions): Promise<Graph<Inputs, Outputs>> {
  const rt = current;
  const held = hold(source);
  // An AudioWorklet cannot import the chunk, and has no need to for the bytes of a model.
  const { signature, ...others } = options ?? {};
  const bytes = !Object.keys(others).length && bytesOf(source);
  if (bytes && typeof (signature ?? '') === 'string') {
    try {
      const files = new Map([['', bytes]]);
      const read = (): Graph => readFiles(rt, binaryFormatOf(bytes), files, signature ?? '');
      return (await withModules(rt, read)) as never;
    } catch {
      // The chunk says what the bytes are instead.
    }
  }
  return (await import('./files.js')).load(rt, held, options) as never;
}
