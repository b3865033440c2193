// make bench MODELS=<folder>: whole models, each beside the runtime of its own format.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { createContext } from '../dist/index.js';
import { checkResults, findCases, loadCase, readTensors, runCase } from '../tests/graphs/cases.js';
import { footprint } from './footprint.js';
import { formatTime, geometricMean, race } from './timing.js';

/**
 * The `start()` of each file in rivals/ gives `compare(testCase, feeds, { tl, ours, expected })`, and
 * perhaps `close()`. That gives `runs` and perhaps `loads`, each as our time and then the rival's.
 */
const RIVALS = [
  { name: 'TF.js wasm', ending: '.json', file: 'tfjs.js' },
  { name: 'LiteRT.js', ending: '.tflite', file: 'litert.js' },
  { name: 'onnxruntime-web', ending: '.onnx', file: 'onnxruntime.js' },
];

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    filter: { type: 'string', default: '' },
    threads: { type: 'string', default: '1' },
    alone: { type: 'boolean' },
    json: { type: 'string' },
  },
});

async function compare(rival, ...args) {
  try {
    rival.started ??= import(`./rivals/${rival.file}`).then(({ start }) => start());
    return await (await rival.started).compare(...args);
  } catch (error) {
    return { note: `${rival.name} failed: ${error.message.split('\n')[0].slice(0, 80)}` };
  }
}

/** Each model has a context to itself, so the size of linear memory is its peak. */
async function measure(testCase) {
  const tl = await createContext({ threads: Number(options.threads) });
  const idleBytes = tl.memory().heapBytes;
  const graph = await loadCase(tl, testCase);
  const inputs = readTensors(tl, testCase, testCase.inputs);
  const first = ([name, x]) => [name, testCase.steps ? x.at(0) : x];
  const feeds = Object.fromEntries(Object.entries(inputs).map(first));
  const fetches = Object.keys(testCase.outputs);
  const runner = { run: () => tl.tidy(() => void graph.run(feeds, fetches)) };
  for (let i = 0; i < 3; i++) runner.run();
  const peak = tl.memory().heapBytes - idleBytes;

  const expected = readTensors(tl, testCase, testCase.outputs);
  checkResults(runCase(tl, graph, testCase, inputs, fetches), expected, testCase);
  const rival = !options.alone && RIVALS.find(({ ending }) => testCase.graph.endsWith(ending));
  const { runs, loads, note } = rival
    ? await compare(rival, testCase, feeds, { tl, ours: runner, expected })
    : {};
  const [ours, theirs] = runs ?? (await race([runner], 12));
  const sizes = footprint(graph, feeds, fetches);
  tl.dispose();
  const ratios = { ratio: theirs && theirs / ours, loadRatio: loads && loads[1] / loads[0] };
  return {
    name: testCase.name,
    rival: rival?.name,
    ours,
    theirs,
    loads,
    ...ratios,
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

line('', ['Tensorlet', 'rival', 'ratio', 'loading', 'weights', 'live set', 'peak', 'of budget']);
const results = [];
for (const testCase of findCases(positionals[0])) {
  if (!new RegExp(options.filter).test(testCase.name)) continue;
  try {
    const result = await measure(testCase);
    const { name, ours, theirs, ratio, loadRatio, weights, live, peak, note } = result;
    const share = `${Math.round((100 * peak) / (1.5 * weights + live))}%`;
    const memory = [weights, live, peak].map(megabytes);
    line(
      name,
      [formatTime(ours), formatTime(theirs), times(ratio), times(loadRatio), ...memory, share],
      note,
    );
    results.push(result);
  } catch (error) {
    line(testCase.name, [], `FAILED: ${error.message}`);
    process.exitCode = 1;
  }
}
for (const { name, started } of RIVALS) {
  await started?.then(
    ({ close }) => close?.(),
    () => {},
  );
  const own = results.filter(({ rival, ratio }) => rival === name && ratio);
  const mean = (key) => times(geometricMean(own.map((result) => result[key])));
  if (own.length)
    console.log(`Geometric mean against ${name}: ${mean('ratio')}; loading ${mean('loadRatio')}`);
}
console.log('Loading is how many times sooner the first result comes, from a cold start.');
console.log(
  'Peak is the growth of linear memory. Its budget is 1.5 x the weights, plus the live set.',
);
if (options.json) writeFileSync(options.json, JSON.stringify(results, null, 2));
