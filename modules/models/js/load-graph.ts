// Everything about files and URLs is in a chunk that loads on first use.
import { bytesOf } from '../../../js/base/host.js';
import { current } from '../../../js/lifetimes/runtime.js';
import type { OutputTypes } from '../../graphs/js/feeds.js';
import type { Graph } from '../../graphs/js/graph.js';
import { binaryFormatOf, readFiles } from './formats.js';
import { withModules } from './on-demand.js';
import type { GraphSource, LoadOptions } from './sources.js';

/**
 * Loads a model from a path, a URL, bytes or dropped files: a SavedModel, a frozen GraphDef, or a
 * TF.js, TensorFlow Lite or ONNX model.
 * @example
 * const saved = tl.trace(({ x }) => ({ y: x.neg() }), { x: { dtype: 'int32', shape: ['N'] } }).save();
 * const model = await tl.loadGraph(saved);
 * model.run({ x: [1, 2] }).y; // [-1, -2]
 */
export async function loadGraph<
  Inputs extends string = string,
  Outputs extends OutputTypes = OutputTypes,
>(source: GraphSource, options?: LoadOptions): Promise<Graph<Inputs, Outputs>> {
  const rt = current;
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
  // A file input's list empties when the input is reset.
  const held = globalThis.FileList && source instanceof FileList ? Array.from(source) : source;
  return (await import('./files.js')).load(rt, held, options) as never;
}
