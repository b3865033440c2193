import { createContext } from '../../../dist/index.js';
import { speechDetector } from './detector.js';

registerProcessor(
  'speech',
  class extends AudioWorkletProcessor {
    odds = [];
    slowest = 0;

    constructor({ processorOptions: { wasm, model } }) {
      super();
      this.port.onmessage = () => this.port.postMessage({ odds: this.odds, slowest: this.slowest });
      this.start(wasm, model).then(
        () => this.port.postMessage({}),
        ({ message }) => this.port.postMessage({ error: message }),
      );
    }

    async start(wasm, model) {
      this.detect = await speechDetector(await createContext({ wasm }), model);
    }

    process([[samples]]) {
      // A worklet has no finer clock.
      const before = Date.now();
      if (samples) this.odds.push(...this.detect(samples));
      this.slowest = Math.max(this.slowest, Date.now() - before);
      return true;
    }
  },
);
