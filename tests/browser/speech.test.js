// Silero VAD in an AudioWorklet, on quanta of 128 samples at 48 kHz. MODELS names a folder of cases
// that has blocks/silero_v5.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { createContext } from 'tensorlet';
import { serve } from '../../scripts/serve.mjs';
import { findCases, readTensors } from '../graphs/cases.js';
import { assertClose } from '../js/support/context.js';
import { browsers, open } from './browsers.js';

const { MODELS } = process.env;

/** Runs in the page. */
async function listen(samples) {
  const wasm = await WebAssembly.compileStreaming(fetch('/dist/tensorlet.wasm'));
  const model = new Uint8Array(await (await fetch('/model')).arrayBuffer());
  const audio = new OfflineAudioContext(1, samples.length, 48000);
  await audio.audioWorklet.addModule('worklet.js');
  const node = new AudioWorkletNode(audio, 'speech', { processorOptions: { wasm, model } });
  const reply = () =>
    new Promise((resolve) => {
      node.port.onmessage = ({ data }) => resolve(data);
    });
  const started = await reply();
  if (started.error) return started;
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: 48000 });
  buffer.copyToChannel(Float32Array.from(samples), 0);
  const source = new AudioBufferSourceNode(audio, { buffer });
  source.connect(node).connect(audio.destination);
  source.start();
  await audio.startRendering();
  const report = reply();
  node.port.postMessage(null);
  return report;
}

for (const { name, launch } of browsers) {
  const options = { skip: !MODELS && 'set MODELS', timeout: 120_000 };
  test(`${name}: an AudioWorklet finds the speech in a clip`, options, async (t) => {
    const tl = await createContext();
    const [silero] = findCases(join(MODELS, 'blocks/silero_v5'));
    const clip = readTensors(tl, silero, silero.inputs).input.squeeze();
    const expected = readTensors(tl, silero, silero.outputs).output.data();
    const intercept = (request, response) =>
      request.url === '/model' && response.end(readFileSync(silero.path));
    const server = await serve(fileURLToPath(new URL('../..', import.meta.url)), { intercept });
    const browser = await launch();
    t.after(async () => {
      await browser.close();
      server.close();
      tl.dispose();
    });
    const { page } = await open(browser, `${server.url}tests/browser/speech/index.html`);
    const samples = Array.from(tl.signal.resamplePoly(clip, 3, 1).data());
    const { error, odds, slowest } = await page.evaluate(listen, samples);
    assert.equal(error, undefined);
    // The clip has been through two resamplings, which dull its highest frequencies.
    assertClose(odds, expected, 0.1);
    assert.ok(odds[0] < 0.1 && odds.at(-4) > 0.9, `${odds}`);
    t.diagnostic(`the slowest quantum, first calls included, took ${slowest} ms of its 2.7`);
  });
}
