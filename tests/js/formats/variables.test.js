// Variables and quantised ports, as a saved graph spells them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import {
  DATA_TYPE,
  delimited,
  message,
  node,
  number,
  placeholder,
  raw,
  tag,
  typeAttr,
  versions,
} from '../support/graphdef.js';
import { withGraph } from '../support/loading.js';

const tl = await createContext();

const port = (field, name, tensor, ...more) =>
  delimited(field, delimited(1, name), delimited(2, tensor), ...more);
const access = { variable: number(3, 0), dtype: typeAttr('int32') };

/** total += x / divisor */
const counter = message(
  node('total', 'ModelVariable', [], {
    value: delimited(8, number(1, DATA_TYPE.int32), number(7, 100)),
  }),
  versions(27),
  placeholder('x', 'int32', []),
  placeholder('divisor', 'int32', []),
  node('before', 'ReadVariable', [], access),
  node('sum', 'AddV2', ['before', 'x']),
  node('store', 'AssignVariable', ['sum'], access),
  node('y', 'FloorDiv', ['before', 'divisor', '^store']),
  port(1001, 'x', 'x', tag(3, 5), raw(Float32Array.of(0.5)), number(4, -3)),
  port(1001, 'divisor', 'divisor'),
  port(1002, 'y', 'y'),
  port(1003, 'store', 'store'),
);
const step = (graph, x, divisor = 1) => graph.run({ x, divisor }).y.data()[0];

test('a variable lasts from run to run, until a reset', () =>
  withGraph(tl, counter, (graph) => {
    assert.deepEqual([step(graph, 1), step(graph, 2), step(graph, 0)], [100, 101, 103]);
    assert.throws(() => step(graph, 50, 0), /zero/);
    assert.equal(step(graph, 0), 103, 'a run that fails assigns nothing');
    graph.reset();
    assert.equal(step(graph, 0), 100);
  }));

test('a variable is fed before a run, and fetched after it', () =>
  withGraph(tl, counter, (graph) => {
    assert.equal(graph.run({ x: 2, total: 5 }, 'total').total.data()[0], 7);
    assert.equal(step(graph, 0), 7);
  }));

test('variables last under a gradient too, but not under a trace', () =>
  withGraph(tl, counter, (graph) => {
    const scaled = tl.grad((w) => w.mul(graph.run({ x: 1, divisor: 1 }).y));
    assert.deepEqual([scaled(1).item(), scaled(1).item(), step(graph, 0)], [100, 101, 102]);
    const compiled = tl.compile(scaled);
    assert.throws(() => compiled(tl.scalar(1)), /assigns variables/);
    compiled.dispose();
    assert.equal(step(graph, 0), 102);
  }));

test('parking keeps variables and quantization', async () => {
  const graph = await tl.loadGraph(counter);
  step(graph, 11);
  graph.session.cell.park({ copies: new Map(), accounts: new Map() });
  assert.ok(graph.session.cell.parked);
  assert.equal(step(graph, 0), 111);
  assert.deepEqual(graph.inputs[0].quantization, { scale: 0.5, zeroPoint: -3 });
  graph.reset();
  assert.equal(step(graph, 0), 100);
  graph.dispose();
});

test('a saved graph keeps quantization, and starts from the initial values', async () => {
  const graph = await tl.loadGraph(counter);
  step(graph, 11);
  await withGraph(tl, graph.save(), (again) => {
    assert.deepEqual(again.inputs, [
      { name: 'x', dtype: 'int32', shape: [], quantization: { scale: 0.5, zeroPoint: -3 } },
      { name: 'divisor', dtype: 'int32', shape: [] },
    ]);
    assert.deepEqual([step(again, 1), step(again, 1)], [100, 101]);
  });
  graph.dispose();
});

test('a saved graph keeps the names that TensorFlow forbids', async () => {
  const nodes = [
    placeholder('x:in', 'int32'),
    node('/a::b', 'Neg', ['x:in']),
    node('y', 'Square', ['/a::b']),
  ];
  const graph = await tl.loadGraph(message(nodes));
  await withGraph(tl, graph.save(), (again) => assert.deepEqual(again.nodes, graph.nodes));
  graph.dispose();
});
