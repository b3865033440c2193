// What the reader makes of a file as a whole: names, layouts, other files, errors and limits.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { createContext } from 'tensorlet';
import { createContext as createCore } from 'tensorlet/core';
import { onnx } from 'tensorlet/modules';
import { onnxCases } from '../../onnx/cases.js';
import { readTensor } from '../../onnx/protobuf.js';
import {
  assertFails,
  assertTensor,
  contextWithoutParking,
  mapValues,
  runtimeOf,
  usage,
} from '../support/context.js';
import { constant, external, graph, input, localFunction, model, node } from '../support/onnx.js';

const tl = await createContext({ threads: 1 });
after(() => tl.dispose());

async function assertRejected(source, code, message) {
  const before = usage(tl).allocated;
  await assert.rejects(tl.loadGraph(source), { code, message });
  assert.ok(usage(tl).allocated <= before, 'memory leaked');
}

const ones = (name, shape) =>
  constant(name, shape, new Float32Array(shape.reduce((a, b) => a * b)).fill(1));
const integers = (name, items) => constant(name, [items.length], BigInt64Array.from(items, BigInt));

test('ports keep the names, dtypes and layouts of the file, and named sizes are symbols', async () => {
  const loaded = await tl.loadGraph(
    model([node('Conv', 'in:0 w', 'out/y')], {
      inputs: [
        input('in:0', ['batch size', 2, 'T']),
        input('w', [4, 2, 3]),
        input('spare', ['s0//2'], 'int64'),
      ],
      constants: [ones('w', [4, 2, 3])],
      outputs: ['out/y'],
    }),
  );
  const described = (ports) => ports.map(({ name, dtype, shape }) => [name, dtype, ...shape]);
  assert.deepEqual(described(loaded.inputs), [
    ['in:0', 'float32', 'batch_size', 2, 'T'],
    ['spare', 'int64', null],
  ]);
  assert.deepEqual(described(loaded.outputs), [['out/y', 'float32', 'batch_size', 4, 'T-2']]);
});

test('float16 is rounded only at the outputs', async () => {
  const [x, y] = ['x', 'y'].map((name) => input(name, [1], 'float16'));
  const nodes = [node('Mul', 'x x', 'square'), node('Div', 'square x', 'y')];
  const loaded = await tl.loadGraph(model(nodes, { inputs: [x], outputs: [y] }));
  assertTensor(loaded.run({ x: [1000] }).y, [1000], 'float16');
});

test('a network is transposed only at its ends', async () => {
  const nodes = [
    node('Conv', 'x w', 'a'),
    node('Mul', 'a scales', 'b'),
    node('Pad', 'b pads', 'c'),
    node('MaxPool', 'c', 'd', { kernel_shape: [3, 3] }),
    node('Concat', 'd a', 'e', { axis: 1 }),
    node('Split', 'e', 'f g', { axis: 1 }),
    node('GlobalAveragePool', 'f', 'h'),
    node('Add', 'h g', 'i'),
    node('Resize', 'i none twice', 'j'),
    node('Softmax', 'j', 'k', { axis: 1 }),
    node('Conv', 'k w', 'y'),
  ];
  const constants = [
    ones('w', [4, 4, 1, 1]),
    ones('scales', [4, 1, 1]),
    integers('pads', [0, 0, 1, 1, 0, 0, 1, 1]),
    constant('none', [0], new Float32Array()),
    constant('twice', [4], Float32Array.of(1, 1, 2, 2)),
  ];
  const loaded = await tl.loadGraph(
    model(nodes, { inputs: [input('x', ['N', 4, 'H', 'W'])], constants }),
  );
  assert.equal(loaded.nodes.filter(({ op }) => op === 'Transpose').length, 2);
  assertTensor(loaded.run({ x: tl.ones([1, 4, 1, 1]) }).y, tl.ones([1, 4, 2, 2]).array());
});

test('all that cannot run is listed at once, under its own name, and the rest still runs', async () => {
  const nodes = [
    node('vendor.Magic', 'x', 'a'),
    node('Flatten', 'a', 'b'),
    node('Cast', 'x', 'c', { to: 16 }),
    node('Conv2D', 'b c', 'y'),
    node('Neg', 'x', 'z'),
  ];
  const loaded = await tl.loadGraph(model(nodes, { outputs: ['y', 'z'] }));
  const listed =
    /run: vendor.Magic \('a'\), Cast \('c': Tensorlet has no dtype bfloat16\), Conv2D \('y'\)$/;
  assertFails(() => loaded.run({ x: [1] }), 'UNIMPLEMENTED', listed);
  assertTensor(loaded.run({ x: [1] }, ['z']).z, [-1]);
  const old = await tl.loadGraph(model([node('Add', 'x x', 'y')], { opset: 6 }));
  assertFails(() => old.run({ x: [1] }), 'UNIMPLEMENTED', /Add \('y': its opset is 6/);
});

test('an error in a run names the node and its op as the file does', async () => {
  const loaded = await tl.loadGraph(
    model([node('Gather', 'x i', 'y')], { constants: [integers('i', [0, 5])] }),
  );
  assertFails(() => loaded.run({ x: [1, 2] }), 'INVALID_ARGUMENT', /^Gather 'y\/.*5/);
});

test('nodes may come in any order, but not in a circle', async () => {
  const chain = Array.from({ length: 500 }, (_, i) =>
    node('Neg', i ? `t${i}` : 'x', i < 499 ? `t${i + 1}` : 'y'),
  );
  assertTensor((await tl.loadGraph(model(chain.reverse()))).run({ x: [3] }).y, [3]);
  await assertRejected(
    model([node('Neg', 'y', 'a'), node('Neg', 'a', 'y')]),
    'INVALID_ARGUMENT',
    /nothing in the model gives/,
  );
});

test('weights that many nodes share are read and held once', async () => {
  const chain = Array.from({ length: 200 }, (_, i) =>
    node('Gemm', `${i ? `t${i}` : 'x'} w`, i < 199 ? `t${i + 1}` : 'y', { transB: 1 }),
  );
  const before = usage(tl).allocated;
  const loaded = await tl.loadGraph(
    model(chain, { inputs: [input('x', [1, 512])], constants: [ones('w', [512, 512])] }),
  );
  assert.ok(usage(tl).allocated - before < 1.2 * 4 * 512 * 512);
  loaded.dispose();
});

test('a large computed constant that a later branch reads is still there', async () => {
  const branch = (op) => ({ graph: graph([node(op, 'x twice', 'z')], { outputs: ['z'] }) });
  const nodes = [
    node('Neg', 'w', 'negative'),
    node('Add', 'negative negative', 'twice'),
    node('Mul', 'x twice', 'early'),
    node('If', 'c', 'y', { then_branch: branch('Add'), else_branch: branch('Sub') }),
  ];
  const inputs = [input('x', [1]), input('c', [], 'bool')];
  const loaded = await tl.loadGraph(
    model(nodes, { inputs, constants: [ones('w', [2000])], outputs: ['y', 'early'] }),
  );
  const { y, early } = loaded.run({ x: [5], c: false });
  assert.deepEqual([y.array(), early.array()], [Array(2000).fill(7), Array(2000).fill(-10)]);
});

test('a file that is wrong as a whole says why', async () => {
  const adding = (w) => model([node('Add', 'x w', 'y')], { constants: [w] });
  await assertRejected(adding(ones('w', [40])).subarray(0, 90), 'DATA_LOSS', /cut off or damaged/);
  await assertRejected(
    adding(constant('w', [3], new Float32Array(2))),
    'INVALID_ARGUMENT',
    /'w': its data do not fit float32 \[3\]/,
  );
  await assertRejected(adding(ones('v', [1])), 'INVALID_ARGUMENT', /gives 'w' a value/);
  await assertRejected(
    model([node('Neg', 'x', 'y'), node('Abs', 'x', 'y')]),
    'INVALID_ARGUMENT',
    /'y' a value twice/,
  );
  await assertRejected(
    model([], { inputs: [input('y', [1], 16)] }),
    'UNIMPLEMENTED',
    /input 'y': .* bfloat16/,
  );
  await assertRejected(
    model([], { inputs: [input('y', Array(9).fill(1))] }),
    'UNIMPLEMENTED',
    /more than 8 axes/,
  );
});

test('nesting and inlining are limited', async () => {
  const call = [node('local.F0', 'x', 'y')];
  await assertRejected(
    model(call, { functions: [localFunction('F0', [node('local.F0', 'a', 'b')])] }),
    'INVALID_ARGUMENT',
    /calls itself/,
  );
  const doubling = Array.from({ length: 30 }, (_, i) => {
    const next = i < 29 ? `local.F${i + 1}` : 'Identity';
    return localFunction(`F${i}`, [node(next, 'a', 'c'), node(next, 'c', 'b')]);
  });
  await assertRejected(
    model(call, { functions: doubling }),
    'RESOURCE_EXHAUSTED',
    /grows too large/,
  );
  let branch = node('Neg', 'x', 'y');
  for (let depth = 0; depth < 40; depth++) {
    branch = node('If', 'c', 'y', {
      then_branch: { graph: graph([branch]) },
      else_branch: { graph: graph([node('Abs', 'x', 'y')]) },
    });
  }
  await assertRejected(
    model([branch], { inputs: [input('x', [1]), input('c', [], 'bool')] }),
    'INVALID_ARGUMENT',
    /nest more than 32/,
  );
});

test("external data comes from the model's own folder only", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'tensorlet-onnx-'));
  t.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'model/weights'), { recursive: true });
  for (const name of ['outside.bin', 'model/weights/w.bin'])
    writeFileSync(join(folder, name), Float32Array.of(1, 2, 3));
  const write = (entries) => {
    const path = join(folder, 'model/model.onnx');
    writeFileSync(
      path,
      model([node('Mul', 'x w', 'y')], { constants: [external('w', [2], entries)] }),
    );
    return path;
  };
  const loaded = await tl.loadGraph(write({ location: 'weights/w.bin', offset: 4, length: 8 }));
  assertTensor(loaded.run({ x: [10, 10] }).y, [20, 30]);
  for (const location of [
    '../outside.bin',
    join(folder, 'outside.bin'),
    'weights/../../outside.bin',
  ]) {
    await assertRejected(write({ location }), 'INVALID_ARGUMENT', /outside the model's folder/);
  }
  await assertRejected(
    write({ location: 'weights/w.bin', offset: 8 }),
    'INVALID_ARGUMENT',
    /too short/,
  );
  await assertRejected(
    write({ location: 'weights/w.bin', length: 12 }),
    'INVALID_ARGUMENT',
    /do not fit/,
  );
  await assertRejected(write({ location: 'gone.bin' }), 'NOT_FOUND', /gone.bin/);
});

const feedsOf = (context, { inputs }) => mapValues(inputs, (bytes) => readTensor(context, bytes));

test('the core links what a model needs, and no more', async () => {
  const core = await createCore({ use: [onnx], threads: 1 });
  const { linker } = runtimeOf(core);
  for (const [pattern, needsExtras] of [
    [/y = LSTM/, false],
    [/Conv<pads/, false],
    [/y = QLinearConv/, true],
    [/Resize<mode = "linear"/, true],
    [/y = STFT/, true],
  ]) {
    const recorded = onnxCases().find(({ name }) => pattern.test(name));
    const [got, wanted] = await Promise.all(
      [core, tl].map(async (context) =>
        (await context.loadGraph(recorded.models.known)).run(feedsOf(context, recorded)).y.array(),
      ),
    );
    assert.deepEqual(got, wanted);
    assert.equal(linker.has('onnxextras'), needsExtras);
  }
  core.dispose();
});

test('reading may run out of memory at any allocation, and then loses nothing', async () => {
  const context = await contextWithoutParking();
  const { failAllocation } = runtimeOf(context).exports;
  let failures = 0;
  for (const { name, models } of onnxCases().filter((_, i) => i % 5 === 0)) {
    const load = async () => {
      const loaded = await context.loadGraph(new Blob([models.open ?? models.known]));
      failAllocation(0);
      const { nodes } = loaded;
      loaded.dispose();
      return nodes;
    };
    const start = failAllocation(0);
    const expected = await load();
    const before = usage(context);
    for (let nth = failAllocation(0) - start; nth; nth--) {
      failAllocation(nth);
      await load().then(
        (nodes) => assert.deepEqual(nodes, expected, name),
        (error) => {
          assert.equal(error.code, 'RESOURCE_EXHAUSTED', `${name}: ${error.message}`);
          failures++;
        },
      );
      assert.deepEqual(usage(context), before, `${name} leaked at allocation ${nth}`);
    }
  }
  assert.ok(failures > 1000, `only ${failures} loads failed`);
  context.dispose();
});
