// Adds TensorFlow's formats to `loadGraph`, and `save` to graphs.
import { refuseMissing } from '../../../js/base/missing.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import type { OutputTypes } from '../../graphs/js/feeds.js';
import { Graph } from '../../graphs/js/graph.js';
import { saving } from '../../graphs/js/scan.js';
import { addFormat } from '../../models/js/formats.js';
import { scanLoop } from './scan-loop.js';

declare module '../../graphs/js/graph.js' {
  interface Graph<Inputs extends string, Outputs extends OutputTypes> {
    /** The bytes of a GraphDef, which TensorFlow and `loadGraph` read. */
    save(): Uint8Array<ArrayBuffer>;
  }
}

export function install(): void {
  addFormat('graphDef', (rt, files) => rt.exports.readGraph(files));
  addFormat('savedModel', (rt, files) => rt.exports.readSavedModel(files));
  addFormat('tfjs', async (rt, model) => (await import('./tfjs-files.js')).fetchModel(rt, model));
  saving.loop = scanLoop;
  Graph.prototype.save = function save(this: Graph) {
    const { session } = this;
    const { rt } = session;
    // Contexts share the class.
    if (!rt.linker.has('tensorflow')) refuseMissing('save', 'tensorflow');
    const write = (): number => rt.exports.saveGraph(session.graph);
    return rt.enter(() => new Tensor<'uint8'>(rt, rt.call(write)).data());
  };
}
