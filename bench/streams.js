// Streams beside what they replace. Given a folder of cases, it also times those that stream.
import { createContext } from '../dist/index.js';
import { findCases, readTensors } from '../tests/graphs/cases.js';
import { agree } from './data.js';
import { start } from './engines/tfjs.js';
import { byColumn } from './series/loops.js';
import { arrivalTimes, WALKS } from './series/walks.js';
import { formatTime, geometricMean, race } from './timing.js';

const [CHANNELS, WINDOW, CHUNK] = [64, 256, 16];
const tl = await createContext({ threads: 1 });
const noise = (count) => Float32Array.from({ length: count }, Math.random);
const disposeAll = (results) => {
  for (const name in results) results[name].dispose();
};

/** Running sums over a ring, as a careful hand would write it. */
function scoreByHand() {
  const ring = new Float32Array(WINDOW * CHANNELS);
  const sums = new Float64Array(CHANNELS);
  const squares = new Float64Array(CHANNELS);
  let place = 0;
  return (chunk) => {
    const scores = new Float32Array(chunk.length);
    for (let at = 0; at < chunk.length; place %= ring.length) {
      for (let channel = 0; channel < CHANNELS; channel++, at++, place++) {
        const value = chunk[at];
        const old = ring[place];
        ring[place] = value;
        sums[channel] += value - old;
        squares[channel] += value * value - old * old;
        const mean = sums[channel] / WINDOW;
        scores[at] = (value - mean) / Math.sqrt(squares[channel] / WINDOW - mean * mean);
      }
    }
    return scores;
  };
}

async function timeScores() {
  const { tf } = await start();
  const body = ({ x }) => ({ y: x.sub(x.rollingMean(WINDOW)).div(x.rollingStd(WINDOW)) });
  const graph = tl.trace(body, { x: { dtype: 'float32', shape: ['T', CHANNELS] } });
  const [stream, arrayStream] = [0, 1].map(() => graph.stream({ axes: { x: 0 } }));
  const values = noise(CHUNK * CHANNELS);
  const x = tl.tensor(values, [CHUNK, CHANNELS]);
  const byHand = scoreByHand();
  const history = tf.tensor(noise((WINDOW + CHUNK - 1) * CHANNELS), [WINDOW + CHUNK - 1, CHANNELS]);
  const scoreAt = (t) => {
    const { mean, variance } = tf.moments(tf.slice(history, t, WINDOW), 0);
    return tf.div(tf.sub(tf.slice(history, t + WINDOW - 1, 1), mean), tf.sqrt(variance));
  };
  const runners = {
    'a stream': () => stream.push({ x }).y.dispose(),
    'a stream, typed array to typed array': () =>
      tl.tidy(() => arrayStream.push({ x: tl.tensor(values, [CHUNK, CHANNELS]) }).y.data()),
    'a JS loop with running sums': () => byHand(values),
    'TF.js, one window a push': () => tf.tidy(() => void scoreAt(0)),
    'TF.js, one window a sample': () =>
      tf.tidy(() => void tf.concat(Array.from({ length: CHUNK }, (_, t) => scoreAt(t)))),
  };
  const times = await race(Object.values(runners).map((run) => ({ run })));
  console.log(`A rolling z-score of ${CHANNELS} channels, ${CHUNK} samples a push`);
  for (const [i, name] of Object.keys(runners).entries()) {
    console.log(
      `  ${name.padEnd(40)}${formatTime(times[i])} (${(times[i] / times[0]).toFixed(2)}x)`,
    );
  }
}

/** Gives the ratio to the loop. Both start over after each round, since time must not go back. */
async function timeWalk(name, walk, columns) {
  const PUSHES = 256;
  const times = arrivalTimes(PUSHES * CHUNK, Math.random);
  const values = () => Float64Array.from({ length: CHUNK * columns }, Math.random);
  const chunks = Array.from({ length: PUSHES }, (_, i) => ({
    x: values(),
    y: values(),
    t: times.subarray(i * CHUNK, (i + 1) * CHUNK),
  }));
  const frames = { dtype: 'float64', shape: ['T', columns] };
  const all = { x: frames, y: frames, t: { dtype: 'float64', shape: ['T'] } };
  const names = ['x', ...(walk.needs ?? [])];
  const each = (make) => Object.fromEntries(names.map((it) => [it, make(it)]));
  const graph = tl.trace(
    (inputs) => ({ result: walk.tl(inputs) }),
    each((it) => all[it]),
  );
  const stream = graph.stream({ axes: each(() => 0) });
  const feeds = chunks.map((chunk) =>
    each((it) => tl.tensor(chunk[it], all[it].shape.with(0, CHUNK))),
  );
  const pushAll = () => {
    stream.reset();
    for (let i = 0; i < PUSHES - 1; i++) stream.push(feeds[i]).result.dispose();
    return tl.tidy(() => stream.push(feeds.at(-1)).result.data());
  };
  const loopAll = () => {
    const push = byColumn(walk.loop, columns);
    for (let i = 0; i < PUSHES - 1; i++) push(chunks[i]);
    return push(chunks.at(-1));
  };
  if (!agree(pushAll(), loopAll())) throw new Error(`${name}: the loop disagrees`);
  const [own, loop] = await race([pushAll, loopAll].map((run) => ({ run })));
  const cells = [
    formatTime(own / PUSHES),
    formatTime(loop / PUSHES),
    `${(loop / own).toFixed(2)}x`,
  ];
  console.log(`  ${name.padEnd(22)}${cells.map((cell) => cell.padStart(10)).join('')}`);
  for (const owned of [graph, stream, ...feeds.flatMap(Object.values)]) owned.dispose();
  return loop / own;
}

async function timeWalks(columns) {
  console.log(`${CHUNK} rows of ${columns} a push: a stream, a JS loop, and their ratio`);
  const ratios = [];
  for (const [name, walk] of Object.entries(WALKS))
    ratios.push(await timeWalk(name, walk, columns));
  console.log(`  geometric mean ${geometricMean(ratios).toFixed(2)}x`);
}

async function timeModel(testCase) {
  const { input, axis } = testCase.stream;
  const graph = await tl.loadGraph(testCase.path);
  const feeds = readTensors(tl, testCase, testCase.inputs);
  const { [input]: whole, ...fixed } = feeds;
  const fetches = Object.keys(testCase.outputs);
  const length = whole.dim(axis);
  const firstFrames = (count) => ({
    [input]: tl.gather(whole, tl.range(0, count, 1, 'int32'), axis),
  });
  const open = () => graph.stream({ axes: { [input]: axis }, fetches, fixed, length });
  const pushing = (count) => {
    const [stream, chunk] = [open(), firstFrames(count)];
    stream.push({ [input]: whole });
    return () => disposeAll(stream.push(chunk));
  };
  const field = { ...firstFrames(open().outputs[0].delay + 1), ...fixed };
  const running = (given) => () => disposeAll(graph.run(given, fetches));
  const runs = [running(feeds), pushing(8), pushing(1), running(field)];
  const [all, eight, one, rerun] = await race(runs.map((run) => ({ run })));
  console.log(`${testCase.name}, a frame
  in a whole run of ${length}: ${formatTime(all / length)}
  in pushes of 8: ${formatTime(eight / 8)} (${(eight / 8 / (all / length)).toFixed(2)}x that)
  pushed alone: ${formatTime(one)} (${(rerun / one).toFixed(1)}x as fast as rerunning its field)`);
}

await timeScores();
for (const columns of [1, CHANNELS]) await timeWalks(columns);
for (const testCase of process.argv[2] ? findCases(process.argv[2]) : []) {
  if (testCase.stream) await timeModel(testCase);
}
