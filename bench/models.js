// make bench MODELS=<folder>: whole models, beside TF.js wasm where it can load them.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { loadGraphModel } from '@tensorflow/tfjs-converter';
import { createContext } from '../dist/index.js';
import { checkResults, findCases, readTensors } from '../tests/graphs/cases.js';
import { start } from './engines/tfjs.js';
import { footprint } from './footprint.js';
import { formatTime, geometricMean, race } from './timing.js';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    filter: { type: 'string', default: '' },
    threads: { type: 'string', default: '1' },
    alone: { type: 'boolean' },
    json: { type: 'string' },
  },
});
const { tf } = options.alone ? {} : await start();

const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));

/** Gives a runner whose results have been checked. */
async function prepareTfjs(tl, testCase, feeds, expected) {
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

/** Each model has a context to itself, so the size of linear memory is its peak. */
async function measure(testCase) {
  const tl = await createContext({ threads: Number(options.threads) });
  const idleBytes = tl.memory().heapBytes;
  const graph = await tl.loadGraph(testCase.path);
  const feeds = readTensors(tl, testCase, testCase.inputs);
  const fetches = Object.keys(testCase.outputs);
  const runners = [{ run: () => tl.tidy(() => void graph.run(feeds, fetches)) }];
  for (let i = 0; i < 3; i++) runners[0].run();
  const peak = tl.memory().heapBytes - idleBytes;

  const expected = readTensors(tl, testCase, testCase.outputs);
  checkResults(graph.run(feeds, fetches), expected, testCase);
  let note = '';
  if (tf && testCase.graph.endsWith('.json')) {
    await prepareTfjs(tl, testCase, feeds, expected).then(
      (runner) => runners.push(runner),
      (error) => {
        note = `TF.js failed: ${error.message.slice(0, 80)}`;
      },
    );
  }
  const [ours, theirs] = await race(runners, 12);
  const sizes = footprint(graph, feeds, fetches);
  tl.dispose();
  return {
    name: testCase.name,
    ours,
    theirs,
    ratio: theirs && theirs / ours,
    peak,
    ...sizes,
    note,
  };
}

const line = (name, cells, note = '') =>
  console.log(
    `${name.padEnd(30)}${cells.map((cell) => cell.padStart(11)).join('')}  ${note}`.trimEnd(),
  );
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(2)} MB`;
const times = (ratio) => (ratio ? `${ratio.toFixed(2)}x` : '-');

line('', ['Tensorlet', 'TF.js', 'ratio', 'weights', 'live set', 'peak', 'of budget']);
const results = [];
for (const testCase of findCases(positionals[0])) {
  if (!new RegExp(options.filter).test(testCase.name)) continue;
  try {
    const result = await measure(testCase);
    const { name, ours, theirs, ratio, weights, live, peak, note } = result;
    const share = `${Math.round((100 * peak) / (1.5 * weights + live))}%`;
    const memory = [weights, live, peak].map(megabytes);
    line(name, [formatTime(ours), formatTime(theirs), times(ratio), ...memory, share], note);
    results.push(result);
  } catch (error) {
    line(testCase.name, [], `FAILED: ${error.message}`);
    process.exitCode = 1;
  }
}
const ratios = results.flatMap(({ ratio }) => ratio ?? []);
if (ratios.length)
  console.log(`Geometric mean against TF.js wasm: ${times(geometricMean(ratios))}`);
console.log(
  'Peak is the growth of linear memory. Its budget is 1.5 x the weights, plus the live set.',
);
if (options.json) writeFileSync(options.json, JSON.stringify(results, null, 2));
