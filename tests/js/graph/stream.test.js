import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, assertFails, assertTensor, runtimeOf, usage } from '../support/context.js';
import { despiteFailures, floats, graphTest, randomTensor } from '../support/graphs.js';
import { randomNetwork } from '../support/networks.js';
import { seeded } from '../support/random.js';
import { assertGivesNoFrames, assertJoins, assertStreams, chunksOf } from '../support/streams.js';

const traceOf = (tl, body, ...shape) =>
  tl.trace(({ x }) => ({ y: body(x) }), { x: floats(...shape) });

function convolve(tl, x, size, stride, padding) {
  const attrs = { strides: [1, stride, 1, 1], padding };
  const inputs = [x.reshape([1, -1, 1, 1]), tl.ones([size, 1, 1, 1], 'float32')];
  return tl.op('Conv2D', inputs, attrs, { name: 'conv' })[0].reshape([-1]);
}

graphTest('random graphs give the whole run for any chunking, also after a reset', (tl, own) => {
  for (let seed = 0; seed < Number(process.env.SEEDS ?? 200); seed++) {
    const random = seeded(seed);
    const graph = own(tl.trace(randomNetwork(tl, random), { x: floats('T', 3) }));
    const length = random.integer(100, 130);
    tl.tidy(() =>
      assertStreams(tl, graph, randomTensor(tl, random, [length, 3]), { length }, seed),
    );
  }
});

graphTest('so do inputs of a few frames, and one too short for a run gives none', (tl) => {
  const outcomes = { ran: 0, refused: 0 };
  for (let seed = 0; seed < Number(process.env.SEEDS ?? 600); seed++) {
    const random = seeded(seed);
    const graph = tl.trace(randomNetwork(tl, random), { x: floats('T', 3) });
    const x = randomTensor(tl, random, [random.integer(1, 7), 3]);
    const options = { length: x.dim(0), fetches: 'late' };
    let runs = true;
    try {
      graph.run({ x }, 'late');
    } catch {
      runs = false;
    }
    if (runs) assertStreams(tl, graph, x, options, seed);
    else assertGivesNoFrames(graph, x, options, `seed ${seed}`);
    outcomes[runs ? 'ran' : 'refused']++;
    graph.dispose();
  }
  assert.ok(outcomes.ran > 300 && outcomes.refused > 10, JSON.stringify(outcomes));
});

graphTest('a delay is the number of frames that give no output', (tl, own) => {
  for (let seed = 0; seed < 60; seed++) {
    const graph = own(tl.trace(randomNetwork(tl, seeded(seed)), { x: floats('T', 3) }));
    const stream = own(graph.stream({ axes: { x: 0 }, fetches: 'late', length: 120 }));
    let silent = 0;
    while (!stream.push({ x: [[1, 2, 3]] }).late.dim(0)) silent++;
    assert.equal(stream.outputs[0].delay, silent, `seed ${seed}`);
  }
});

graphTest('each frame comes out as soon as it is final', (tl, own) => {
  const stream = own(
    own(traceOf(tl, (x) => convolve(tl, x, 3, 1, 'SAME'), 'T')).stream({ axes: { x: 0 } }),
  );
  assert.deepEqual(stream.outputs, [{ name: 'y', ...floats('T'), axis: 0, delay: 1 }]);
  const pieces = [[1], [], [2], [3, 4, 5]].map((x) => stream.push({ x }).y.array());
  assert.deepEqual([...pieces, stream.flush().y.array()], [[], [], [3], [6, 9, 12], [9]]);
});

graphTest('an input too short for a run gives no frames', (tl, own) => {
  const graph = own(traceOf(tl, (x) => convolve(tl, x, 9, 1, 'VALID').pad([[2, 2]]), 'T'));
  assertFails(() => graph.run({ x: [1, 2] }), 'INVALID_ARGUMENT');
  assertGivesNoFrames(graph, tl.tensor([1, 2]));
});

graphTest('nor does a join whose branches are as long as each other only later', (tl, own) => {
  const graph = own(
    traceOf(
      tl,
      (x) =>
        tl
          .op('StridedSlice', [x, [5], [0], [1]], { end_mask: 1 })[0]
          .pad([[5, 0]])
          .add(x)
          .pad([[1, 1]]),
      'T',
    ),
  );
  const short = tl.range(0, 3, 1, 'float32');
  assertFails(() => graph.run({ x: short }), 'INVALID_ARGUMENT');
  assertGivesNoFrames(graph, short);
  for (const length of [5, 6, 20]) assertStreams(tl, graph, tl.range(0, length, 1, 'float32'));
});

graphTest('nor does a pooling window that would hold only padding', (tl, own) => {
  const attrs = {
    ksize: [1, 3, 1, 1],
    strides: [1, 1, 1, 1],
    padding: 'EXPLICIT',
    explicit_paddings: [0, 0, 2, 2, 0, 0, 0, 0],
  };
  const pool = (x) => tl.op('MaxPool', [x.diff().reshape([1, -1, 1, 1])], attrs)[0].reshape([-1]);
  const graph = own(traceOf(tl, pool, 'T'));
  const one = tl.ones([1], 'float32');
  assertFails(() => graph.run({ x: one }), 'INVALID_ARGUMENT', /only padding/);
  assertGivesNoFrames(graph, one);
  assertStreams(tl, graph, tl.range(0, 2, 1, 'float32'));
});

graphTest('Squeeze never removes time, even from a chunk of one frame', (tl, own) => {
  const stream = own(own(traceOf(tl, (x) => x.squeeze(), 1, 'T', 1)).stream({ axes: { x: 1 } }));
  assertTensor(stream.push({ x: [[[5]]] }).y, [5]);
});

graphTest('an axis may count from the end, and an empty array is an empty chunk', (tl, own) => {
  const stream = own(own(traceOf(tl, (x) => x.neg(), 2, 'T')).stream({ axes: { x: -1 } }));
  assert.deepEqual(stream.push({ x: [] }).y.shape, [2, 0]);
});

graphTest('strided SAME padding needs the length, and holds the flush to it', (tl, own) => {
  const body = (x) => convolve(tl, x, 3, 2, 'SAME');
  const graph = own(traceOf(tl, body, 'T'));
  assertFails(() => graph.stream({ axes: { x: 0 } }), 'INVALID_ARGUMENT', /'conv'.*length/);
  const stream = own(graph.stream({ axes: { x: 0 }, length: 5 }));
  assertTensor(stream.push({ x: [1, 2, 3, 4] }).y, [3, 9]);
  assertFails(() => stream.flush(), 'INVALID_ARGUMENT', /'conv'.*total of 4/);
  assertTensor(stream.push({ x: [5, 6, 7] }).y, [15]);
  assertTensor(stream.flush().y, [13]);
  assertStreams(tl, own(traceOf(tl, body, 6)), tl.range(0, 6, 1, 'float32'));
  const even = own(traceOf(tl, (x) => convolve(tl, x, 2, 2, 'SAME'), 'T'));
  assertStreams(tl, even, tl.range(0, 7, 1, 'float32'));
});

graphTest('the dashboard functions stream, gaps and all', (tl, own) => {
  const random = seeded(2);
  const values = random.floats(180).map((value) => (value > 0.8 ? Number.NaN : value));
  const body = ({ x }) => ({
    score: x.sub(x.rollingMean(4, 1)).div(x.rollingStd(4, 1)),
    filled: x.fillForward(1),
    smooth: x.ewm(0.3, 1),
    across: x.rollingMax(2, 0),
    head: x.slice([0, 2], [-1, 5]),
    sorted: x.sort(0),
  });
  assertStreams(tl, own(tl.trace(body, { x: floats(3, 'T') })), tl.tensor(values, [3, 60]), {
    axis: 1,
  });
});

graphTest('spectra stream', (tl, own) => {
  const body = ({ x }) => {
    const [power] = tl.op('AudioSpectrogram', [x.expandDims(1)], {
      window_size: 64,
      stride: 24,
      magnitude_squared: true,
    });
    return { stft: tl.signal.stft(x, 32, 10), mfcc: tl.op('Mfcc', [power, 8000])[0] };
  };
  assertStreams(tl, own(tl.trace(body, { x: floats('T') })), randomTensor(tl, seeded(3), [300]));
});

graphTest('totals over time come at the flush', (tl, own) => {
  const body = ({ x }) => ({
    sum: x.sum(0),
    mean: x.mean([0, 1], true),
    min: x.diff(1, 0).min(0),
    rms: x.square().mean(0).sqrt(),
    scanned: tl.scan((state, item) => state.add(item), x.max(0), 0),
    count: x.greater(0).sum(0),
    level: x.mul(100).cast('int16').mean(0),
  });
  const graph = own(tl.trace(body, { x: floats('T', 2) }));
  assertStreams(tl, graph, randomTensor(tl, seeded(5), [50, 2]));
  const stream = own(own(traceOf(tl, (x) => x.max(), 'T')).stream({ axes: { x: 0 } }));
  assert.equal(stream.outputs[0].delay, Infinity);
  assertTensor(stream.push({ x: [1, 7, 2] }).y, []);
  assertTensor(stream.flush().y, 7);
});

graphTest('a float32 sum does not drift over many pushes', (tl, own) => {
  const stream = own(own(traceOf(tl, (x) => x.sum(), 'T')).stream({ axes: { x: 0 } }));
  const x = Float32Array.of(0.1);
  for (let i = 0; i < 20000; i++) stream.push({ x }).y.dispose();
  assertClose(stream.flush().y.data(), [2000], 1e-3);
});

graphTest('several inputs stream, each in chunks of its own, beside fixed ones', (tl, own) => {
  const specs = { a: floats('T'), b: floats('S'), gain: floats() };
  const body = ({ a, b, gain }) => ({ y: convolve(tl, a, 2, 2, 'VALID').add(b).mul(gain) });
  const graph = own(tl.trace(body, specs));
  const stream = own(graph.stream({ axes: { a: 0, b: 0 }, fixed: { gain: 2 } }));
  assertTensor(stream.push({ a: [1, 2, 3, 4], b: [10] }).y, [26]);
  assertFails(() => stream.flush(), 'INVALID_ARGUMENT', /after 1 frames.*after 2/);
  assertTensor(stream.push({ a: [], b: [20] }).y, [54]);
  assertTensor(stream.flush().y, []);
  assertFails(() => graph.stream({ axes: { a: 0, b: 0 } }), 'INVALID_ARGUMENT', /'gain'.*fed/);
});

graphTest('the first push settles the dimensions that the graph leaves open', (tl, own) => {
  const graph = own(traceOf(tl, (x) => x.cumsum(1), null, null, 'C'));
  const stream = own(graph.stream({ axes: { x: 1 } }));
  assert.deepEqual(stream.outputs[0].shape, ['N', 'T', 'C']);
  assertTensor(stream.push({ x: [[[1, 2]]] }).y, [[[1, 2]]]);
  assertFails(() => stream.push({ x: [[[1]]] }), 'INVALID_ARGUMENT', /\[1,\?,2\].*\[1,1,1\]/);
  stream.reset();
  assertTensor(stream.push({ x: [[[1]], [[2]]] }).y, [[[1]], [[2]]]);
  const merged = own(traceOf(tl, (x) => x.reshape([-1, 2]).cumsum(), null, null, 2));
  assertStreams(tl, merged, randomTensor(tl, seeded(1), [1, 9, 2]), { axis: 1 });
});

graphTest('a graph streams whatever length it declares or spells', (tl, own) => {
  const graph = own(traceOf(tl, (x) => x.reshape([6, 1, 2]).cumsum(), 6, 2));
  assertStreams(tl, graph, randomTensor(tl, seeded(1), [6, 2]));
  assert.deepEqual(
    own(graph.stream({ axes: { x: 0 } })).push({ x: tl.ones([9, 2]) }).y.shape,
    [9, 1, 2],
  );
});

graphTest('what is not local in time is refused, with the node and the reason', (tl, own) => {
  const named = (op, inputs, attrs) => tl.op(op, inputs, attrs, { name: 'culprit' })[0];
  const length = (x) => tl.op('Shape', [x])[0].gather(0).cast('float32');
  const every = (x, step) => tl.op('StridedSlice', [x, [0], [0], [step]], { end_mask: 1 })[0];
  for (const body of [
    (x) => named('Softmax', [x.transpose()]),
    (x) => named('ReverseV2', [x, [0]]),
    (x) => named('Cumsum', [x, 0], { reverse: true }),
    (x) => named('Reshape', [x, [2, -1]]),
    (x) => named('MatMul', [x, x], { transpose_a: true }),
    (x) => named('MatMul', [x, x], { transpose_b: true }),
    (x) => named('Sub', [x, x.mean(0)]),
    (x) => named('RealDiv', [x, length(x)]),
    (x) => named('AddV2', [x, tl.ones([5, 2], 'float32')]),
    (x) => named('AddV2', [x, every(x, 2)]),
    (x) => named('ConcatV2', [x, x, 0]),
    (x) => named('GatherV2', [x, [0, 1], 0]),
    (x) => named('GatherV2', [x, x.argMax(1), 0]),
    (x) => named('Tile', [x, [2, 1]]),
    (x) => named('ArgMax', [x, 0]),
    (x) => named('StridedSlice', [x, [-3], [5], [1]]),
    (x) => named('Cumsum', [tl.stack([x, x]).reshape([-1, 2]), 0]),
    (x) => named('StridedSlice', [x, [0], [0], [-1]], { begin_mask: 1, end_mask: 1 }),
    (x) => named('Where', [x]),
    (x) => named('Tile', [x, [1, 2 ** 29]]),
  ]) {
    const graph = own(traceOf(tl, body, 'T', 2));
    assert.throws(
      () => graph.stream({ axes: { x: 0 } }),
      /cannot stream: \w+ 'culprit': ./,
      `${body}`,
    );
  }
  const graph = own(traceOf(tl, length, 'T', 2));
  for (const options of [{ axes: { x: 0 } }, { axes: { x: 2 } }, { axes: {} }, {}, undefined]) {
    assertFails(() => graph.stream(options), 'INVALID_ARGUMENT');
  }
});

graphTest('an error leaves the stream as it was', (tl, own) => {
  const table = tl.tensor([10, 20, 30, 40], undefined, 'float32');
  const graph = own(traceOf(tl, (x) => table.gather(x.cumsum().cast('int32')).diff(), 'T'));
  const stream = own(graph.stream({ axes: { x: 0 } }));
  for (let i = 0; i < 3; i++) stream.push({ x: [0] });
  for (const chunks of [{ x: [9] }, { x: [[1]] }, { x: ['1'] }, {}, { x: [1], z: [1] }, null]) {
    assert.throws(() => stream.push(chunks), { name: 'TensorletError' });
  }
  assertTensor(stream.push({ x: [2] }).y, [20]);
  stream.flush();
  assertFails(() => stream.push({ x: [1] }), 'FAILED_PRECONDITION', /flushed/);
  assertFails(() => stream.flush(), 'FAILED_PRECONDITION', /flushed/);
});

graphTest('so does any failed allocation', (tl, own) => {
  for (let seed = 0; seed < 12; seed++) {
    const random = seeded(seed);
    const graph = own(tl.trace(randomNetwork(tl, random), { x: floats('T', 3) }));
    const x = randomTensor(tl, random, [100, 3]);
    const stream = own(despiteFailures(tl, () => graph.stream({ axes: { x: 0 }, length: 100 })));
    const pieces = Array.from(
      chunksOf(x, 0, () => random.pick([4, 4, 4, 9])),
      (chunk) => despiteFailures(tl, () => stream.push({ x: chunk })),
    );
    pieces.push(despiteFailures(tl, () => stream.flush()));
    assertJoins(tl, stream, pieces, graph.run({ x }), `seed ${seed}`);
  }
});

graphTest('a steady push allocates only its results, and memory stays level', (tl, own) => {
  const peak = (x) => tl.scan((state, item) => state.mul(0.5).maximum(item), x, 0);
  const body = (x) => peak(convolve(tl, x.rollingMean(50), 9, 2, 'VALID').diff().cumsum());
  const stream = own(own(traceOf(tl, body, 'T')).stream({ axes: { x: 0 } }));
  const x = tl.ones([16], 'float32');
  const allocationsOver = (pushes) => {
    const { exports } = runtimeOf(tl);
    const before = exports.failAllocation(0);
    for (let i = 0; i < pushes; i++) stream.push({ x }).y.dispose();
    return exports.failAllocation(0) - before;
  };
  allocationsOver(20);
  const { stateBytes } = stream;
  assert.ok(allocationsOver(1000) <= 1000);
  assert.equal(stream.stateBytes, stateBytes);
});

graphTest(
  "a scan's step may end in a reshape, or give its item, its state or a constant",
  (tl, own) => {
    const x = randomTensor(tl, seeded(4), [9, 2]);
    for (const step of [
      (state, item) => state.add(item).reshape([2, 1]).squeeze(),
      (_, item) => item,
      (state) => state,
      () => tl.ones([2], 'float32'),
    ]) {
      const start = tl.zeros([2], 'float32');
      assertStreams(tl, own(traceOf(tl, (items) => tl.scan(step, items, start), 'T', 2)), x);
    }
  },
);

graphTest('the loop limit of an earlier run does not hold for a stream', (tl, own) => {
  const add = (sum, item) => sum.add(item);
  const step = (sum, row) => sum.add(tl.scan(add, row, 0));
  const graph = own(traceOf(tl, (x) => tl.scan(step, x, 0), 'T', 3));
  const x = [[1, 2, 3]];
  assertFails(() => graph.run({ x }, 'y', { loopLimit: 1 }), 'RESOURCE_EXHAUSTED');
  assertTensor(own(graph.stream({ axes: { x: 0 } })).push({ x }).y, [[1, 3, 6]]);
});

graphTest('streams share their weights, and outlive their graph', (tl, own) => {
  const weights = tl.ones([256, 256], 'float32');
  const graph = traceOf(tl, (x) => tl.matMul(x, weights, false, true).mul(2), 'T', 256);
  own(graph.stream({ axes: { x: 0 } }));
  const before = usage(tl).allocated;
  const stream = own(graph.stream({ axes: { x: 0 } }));
  assert.ok(usage(tl).allocated - before < 4096);
  graph.dispose();
  assertTensor(stream.push({ x: tl.ones([1, 256]) }).y.max(), 512);
});

test('a saved scan still streams, and a stream is a TransformStream', async () => {
  const tl = await createContext();
  const traced = traceOf(tl, (x) => tl.scan((sum, item) => sum.add(item), x, 0).pad([[0, 1]]), 'T');
  const stream = (await tl.loadGraph(traced.save())).stream({ axes: { x: 0 } });
  const values = [];
  const source = ReadableStream.from([{ x: [1, 2] }, { x: [3] }]);
  for await (const { y } of source.pipeThrough(stream.toTransformStream())) values.push(y.array());
  assert.deepEqual(values, [[1, 3], [6], [0]]);
  tl.dispose();
});
