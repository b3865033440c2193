// Times a TF.js graph model beside TF.js wasm.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadGraphModel } from '@tensorflow/tfjs-converter';
import { checkResults } from '../../tests/graphs/cases.js';
import { start as startEngine } from '../engines/tfjs.js';
import { race } from '../timing.js';

const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));

/** Gives a runner whose results have been checked. */
async function prepare(tf, tl, testCase, feeds, expected) {
  const readWeights = async (manifest) => [
    manifest.flatMap((group) => group.weights),
    manifest
      .flatMap((group) => group.paths)
      .map((path) => new Uint8Array(readFileSync(join(testCase.folder, path))).buffer),
  ];
  const json = JSON.parse(readFileSync(testCase.path, 'utf8'));
  const model = await loadGraphModel({
    load: () => tf.io.getModelArtifactsForJSON(json, readWeights),
  });
  const inputs = mapValues(feeds, (x) => tf.tensor(x.data(), x.shape, x.dtype));
  const fetches = Object.keys(expected);
  // TF.js runs control flow only asynchronously.
  let isAsync = false;
  try {
    tf.dispose(model.execute(inputs, fetches));
  } catch {
    isAsync = true;
  }
  const execute = () => model[isAsync ? 'executeAsync' : 'execute'](inputs, fetches);
  const outputs = [await execute()].flat();
  const results = outputs.map((y, i) => [fetches[i], tl.tensor(y.dataSync(), y.shape)]);
  checkResults(Object.fromEntries(results), expected, testCase, 'TF.js');
  return { run: isAsync ? () => execute().then(tf.dispose) : () => tf.dispose(execute()), isAsync };
}

export async function start() {
  const { tf } = await startEngine();
  async function compare(testCase, feeds, { tl, ours, expected }) {
    return { runs: await race([ours, await prepare(tf, tl, testCase, feeds, expected)], 12) };
  }
  return { compare };
}
