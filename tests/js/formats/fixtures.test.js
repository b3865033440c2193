import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { checkGraph, checkResults, findCases, OWN_CASES } from '../../graphs/cases.js';
import { TRACED } from '../../graphs/traced.js';
import { assertFails } from '../support/context.js';
import { fixture, withGraph } from '../support/loading.js';

const tl = await createContext();

const GRAPH_SET = `Const Placeholder PlaceholderWithDefault NoOp StopGradient Snapshot Assert
  EnsureShape CheckNumerics PartitionedCall StatefulPartitionedCall If StatelessIf While
  StatelessWhile Switch Merge Enter Exit NextIteration LoopCond TensorListReserve
  TensorListFromTensor TensorListGetItem TensorListSetItem TensorListStack TensorListLength
  TensorArrayV3 TensorArrayReadV3 TensorArrayWriteV3 TensorArrayScatterV3 TensorArrayGatherV3
  TensorArraySizeV3 _FusedConv2D _FusedMatMul FusedDepthwiseConv2dNative Prelu`.split(/\s+/);

for (const testCase of findCases(OWN_CASES)) {
  test(`${testCase.name} gives TensorFlow's answers, also once saved again`, async () => {
    let saved;
    let signature;
    await withGraph(tl, testCase.path, (graph) => {
      checkGraph(tl, graph, testCase);
      saved = graph.save();
      signature = [graph.inputs, graph.outputs].map((ports) => ports.map(({ name }) => name));
    });
    await withGraph(tl, saved, (graph) => {
      checkGraph(tl, graph, testCase);
      const names = [graph.inputs, graph.outputs].map((ports) => ports.map(({ name }) => name));
      assert.deepEqual(names, signature);
      if (testCase.graph.endsWith('.pb')) assert.ok(Buffer.from(saved).equals(graph.save()));
    });
  });
}

// These files are never written again: a later release must still read them.
for (const testCase of findCases(join(OWN_CASES, '../saved'))) {
  test(`${testCase.name} still opens`, () =>
    withGraph(tl, testCase.path, (graph) => {
      checkGraph(tl, graph, testCase);
      assert.deepEqual(graph.inputs[0].shape, ['T', graph.inputs[0].shape[1]]);
    }));
}

test('a saved Assert still runs', () =>
  withGraph(tl, join(OWN_CASES, '../saved/0.2/assert/graph.pb'), (graph) =>
    assertFails(() => graph.run({ x: [[1, -2]] }), 'INVALID_ARGUMENT', /assertion failed/),
  ));

test('the fixtures hold every op that only a graph can run', async () => {
  const seen = new Set();
  for (const { path } of findCases(OWN_CASES)) {
    await withGraph(tl, path, (graph) => {
      for (const { op } of graph.nodes) seen.add(op);
    });
  }
  assert.deepEqual(
    GRAPH_SET.filter((op) => !seen.has(op)),
    [],
  );
});

test("a graph's own checks fail a run", async () => {
  await withGraph(tl, fixture('stateful').path, (graph) =>
    assertFails(() => graph.run({ x0: [1, 2, 300] }), 'INVALID_ARGUMENT', /too large/),
  );
  await withGraph(tl, fixture('structure').path, (graph) => {
    assertFails(() => graph.run({ x: [[1, NaN]] }), 'INVALID_ARGUMENT', /NaN/);
    assertFails(() => graph.run({ x: [[1, 2, 3]] }), 'INVALID_ARGUMENT', /EnsureShape/);
  });
});

for (const [name, make] of Object.entries(TRACED)) {
  test(`the traced ${name} keeps its names, symbols and values through a file`, async () => {
    const { graph: traced, feeds } = make(tl);
    const expected = traced.run(feeds);
    const [saved, inputs, outputs] = [traced.save(), traced.inputs, traced.outputs];
    traced.dispose();
    await withGraph(tl, saved, (graph) => {
      assert.deepEqual([graph.inputs, graph.outputs], [inputs, outputs]);
      checkResults(graph.run(feeds), expected, { atol: 0, rtol: 0, graph: '' });
    });
  });
}
