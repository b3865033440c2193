// Each rewrite against the same ops run one by one. tests/c/program_test.c checks that they apply.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, sizeOf, withoutLeaks } from '../support/context.js';
import { seeded } from '../support/random.js';
import { assertSurvivesFailures } from './support.js';

const tl = await createContext({ defaultFloat: 'float32' });
after(() => tl.dispose());

const op = (name, inputs, attrs) => tl.op(name, inputs, attrs)[0];
/** The same shape always gives the same values, eagerly and under a trace. */
const weights = (...shape) => tl.tensor(seeded(sizeOf(shape)).floats(sizeOf(shape)), shape);
const window = (more) => ({ strides: [1, 1, 1, 1], padding: 'VALID', ...more });
const conv = (x, more) => op('Conv2D', [x, weights(3, 3, 4, 4)], window(more));
const same = (x) => conv(x, { padding: 'SAME' });
const depthwise = (x) => op('DepthwiseConv2dNative', [x, weights(2, 3, 4, 2)], window());
const dense = (x) => op('MatMul', [x, weights(6, 5)]);
const pad = (x, ...pairs) => op('Pad', [x, pairs]);

function conv1d(x, axis = 1) {
  const filter = axis === 1 ? weights(1, 3, 4, 5) : weights(3, 1, 4, 5);
  const images = op('Conv2D', [op('ExpandDims', [x, axis - 4]), filter], window());
  return op('Squeeze', [images], { squeeze_dims: [axis - 4] });
}

function batchNorm(x, attrs) {
  const [channels] = x.shape.slice(-1);
  const [scale, offset, mean, variance] = tl.unstack(weights(4, channels));
  const inputs = [x, scale, offset, mean, variance.abs()];
  return tl.op('FusedBatchNormV3', inputs, { is_training: false, epsilon: 0.01, ...attrs });
}

const dilated = (x, block, paddings, crops, body) =>
  op('BatchToSpaceND', [body(op('SpaceToBatchND', [x, block, paddings])), block, crops]);

const IMAGES = [2, 7, 6, 4];
const SEQUENCES = [2, 11, 4];
const ROWS = [3, 6];

// biome-ignore format: a table
const CASES = {
  'bias and activation': [IMAGES, (x) =>
    ['Relu', 'Relu6', 'Elu', 'Sigmoid', 'Tanh'].map((name, i) =>
      op(name, [op('BiasAdd', [conv(x.add(i)), weights(4)])]))],
  'a leak and slopes': [ROWS, (x) => [
    op('LeakyRelu', [dense(x)], { alpha: 0.3 }),
    op('Prelu', [dense(x.neg()), weights(5)]),
    op('Prelu', [dense(x.abs()), weights(3, 1)])]],
  'batch norms': [IMAGES, (x) => [batchNorm(conv(x))[0].relu6(), batchNorm(depthwise(x))[0]]],
  'a batch norm that trains': [IMAGES, (x) => batchNorm(conv(x.tanh()), { is_training: true }).slice(0, 2)],
  'scales and shifts': [IMAGES, (x) => [depthwise(x).sub(weights(8)).mul(weights(1, 1, 8)).div(3).add(1)]],
  'constants on the left': [ROWS, (x) => [tl.sub(weights(5), dense(x)), tl.div(2, dense(x.neg()).abs().add(1))]],
  'scales that are not finite': [ROWS, (x) => [dense(x).mul([1, 0, Infinity, NaN, 2]), dense(x.neg()).div(0)]],
  'weights that two products share': [ROWS, (x) => {
    const w = weights(6, 5);
    return [x.matMul(w).mul(2), x.neg().matMul(w).mul(3), w.add(x.shape[0])];
  }],
  'constants that are not per channel': [ROWS, (x) => [dense(x).mul(weights(3, 1)), dense(x.neg()).add(weights(2, 1, 5))]],
  'residuals': [IMAGES, (x) => [
    same(x).add(weights(4)).add(x).relu(),
    op('AddN', [same(x.neg()), same(x.abs())]).add(weights(4)).mul(2),
    same(x.square()).add(x.sum(1, true))]],
  'a computed bias': [ROWS, (x) => [dense(x).add(dense(x.neg()).sum(0)).tanh()]],
  'a product that is also read elsewhere': [ROWS, (x) => {
    const y = dense(x);
    return [y.relu(), y, y.add(y)];
  }],
  'channels first': [[2, 4, 6, 6], (x) => [
    conv(pad(x, [0, 0], [0, 0], [1, 1], [0, 0]), { data_format: 'NCHW' }).mul(weights(4)).relu()]],
  'through a squeeze': [SEQUENCES, (x) => [conv1d(x).add(weights(5)).mul(weights(1, 5)).relu()]],
  'through a reshape that mixes channels': [ROWS, (x) => [dense(x).reshape([5, 3]).add(weights(3))]],
  'transposed weights': [ROWS, (x) => [op('MatMul', [x, weights(5, 6)], { transpose_b: true }).mul(weights(5))]],
  'padding': [IMAGES, (x) => [
    conv(pad(x, [0, 0], [1, 4], [0, 1], [0, 0]), { strides: [1, 2, 2, 1] }),
    depthwise(pad(pad(x, [0, 0], [1, 0], [0, 0], [0, 0]), [0, 0], [0, 1], [2, 2], [0, 0])),
    conv(pad(x, [1, 0], [1, 1], [1, 1], [0, 0])),
    same(pad(x, [0, 0], [1, 1], [1, 1], [0, 0]))]],
  'causal padding': [SEQUENCES, (x) => [1, 2].map((axis) => conv1d(pad(x, [0, 0], [2, 0], [0, 0]), axis))],
  'dilation': [IMAGES, (x) => [
    dilated(x, [2, 3], [[2, 3], [3, 3]], [[0, 1], [0, 0]], conv),
    dilated(x, [2, 2], [[0, 1], [0, 0]], [[0, 1], [0, 0]], depthwise),
    dilated(x, [2, 2], [[0, 1], [0, 0]], [[1, 0], [0, 0]], conv),
    dilated(x, [2, 2], [[0, 1], [0, 0]], [[0, 1], [0, 0]], same)]],
  'dilation over sequences': [SEQUENCES, (x) =>
    [1, 2].map((axis) => dilated(x, [3], [[1, 3]], [[0, 2]], (y) => conv1d(y, axis)))],
  'chains': [[40, 6], (x) => {
    const d = x.sub(weights(6));
    return [d.square().add(d.mul(x).abs()).sqrt(), x.greater(0).cast('float32').mul(x.max(1, true).exp()).neg()];
  }],
};

const gate = (y) => y.add(3).relu6();
const SWISHES = [(y) => y.div(6), (y) => y.mul(1 / 6)].flatMap((sixth) => [
  (y) => sixth(y.mul(gate(y))),
  (y) => sixth(y).mul(gate(y)),
  (y) => sixth(gate(y)).mul(y),
]);
const swishes = (layer) => (x) => SWISHES.map((swish, i) => swish(layer(x.mul(i + 2))));
const batched = (x, matrix, attrs) => op('BatchMatMulV2', [x, matrix], attrs);

/** Rewrites that keep every bit. */
// biome-ignore format: a table
const EXACT_CASES = {
  'hard swish after a product': [[9, 6], swishes((x) => dense(x).add(weights(5)))],
  'hard swish after a wide product': [[70, 6], swishes((x) => x.matMul(weights(6, 67)))],
  'hard swish after a convolution': [IMAGES, swishes(conv)],
  'hard swish after a depthwise convolution': [IMAGES, swishes(depthwise)],
  'hard swish through a squeeze': [SEQUENCES, swishes(conv1d)],
  'what is nearly a hard swish': [ROWS, (x) => [
    (y) => y.mul(gate(y)).div(5),
    (y) => y.mul(gate(y)).mul(0.16667),
    (y) => tl.div(6, y.mul(gate(y))),
    (y) => y.mul(y.add(2).relu6()).div(6),
    (y) => y.mul(y.add(3).relu()).div(6),
    (y) => y.mul(gate(y.neg())).div(6),
    (y) => y.mul(gate(y)).div([[[6]]]),
    (y) => y.mul(gate(y)).div(6).add(y),
    (y) => y.mul(gate(y)).div(6).add(gate(y))].map((tail, i) => tail(dense(x.mul(i + 2))))],
  'a batch times one matrix': [IMAGES, (x) => [
    batched(x, weights(3, 4), { adj_y: true }).add(weights(3)).relu(),
    batched(x, weights(4, 1)),
    batched(x, weights(6, 2), { adj_x: true }),
    batched(x.reshape([2, 1, 168]), weights(168, 9)).tanh(),
    batched(x.reshape([1, 1, 336]), weights(9, 336), { adj_y: true })]],
  'transposes': [[2, 1, 3, 4], (x) => [
    x.transpose([1, 0, 2, 3]),
    x.transpose([0, 2, 3, 1]).transpose([2, 0, 3, 1]),
    op('Transpose', [op('Transpose', [x, [-1, 0, 1, 2]]), [1, -1, 2, 0]]),
    x.transpose().transpose()]],
  'copies that change nothing': [ROWS, (x) => [
    op('StridedSlice', [x, [0, 0, 0], [3, 0, 6], [1, 1, 1]], { new_axis_mask: 2 }),
    op('Slice', [x, [0, 0], [-1, -1]]), op('BroadcastTo', [x, [1, 3, 6]]),
    op('Tile', [x, [1, 1]]), op('Pack', [x], { axis: 1 }), pad(x, [0, 0], [0, 0]),
    op('ConcatV2', [x, weights(0, 6), 0]), op('Cast', [x], { DstT: 'float32' })]],
  'copies that keep only the shape': [[4, 4], (x) => [
    op('StridedSlice', [x, [0], [0], [-1]], { begin_mask: 1, end_mask: 1 }),
    x.transpose(), op('ReverseV2', [x, [1]]), x.cast('bool').cast('float32')]],
  'repeated ops': [ROWS, (x) => [
    x.sum(0), x.sum(0), x.exp().sum(1), x.exp().sum(1).neg(), ...tl.unstack(x), ...tl.unstack(x)]],
  'ops that differ in a constant or an attribute': [ROWS, (x) => [
    x.sum(0), x.sum(1), x.sum(0, true), x.mul(0), x.mul(-0), x.mul([[[0]]]), x.sub(1), tl.sub(1, x),
    x.cast('float64'), x.cast('float16').cast('float32'),
    ...[0.1, 0.2].map((alpha) => op('LeakyRelu', [x], { alpha })),
    ...[1, 2].map((scale) => x.matMul(weights(6, 20).mul(scale)))]],
};

function trace(body, shape) {
  const record = ({ x }) => ({ ...body(x) });
  return tl.trace(record, { x: { dtype: 'float32', shape } });
}

function assertAgrees(graph, body, x) {
  const results = graph.run({ x });
  for (const [i, expected] of body(x).entries()) {
    assert.deepEqual(results[i].shape, expected.shape, `output ${i}`);
    assertClose(results[i].data(), expected.data(), 2e-5, 2e-5);
  }
}

for (const [name, [shape, body]] of Object.entries(CASES)) {
  test(name, () =>
    withoutLeaks(tl, () => {
      const graph = trace(body, shape);
      const values = seeded(1).floats(sizeOf(shape));
      assertAgrees(graph, body, tl.tensor(values, shape));
      assertAgrees(graph, body, tl.tensor(values.with(7, Number.NaN), shape));
      graph.dispose();
    }),
  );
}

function assertSameBits(graph, body, x) {
  const results = graph.run({ x });
  for (const [i, expected] of body(x).entries()) {
    assert.deepEqual(results[i].shape, expected.shape, `output ${i}`);
    assert.deepEqual([...results[i].data()], [...expected.data()], `output ${i}`);
  }
}

for (const [name, [shape, body]] of Object.entries(EXACT_CASES)) {
  test(name, () =>
    withoutLeaks(tl, () => {
      const graph = trace(body, shape);
      const values = seeded(1).floats(sizeOf(shape));
      for (const odd of [1, Number.NaN, Number.NEGATIVE_INFINITY]) {
        assertSameBits(graph, body, tl.tensor(values.with(7, odd), shape));
      }
      graph.dispose();
    }),
  );
}

test('random ops are never merged', () =>
  withoutLeaks(tl, () => {
    const draw = (x) => op('RandomUniform', [x.cast('int32')], { dtype: 'float32' });
    const graph = trace((x) => [draw(x), draw(x)], [1]);
    const results = graph.run({ x: tl.tensor([8]) });
    assert.notDeepEqual(results[0].data(), results[1].data());
    graph.dispose();
  }));

for (const name of [
  'transposes',
  'a batch times one matrix',
  'batch norms',
  'dilation over sequences',
  'transposed weights',
  'chains',
]) {
  const [shape, body] = CASES[name] ?? EXACT_CASES[name];
  test(`${name}: any allocation may fail`, () =>
    assertSurvivesFailures(
      tl,
      () => trace(body, shape),
      (graph) => assertAgrees(graph, body, weights(...shape)),
    ));
}

/** Values are reused at random, so that views, chains and in-place results overlap in time. */
function randomProgram(seed) {
  return (x) => {
    const { pick, integer } = seeded(seed);
    const values = [x];
    const steps = [
      (a) => a.tanh(),
      (a) => a.neg(),
      (a) => a.transpose(),
      (a) => a.reshape([-1]).reshape([-1, 12]),
      (a) => a.reshape([-1]).abs().reshape([12, 12]),
      (a, b) => a.add(b),
      (a, b) => a.mul(b.sigmoid()),
      (a, b) => a.sub(b.mean(integer(0, 1), true)),
      (a, b) => a.matMul(b.tanh()).mul(0.125),
      (a) => a.matMul(weights(12, 12).mul(0.5)).mul(weights(12)),
      (a, b) => tl.where(a.isNaN(), b, a),
      (a, b) =>
        tl.gather(
          tl.concat([a, b]),
          op('Unique', [Int32Array.from({ length: 15 }, (_, i) => (i % 12) * 2)]),
        ),
    ];
    const recent = () => pick(values.slice(-integer(1, 6)));
    for (let i = 0; i < (seed % 50 ? 25 : 1500); i++) {
      const y = pick(steps)(recent(), recent());
      values.push(i % 8 ? y : y.mul(0.25).tanh().add(x));
    }
    return [
      tl.stack(values.filter((_, i) => i % 5 === 0)),
      values.at(-1),
      pick(values),
      pick(values),
    ];
  };
}

test('random programs', () => {
  for (let seed = 0; seed < 300; seed++) {
    withoutLeaks(tl, () => {
      const graph = trace(randomProgram(seed), [12, 12]);
      for (const scale of [1, -0.5])
        assertAgrees(graph, randomProgram(seed), weights(12, 12).mul(scale));
      graph.dispose();
    });
  }
});

test('a bias that a 3x3 depthwise convolution takes in rounds as it does alone', () =>
  withoutLeaks(tl, () => {
    const body = ({ x }) => {
      const sums = op(
        'DepthwiseConv2dNative',
        [x, weights(3, 3, 16, 1)],
        window({ padding: 'SAME' }),
      );
      return { y: sums.add(weights(16)) };
    };
    const x = weights(1, 5, 33, 16);
    const graph = tl.trace(body, { x: { dtype: 'float32', shape: x.shape } });
    assert.deepEqual(graph.run({ x }).y.data(), body({ x }).y.data());
    graph.dispose();
  }));
