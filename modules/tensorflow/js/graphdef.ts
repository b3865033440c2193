import type { Runtime } from '../../../js/lifetimes/runtime.js';
import { Graph } from '../../graphs/js/graph.js';
import { make } from '../../graphs/js/native.js';

/** C fetches the bytes as it goes, so they never all lie in linear memory. */
export function fromGraphDef(rt: Runtime, bytes: Uint8Array): Graph {
  const fill = (to: Uint8Array, offset: number): void =>
    to.set(bytes.subarray(offset, offset + to.length));
  const read = (): number => rt.exports.readGraph(Math.min(bytes.length, 2 ** 31));
  return new Graph(
    rt,
    make(rt, () => rt.heap.withTransfer(fill, read)),
  );
}
