// Models as the TF.js converter and TensorFlow's freezing really write them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, assertTensor } from '../support/context.js';
import {
  constant,
  delimited,
  message,
  node,
  placeholder,
  raw,
  typeAttr,
} from '../support/graphdef.js';
import { withGraph } from '../support/loading.js';

const tl = await createContext({ defaultFloat: 'float32' });
const T = { T: { type: 'DT_FLOAT' } };
const input = (name) => ({ name, op: 'Placeholder', attr: { dtype: { type: 'DT_FLOAT' } } });
const weight = (name) => ({ name, op: 'Const', attr: { dtype: { type: 'DT_FLOAT' } } });
const fused = (name, op, inputs, ops, attr) => ({
  name,
  op,
  input: inputs,
  attr: { ...T, fused_ops: { list: { s: ops.map(btoa) } }, ...attr },
});
const WINDOW = { strides: { list: { i: [1, 1, 1, 1] } }, padding: { s: btoa('SAME') } };

function filesOf(nodes, weights, { library, ...rest } = {}) {
  const entries = Object.entries(weights);
  const model = {
    modelTopology: { node: nodes, library },
    weightsManifest: [
      {
        paths: ['w.bin'],
        weights: entries.map(([name, { shape }]) => ({ name, shape, dtype: 'float32' })),
      },
    ],
    ...rest,
  };
  const shard = entries.map(([, tensor]) => tensor.data());
  return [new File([JSON.stringify(model)], 'model.json'), new File(shard, 'w.bin')];
}

const draw = (...shape) => tl.randomNormal(shape, 0, 1, 'float32', shape.join());

/** Runs nodes that read `x` and the weights, and give `y`; then the same once saved. */
async function check(nodes, weights, x, expected) {
  const all = [input('x'), ...Object.keys(weights).map(weight), ...nodes];
  let saved;
  const compare = (graph) => {
    const { y } = graph.run({ x }, 'y');
    assert.deepEqual(y.shape, expected.shape);
    assertClose(y.data(), expected.data(), 1e-5, 1e-5);
    saved = graph.save();
  };
  await withGraph(tl, filesOf(all, weights), compare);
  await withGraph(tl, saved, compare);
}

test('a fused or a lone BiasAdd stands for any Add', async () => {
  const [x, w] = [draw(4, 3), draw(3, 4)];
  for (const shape of [[4], [], [1], [4, 1], [1, 4], [4, 4], [2, 1, 1]]) {
    const b = draw(...shape);
    const expected = x.matMul(w).add(b);
    await check(
      [fused('y', '_FusedMatMul', ['x', 'w', 'b'], ['BiasAdd', 'Relu'])],
      { w, b },
      x,
      expected.relu(),
    );
    const product = { name: 'p', op: 'MatMul', input: ['x', 'w'], attr: T };
    await check(
      [product, { name: 'y', op: 'BiasAdd', input: ['p', 'b'], attr: T }],
      { w, b },
      x,
      expected,
    );
  }
  const [image, k] = [draw(2, 3, 3, 3), draw(3, 3, 3, 3)];
  const residual = fused('y', '_FusedConv2D', ['x', 'k', 'x'], ['BiasAdd'], WINDOW);
  await check([residual], { k }, image, image.conv2d(k, 1, 'same').add(image));
});

test('every list of fused ops runs', async () => {
  const [x, k, b, v] = [draw(1, 4, 4, 2), draw(3, 3, 2, 1), draw(2), draw(2).abs()];
  const plain = x.depthwiseConv2d(k, 1, 'same');
  const y = plain.add(b);
  const cubic = y.add(y.pow(3).mul(0.044715)).mul(Math.sqrt(2 / Math.PI));
  for (const [ops, args, expected] of [
    [['NoOp', 'Relu'], [], plain.relu()],
    [['NoOp', 'Prelu'], ['b'], plain.prelu(b)],
    [['BiasAdd', 'Add', 'Relu6'], ['b', 'x'], y.add(x).relu6()],
    [['FusedBatchNorm', 'Elu'], ['v', 'b', 'b', 'v'], plain.batchNorm(b, v, b, v, 0.25).elu()],
    [['BiasAdd', 'GeluExact'], ['b'], y.mul(y.div(Math.SQRT2).erf().add(1)).div(2)],
    [['BiasAdd', 'GeluApproximate'], ['b'], y.mul(cubic.tanh().add(1)).div(2)],
    [['BiasAdd', '_FusedHardSwish'], ['b'], y.mul(y.add(3).relu6()).div(6)],
    [['BiasAdd', '_MklSwish'], ['b'], y.mul(y.sigmoid())],
    [['NoOp', 'LeakyRelu'], [], plain.leakyRelu(0.5)],
  ]) {
    const attr = { ...WINDOW, epsilon: { f: 0.25 }, leakyrelu_alpha: { f: 0.5 } };
    await check(
      [fused('y', 'FusedDepthwiseConv2dNative', ['x', 'k', ...args], ops, attr)],
      { k, b, v },
      x,
      expected,
    );
  }
});

test('references in a function survive the renaming of its constants', async () => {
  const [x, w] = [draw(2, 2), draw(2, 2).neg()];
  const argument = (name) => ({ name, type: 'DT_FLOAT' });
  const body = {
    signature: { name: 'f', inputArg: [argument('a')], outputArg: [argument('out')] },
    nodeDef: [
      weight('f/w'),
      fused('w_product', '_FusedMatMul', ['a', 'f/w:output:0', 'a', '^w'], ['BiasAdd']),
      { name: 'n', op: 'Neg', input: ['f/w_product:product:0'], attr: T },
    ],
    ret: { out: 'n:y:0' },
  };
  const attr = { f: { func: { name: 'f' } }, Tout: { list: { type: ['DT_FLOAT'] } } };
  const nodes = [input('x'), { name: 'y', op: 'PartitionedCall', input: ['x'], attr }];
  await withGraph(tl, filesOf(nodes, { 'f/w': w }, { library: { function: [body] } }), (graph) =>
    assertClose(graph.run({ x }).y.data(), x.matMul(w).add(x).neg().data(), 1e-6),
  );
});

test('outputs have their structured names, and the signature in the metadata comes first', async () => {
  const nodes = [
    input('x'),
    { name: 'Identity', op: 'Neg', input: ['x'] },
    { name: 'Identity_1', op: 'Square', input: ['x'] },
  ];
  const outputs = { second: { name: 'Identity_1:0' }, first: { name: 'Identity:0' } };
  const userDefinedMetadata = { signature: { outputs }, structuredOutputKeys: ['boxes', 'scores'] };
  const signature = { outputs: { stale: { name: 'x:0' } } };
  await withGraph(tl, filesOf(nodes, {}, { signature, userDefinedMetadata }), (graph) => {
    const results = graph.run({ x: 3 });
    assert.deepEqual(JSON.parse(JSON.stringify(results)), { boxes: -3, scores: 9 });
    assertTensor(graph.run({ x: 3 }, 'second').second, 9);
  });
});

test('a frozen graph lists only the inputs that it needs, and no list as an output', async () => {
  const float = typeAttr('float32');
  const file = message(
    placeholder('x', 'float32', [2]),
    placeholder('unused_control_flow_input', 'float32', []),
    constant('none', 'int32', [0], delimited(4, raw(new Int32Array(0)))),
    node('list', 'TensorListFromTensor', ['x', 'none'], { element_dtype: float }),
    node('passed', 'IdentityN', ['list', 'x']),
    node('y', 'Neg', ['x'], { T: float }),
  );
  await withGraph(tl, file, (graph) => {
    const names = (ports) => ports.map(({ name }) => name);
    assert.deepEqual([names(graph.inputs), names(graph.outputs)], [['x'], ['passed:1', 'y']]);
    assertTensor(graph.run({ x: [1, 2] }).y, [-1, -2]);
  });
});

/** A table from the keys 1 and 2 to `values`, which `y` looks `x` up in. */
function tableModel(table, initializer, rest) {
  const type = (name) => ({ type: `DT_${name}` });
  const cast = (name, from) => ({ name, op: 'Cast', input: [from], attr: { DstT: type('INT64') } });
  const maker = {
    name: 'table',
    op: 'HashTableV2',
    attr: { key_dtype: type('INT64'), value_dtype: type('FLOAT') },
  };
  const fill = { name: 'fill', op: 'LookupTableImportV2', input: ['table', 'keys', 'values'] };
  const own = [input('x'), cast('keys', 'x'), weight('other'), table ?? maker];
  const find = { name: 'y', op: 'LookupTableFindV2', input: [own[3].name, 'keys', 'other'] };
  const node = [
    weight('floats'),
    cast('keys', 'floats'),
    weight('values'),
    maker,
    fill,
    ...initializer,
  ];
  const weights = { floats: tl.tensor([1, 2]), values: tl.tensor([10, 20]), other: tl.scalar(-1) };
  return filesOf([...own, find], weights, { modelInitializer: { node }, ...rest });
}

test("the initializer fills a table that is known by its node's name, or by a resource's number", async () => {
  const handle = { name: 'handle', op: 'Placeholder', attr: { dtype: { type: 'DT_RESOURCE' } } };
  const numbered = tableModel(
    handle,
    [{ name: 'Identity', op: 'Identity', input: ['table', '^fill'] }],
    {
      signature: {
        inputs: { x: { name: 'x:0' }, handle: { name: 'handle:0', resourceId: 7 } },
        outputs: { y: { name: 'y:0' } },
      },
      initializerSignature: { outputs: { Identity: { name: 'Identity:0', resourceId: 7 } } },
    },
  );
  for (const files of [tableModel(undefined, []), numbered]) {
    await withGraph(tl, files, (graph) => {
      assert.deepEqual(
        [graph.inputs, graph.outputs].map((ports) => ports.map(({ name }) => name)),
        [['x'], ['y']],
      );
      assert.deepEqual(graph.run({ x: [2, 3, 1] }).y.array(), [20, -1, 10]);
    });
  }
});
