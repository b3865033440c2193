import type { Runtime } from '../../core/runtime.js';
import { Graph } from '../graph.js';
import { make } from '../native.js';

/** C fetches the bytes as it goes, so they never all lie in linear memory. */
export function fromGraphDef(rt: Runtime, bytes: Uint8Array): Graph {
  rt.heap.source = bytes;
  try {
    return new Graph(
      rt,
      make(rt, () => rt.exports.readGraph(Math.min(bytes.length, 2 ** 31))),
    );
  } finally {
    rt.heap.source = undefined;
  }
}
