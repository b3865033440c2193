// Everything about files, URLs and TF.js models is in a chunk that loads on first use.
import { bytesOf } from '../../core/host.js';
import { current } from '../../core/runtime.js';
import type { Graph } from '../graph.js';
import { fromGraphDef } from './graphdef.js';
import type { GraphSource } from './sources.js';

export interface LoadOptions {
  /** Told the share of the weights that has arrived, rising to 1. */
  onProgress?: (fraction: number) => void;
  /** Ends the load, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** The URL is that of a model on TF Hub or Kaggle. It saves a request; they load without it. */
  fromTFHub?: boolean;
}

/**
 * Loads a frozen GraphDef or a TF.js graph model from a path, a URL, bytes or dropped files.
 * @example
 * const saved = tl.trace(({ x }) => ({ y: x.neg() }), { x: { dtype: 'int32', shape: ['N'] } }).save();
 * const model = await tl.loadGraph(saved);
 * model.run({ x: [1, 2] }).y; // [-1, -2]
 */
export async function loadGraph(source: GraphSource, options?: LoadOptions): Promise<Graph> {
  const rt = current;
  // An AudioWorklet cannot import the chunk, and has no need to for the bytes of a GraphDef.
  const bytes = !options && bytesOf(source);
  if (bytes) {
    try {
      return rt.enter(fromGraphDef, rt, bytes);
    } catch {
      // The chunk says what the bytes are instead.
    }
  }
  // A file input's list empties when the input is reset.
  const held = globalThis.FileList && source instanceof FileList ? Array.from(source) : source;
  return (await import('./files.js')).load(rt, held, options);
}
