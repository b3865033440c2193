import { createContext as createCore } from './node_modules/tensorlet/dist/core.js';
import { createContext } from './node_modules/tensorlet/dist/index.js';

registerProcessor(
  'sum',
  class extends AudioWorkletProcessor {
    constructor({ processorOptions: { entry, wasm } }) {
      super();
      (entry === 'core' ? createCore : createContext)({ wasm })
        .then((tl) => ({
          sums: [tl.sum([100, 200]).item()],
          text: tl.tensor('é').item(),
          ...tl.features,
        }))
        .catch(({ message }) => ({ message }))
        .then((report) => this.port.postMessage(report));
    }

    process() {
      return true;
    }
  },
);
