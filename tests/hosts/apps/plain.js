// No bundler. The query says where the package is, which entry to run, and where.
import { ask, publish } from './exercise.js';
import { exerciseFiles } from './files.js';

const query = new URLSearchParams(location.search);
const dist = `${new URL('node_modules/tensorlet/dist/', query.get('origin') ?? location.href)}`;
const entry = query.get('entry') ?? 'tensorlet';

const places = {
  page: () => exerciseFiles({ dist, entry }),
  worker: () => ask(new Worker('in-worker.js', { type: 'module' }), { dist, entry }),
  async worklet() {
    const wasm = await WebAssembly.compileStreaming(fetch(`${dist}${entry}.wasm`));
    const audio = new OfflineAudioContext(1, 128, 8000);
    await audio.audioWorklet.addModule('in-worklet.js');
    return ask(new AudioWorkletNode(audio, 'sum', { processorOptions: { entry, wasm } }).port, {});
  },
};

publish(places[query.get('in') ?? 'page']());
