// Recurrent models a frame at a time, and streams of blocks beside onnxruntime-web with its state
// carried by hand. It takes a folder of cases.
import { readFileSync } from 'node:fs';
import * as ort from 'onnxruntime-web';
import { createContext } from '../dist/index.js';
import { speechDetector } from '../tests/browser/speech/detector.js';
import { findCases, loadCase, readTensors } from '../tests/graphs/cases.js';
import { formatTime, race } from './timing.js';

/** What a frame pushed alone may cost: twice one of the whole run, and this many milliseconds. */
const PUSH_ALLOWANCE = 0.001;
/** The most of onnxruntime-web's time that a block may take. */
const BLOCK_SHARE = 1 / 3;

const [root, only = ''] = process.argv.slice(2);
const tl = await createContext({ threads: 1 });
ort.env.wasm.numThreads = 1;

function disposeAll(results) {
  for (const name in results) results[name].dispose();
}

const firstFrames = (x, count, axis) => tl.gather(x, tl.range(0, count, 1, 'int32'), axis);
const verdict = (met) => (met ? 'met' : 'MISSED');

/** Times a push of as many input frames as make one of the output. */
async function timeFrames(testCase, graph, feeds, fetches) {
  const { input, axis } = testCase.stream;
  const { [input]: whole, ...fixed } = feeds;
  const stream = graph.stream({ axes: { [input]: axis }, fetches, fixed });
  const made = () => stream.push({ [input]: whole })[fetches[0]].dim(stream.outputs[0].axis);
  const frames = made();
  const chunk = { [input]: firstFrames(whole, Math.round(whole.dim(axis) / made()), axis) };
  const runs = [() => disposeAll(graph.run(feeds, fetches)), () => disposeAll(stream.push(chunk))];
  const [all, one] = await race(runs.map((run) => ({ run })));
  const met = one <= (2 * all) / frames + PUSH_ALLOWANCE;
  console.log(
    `${testCase.name}, a frame: ${formatTime(all / frames)} in a whole run, ${formatTime(one)} pushed alone (${verdict(met)})`,
  );
}

async function timeBlocks(testCase, graph, feeds, fetches) {
  const { input, axis, size, step, state } = testCase.blocks;
  const { [input]: whole, ...fixed } = feeds;
  const options = { axes: { [input]: axis }, blocks: { size, step }, state, fixed, fetches };
  const stream = graph.stream(options);
  const chunk = { [input]: firstFrames(whole, step, axis) };
  const session = await ort.InferenceSession.create(readFileSync(testCase.path));
  const given = Object.entries({ ...fixed, [input]: firstFrames(whole, size, axis) });
  const inputs = Object.fromEntries(
    given.map(([name, x]) => [name, new ort.Tensor(x.dtype, x.data(), x.shape)]),
  );
  const byHand = async () => {
    const results = await session.run(inputs);
    for (const name in state) inputs[name] = results[state[name]];
  };
  const [ours, theirs] = await race([
    { run: () => disposeAll(stream.push(chunk)) },
    { run: byHand, isAsync: true },
  ]);
  console.log(
    `${testCase.name}, a block: ${formatTime(ours)}, onnxruntime-web ${formatTime(theirs)}, ${(theirs / ours).toFixed(2)}x (${verdict(ours <= theirs * BLOCK_SHARE)})`,
  );
}

/** Ten seconds of audio, a quantum of an AudioWorklet at a time, after one to warm up. */
async function timeQuanta(testCase) {
  const detect = await speechDetector(tl, readFileSync(testCase.path));
  const quantum = Float32Array.from({ length: 128 }, () => Math.random() - 0.5);
  const time = () => {
    const start = performance.now();
    detect(quantum);
    return performance.now() - start;
  };
  const cold = Math.max(...Array.from({ length: 375 }, time));
  const times = Array.from({ length: 3750 }, time).sort((a, b) => a - b);
  const [median, rare, slowest] = [1875, -4, -1].map((at) => formatTime(times.at(at)));
  console.log(
    `  resampled from quanta of 2.7 ms: median ${median}, 99.9% within ${rare}, slowest ${slowest}; in the first second ${formatTime(cold)}`,
  );
}

const LOOPS = /^(While|StatelessWhile|Enter|Recurrence|Scan)$/;

for (const testCase of root ? findCases(root) : []) {
  if (!(testCase.stream || testCase.blocks) || !RegExp(only).test(testCase.name)) continue;
  const graph = await loadCase(tl, testCase);
  const feeds = readTensors(tl, testCase, testCase.inputs);
  const fetches = Object.keys(testCase.outputs);
  const recurs =
    /lstm|gru|rnn/i.test(testCase.name) && graph.nodes.some(({ op }) => LOOPS.test(op));
  if (testCase.blocks) await timeBlocks(testCase, graph, feeds, fetches);
  else if (recurs) await timeFrames(testCase, graph, feeds, fetches);
  if (testCase.name.endsWith('blocks/silero_v5')) await timeQuanta(testCase);
  graph.dispose();
}
