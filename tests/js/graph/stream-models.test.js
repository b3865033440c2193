// Sequence models as TensorFlow and Keras write them, against TensorFlow's own answers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, usage } from '../support/context.js';
import { despiteFailures } from '../support/graphs.js';
import { constant, input, model, node } from '../support/onnx.js';
import { decode, fromBase64, readRecorded } from '../support/recorded.js';
import { assertJoins, assertStreams, chunksOf } from '../support/streams.js';

const CASES = readRecorded('streams/cases.json.gz');
const tl = await createContext();

async function withModel(name, body) {
  const before = usage(tl);
  const graph = await tl.loadGraph(fromBase64(CASES[name].graph));
  try {
    tl.tidy(() => void body(graph, CASES[name]));
  } finally {
    graph.dispose();
  }
  assert.deepEqual(usage(tl), before, 'memory leaked');
}

for (const name of Object.keys(CASES)) {
  test(`${name} runs as in TensorFlow, and streams or says why not`, () =>
    withModel(name, (graph, { fetches, runs, refused }) => {
      for (const [x, ...expected] of runs.map((run) => run.map((it) => decode(tl, it)))) {
        const results = graph.run({ x }, fetches);
        for (const [i, fetch] of fetches.entries()) {
          assert.deepEqual(results[fetch].shape, expected[i].shape);
          assertClose(results[fetch].data(), expected[i].data(), 1e-4, 1e-4);
        }
        if (refused)
          assert.throws(() => graph.stream({ axes: { x: 1 }, fetches }), RegExp(refused));
        else assertStreams(tl, graph, x, { axis: 1, fetches });
      }
    }));
}

for (const name of [
  'masked',
  'scan-tensor-arrays',
  'scan-from-first',
  'last-state',
  'reflected',
  'repeated-edges',
  'positions',
  'bilinear',
  'inverse-stft',
  'distributed-fixed-length',
]) {
  test(`${name} loses nothing to a failed allocation`, () =>
    withModel(name, (graph, { fetches, runs }) => {
      const x = decode(tl, runs[1][0]);
      const whole = despiteFailures(tl, () => graph.run({ x }, fetches));
      const stream = despiteFailures(tl, () => graph.stream({ axes: { x: 1 }, fetches }));
      const pieces = Array.from(
        chunksOf(x, 1, () => Math.ceil(x.dim(1) / 3)),
        (chunk) => despiteFailures(tl, () => stream.push({ x: chunk })),
      );
      pieces.push(despiteFailures(tl, () => stream.flush()));
      assertJoins(tl, stream, pieces, whole);
      stream.dispose();
    }));
}

test('each frame of a model comes out as soon as it is final', async () => {
  const counts = {
    lstm: [1, 1, 1, 1],
    'frame-coprime': [0, 0, 0, 0, 0, 0, 1, 0, 0, 1],
    'overlap-and-add': [3, 3, 3],
    'transposed-4-2-same': [1, 2, 2],
    'transposed-2-3-valid': [3, 3, 3],
    reflected: [0, 0, 0, 7, 1],
    repeated: [3, 3],
    'repeated-edges': [6, 1, 1],
    'pre-emphasis': [1, 1, 1],
    bilinear: [2, 4, 4],
  };
  for (const [name, expected] of Object.entries(counts)) {
    await withModel(name, (graph, { fetches, runs }) => {
      const stream = graph.stream({ axes: { x: 1 }, fetches });
      const given = Array.from(
        chunksOf(decode(tl, runs[0][0]), 1, () => 1),
        (x) => stream.push({ x })[fetches[0]].dim(1),
      );
      stream.dispose();
      assert.deepEqual(given.slice(0, expected.length), expected, name);
    });
  }
});

test("ONNX's padding with the edge, and its range of floats, stream", async () => {
  const nodes = [
    node('Pad', 'x pads', 'padded', { mode: 'edge' }),
    node('Shape', 'padded', 'length'),
    node('Cast', 'length', 'limit', { to: 1 }),
    node('Range', 'zero limit one', 'positions'),
    node('Mul', 'padded positions', 'y'),
  ];
  const constants = [
    constant('pads', [2], BigInt64Array.of(3n, 1n)),
    constant('zero', [], Float32Array.of(0)),
    constant('one', [], Float32Array.of(1)),
  ];
  const graph = await tl.loadGraph(model(nodes, { inputs: [input('x', ['T'])], constants }));
  tl.tidy(() => {
    const x = tl.tensor(Float32Array.of(2, 5));
    assert.deepEqual(graph.run({ x }).y.array(), [0, 2, 4, 6, 20, 25]);
    assertStreams(tl, graph, x);
  });
  graph.dispose();
});

test("PyTorch's unfold streams, as the framing that it is", async () => {
  const nodes = [
    node('Shape', 'x', 'length'),
    node('Sub', 'length two', 'limit'),
    node('Range', 'zero limit two', 'starts'),
    node('Unsqueeze', 'starts last', 'column'),
    node('Add', 'column offsets', 'places'),
    node('Gather', 'x places', 'y'),
  ];
  const constants = [
    constant('zero', [], BigInt64Array.of(0n)),
    constant('two', [], BigInt64Array.of(2n)),
    constant('last', [1], BigInt64Array.of(1n)),
    constant('offsets', [1, 3], BigInt64Array.of(0n, 1n, 2n)),
  ];
  const graph = await tl.loadGraph(model(nodes, { inputs: [input('x', ['T'])], constants }));
  tl.tidy(() => {
    for (const length of [3, 10, 11]) assertStreams(tl, graph, tl.range(0, length, 1, 'float32'));
  });
  graph.dispose();
});
