// TensorFlow Lite models as users meet them: ports, streams, modules, errors and damage.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { createContext as createCore } from 'tensorlet/core';
import { tflite } from 'tensorlet/modules';
import {
  assertClose,
  assertFails,
  contextWithoutParking,
  runtimeOf,
  tolerate,
  usage,
} from '../support/context.js';
import { despiteFailures } from '../support/graphs.js';
import { checkRuns, decodeAll, loadTflite, TFLITE_CASES, tfliteCase } from '../support/tflite.js';

const tl = await contextWithoutParking();

/** A test of one recorded model, which must leave nothing behind. */
function modelTest(title, name, body) {
  test(title, async () => {
    const before = usage(tl);
    const graph = await loadTflite(tl, tfliteCase(name));
    tl.tidy(() => void body(graph, tfliteCase(name)));
    graph.dispose();
    assert.deepEqual(usage(tl), before);
  });
}

modelTest('quantize and dequantize take the ports of a model', 'unary int8', (graph) => {
  const [input] = graph.inputs;
  assert.deepEqual([input.name, input.dtype, input.shape], ['x0', 'int8', [2, 3, 5]]);
  const x = tl.linspace(-1.9, 1.9, 30).reshape(input.shape);
  const absolute = graph.outputs.find(({ name }) => name === 'y00');
  const { y00 } = graph.run({ x0: tl.quantize(x, input) });
  assertClose(tl.dequantize(y00, absolute).data(), x.abs().data(), input.quantization.scale);
});

for (const name of ['causal int8', 'dilated int8', 'dilated float32']) {
  modelTest(`${name} streams, to the same values`, name, (graph, { runs }) => {
    const { x0 } = decodeAll(tl, runs[0][0]);
    const stream = graph.stream({ axes: { x0: 1 } });
    const parts = tl.split(x0, [1, 4, 7], 1).map((part) => stream.push({ x0: part }).y00);
    stream.dispose();
    assert.deepEqual(
      parts.map(({ shape }) => shape[1]),
      [1, 4, 7],
    );
    assert.deepEqual(tl.concat(parts, 1).array(), graph.run({ x0 }).y00.array());
  });
}

/** Pushes `x0` in chunks of those sizes, and gives what each push and then the flush gave. */
function streamed(graph, x0, axis, sizes) {
  const stream = graph.stream({ axes: { x0: axis } });
  const parts = tl.split(x0, sizes, axis).map((part) => stream.push({ x0: part }));
  parts.push(stream.flush());
  stream.dispose();
  return parts;
}

for (const name of [
  'recurrent 12 float32',
  'recurrent open float32',
  'recurrent open flex',
  'recurrent open updates',
]) {
  modelTest(`the loops of ${name} stream, a frame for a frame`, name, (graph, testCase) => {
    checkRuns(tl, graph, testCase, ({ x0 }) => {
      const parts = streamed(graph, x0, 1, [1, 4, 7]);
      const joined = (output) => {
        const chunks = parts.map((part) => part[output]);
        assert.deepEqual(
          chunks.map(({ shape }) => shape[1]),
          [1, 4, 7, 0],
        );
        return tl.concat(chunks, 1);
      };
      return { stacked: joined('stacked'), masked: joined('masked'), last: parts[3].last };
    });
  });
}

modelTest(
  'integer transposed convolutions stream, to the same bytes',
  'upsampled int8',
  (graph, { runs }) => {
    const { x0 } = decodeAll(tl, runs[0][0]);
    const whole = graph.run({ x0 });
    for (const sizes of [[1, 4, 0, 7], Array(12).fill(1), [12]]) {
      const parts = streamed(graph, x0, 1, sizes);
      for (const [name, expected] of Object.entries(whole)) {
        const chunks = parts.map((part) => part[name]);
        assert.deepEqual(tl.concat(chunks, 1).array(), expected.array(), name);
      }
    }
  },
);

modelTest('tf.map_fn and tf.scan stream', 'lists float32', (graph, testCase) => {
  checkRuns(tl, graph, testCase, ({ x0 }) => {
    const parts = streamed(graph, x0, 0, [1, 3]).slice(0, 2);
    const joined = (output) =>
      tl.concat(
        parts.map((part) => part[output]),
        0,
      );
    return { y00: joined('y00'), y01: joined('y01') };
  });
});

modelTest('ops that cannot run are listed at once, by their own names', 'unsupported', (graph) => {
  const feeds = { t0: tl.tensor([1, 2], [2], 'float32') };
  assertFails(
    () => graph.run(feeds),
    'UNIMPLEMENTED',
    /SKIP_GRAM \('t2'\), Relu \('t3'\), ADD \('t4': its activation is number 5\)/,
  );
  assert.deepEqual(graph.run(feeds, ['t1']).t1.array(), [-1, -2]);
});

modelTest('random ops draw anew at each run', 'random', (graph) => {
  const [first, second] = [graph.run(), graph.run()].map(Object.values);
  assertClose(
    first.map((y) => y.mean().item()),
    [0.5, 0, 0.75],
    0.25,
  );
  assertClose(
    first.map((y) => y.std().item()),
    [0.29, 1, 0.43],
    0.15,
  );
  for (const [i, y] of first.entries()) assert.notDeepEqual(y.array(), second[i].array());
});

test('a signature that is not there is refused, with those that are', () =>
  assert.rejects(tl.loadGraph(tfliteCase('table').model, { signature: 'serve' }), {
    code: 'NOT_FOUND',
    message: /no signature 'serve'; it has 'add', 'find'/,
  }));

test('the core with this module alone finds the ops of every model', async () => {
  for (const name of [
    'convolutions int8',
    'lstm float32',
    'table',
    'variables',
    'detection once',
  ]) {
    const core = await createCore({ use: [tflite] });
    checkRuns(core, await loadTflite(core, tfliteCase(name)), tfliteCase(name));
    core.dispose();
  }
});

test('quantised models give the same bytes with and without relaxed SIMD', async () => {
  const plain = await createContext({ relaxedSimd: false });
  for (const testCase of TFLITE_CASES.filter(({ name }) => /\bu?int8$/.test(name))) {
    const results = [];
    for (const context of [tl, plain]) {
      const graph = await loadTflite(context, testCase);
      const run = ([inputs]) =>
        Object.values(graph.run(decodeAll(context, inputs))).map((y) => y.data());
      results.push(context.tidy(() => testCase.runs.map(run)));
      graph.dispose();
    }
    assert.deepEqual(results[0], results[1], testCase.name);
  }
  plain.dispose();
});

for (const name of ['uint8', 'lstm int8', 'pruned sparse', 'variables', 'table', 'lists float32']) {
  test(`${name} loads and runs after each allocation has failed`, async () => {
    const testCase = tfliteCase(name);
    const before = usage(tl);
    const { exports } = runtimeOf(tl);
    let graph;
    for (let nth = 1; !graph; nth++) {
      assert.deepEqual(usage(tl), before);
      exports.failAllocation(nth);
      graph = await loadTflite(tl, testCase).catch((error) =>
        assert.equal(error.code, 'RESOURCE_EXHAUSTED', error),
      );
      exports.failAllocation(0);
    }
    checkRuns(tl, graph, testCase, (feeds) => despiteFailures(tl, () => graph.run(feeds)));
    graph.dispose();
    assert.deepEqual(usage(tl), before);
  });
}

test('a file that is cut short is refused', async () => {
  const { model } = tfliteCase('buffers after the end');
  for (const length of [8, 40, 200, model.length - 1]) {
    await assert.rejects(tl.loadGraph(model.subarray(0, length)), {
      code: 'INVALID_ARGUMENT',
      message: /damaged or cut short/,
    });
  }
});

test('a change of any one byte gives a result or an error, and leaks nothing', async () => {
  const small = await contextWithoutParking({ memoryLimit: 16 << 20 });
  const { model, runs } = tfliteCase('uint8');
  const before = usage(small);
  for (let at = 0; at < model.length; at++) {
    let graph;
    try {
      graph = await small.loadGraph(model.with(at, model[at] ^ (1 << (at % 7))));
      small.tidy(() => void graph.run(decodeAll(small, runs[0][0])));
    } catch (error) {
      tolerate(error, `byte ${at}`);
    }
    graph?.dispose();
  }
  assert.deepEqual(usage(small), before);
  small.dispose();
});
