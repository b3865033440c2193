// No bundler. The query says where the package is, and where to run it.
import { exercise, publish } from './exercise.js';

const query = new URLSearchParams(location.search);
const dist = new URL('node_modules/tensorlet/dist/', query.get('origin') ?? location.href);

const reply = (port) =>
  new Promise((resolve) => {
    port.onmessage = ({ data }) => resolve(data);
  });

const places = {
  page: async () => exercise((await import(`${dist}index.js`)).createContext, { threads: 2 }),
  worker: () => reply(new Worker('in-worker.js', { type: 'module' })),
  async worklet() {
    const wasm = await WebAssembly.compileStreaming(fetch(`${dist}tensorlet.wasm`));
    const audio = new OfflineAudioContext(1, 128, 8000);
    await audio.audioWorklet.addModule('in-worklet.js');
    return reply(new AudioWorkletNode(audio, 'sum', { processorOptions: { wasm } }).port);
  },
};

publish(places[query.get('in') ?? 'page']());
