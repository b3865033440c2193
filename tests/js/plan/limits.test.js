// What a plan needs, what it refuses, and how it scales.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertFails, assertTensor, leakTest, usage } from '../support/context.js';
import {
  constant,
  DATA_TYPE,
  delimited,
  funcAttr,
  library,
  listAttr,
  message,
  node,
  number,
  placeholder,
  raw,
} from '../support/graphdef.js';
import { withGraph } from '../support/loading.js';
import { countAllocations } from './support.js';

const tl = await createContext();
after(() => tl.dispose());

const X = placeholder('x', 'float32');
const ONE = constant('one', 'float32', [], delimited(4, raw(Float32Array.of(1))));
const integers = (name, dims, ...values) =>
  constant(name, 'int32', dims, delimited(4, raw(Int32Array.from(values))));
const floatTypes = (count) => listAttr(Array(count).fill(number(6, DATA_TYPE.float32)));
const call = (name, callee, input, count = 1) => [
  name,
  'PartitionedCall',
  [input],
  { f: funcAttr(callee), Tout: floatTypes(count) },
];
const unary = (name, nodes, result, dtype = 'float32') =>
  library(name, [['a', 'float32']], [['b', dtype]], nodes, { b: result });
const loop = (name, input, cond, body) => [
  name,
  'While',
  [input],
  { cond: funcAttr(cond), body: funcAttr(body) },
];
const check = (parts, use) => withGraph(tl, message(parts), use);

test('only what the fetches need is run, fed or supported', () =>
  check(
    [
      X,
      placeholder('unfed', 'float32'),
      node('odd', 'Frobnicate', ['unfed']),
      node('inner', 'Neg', ['odd']),
      node('y', 'AddV2', ['inner', 'x']),
      node('z', 'Neg', ['x']),
      node('w', 'Neg', ['unfed']),
    ],
    (graph) => {
      assertTensor(graph.run({ x: 2 }, 'z').z, -2);
      const { y, inner, x } = graph.run({ x: 2, inner: 5 }, ['y', 'inner', 'x']);
      assert.deepEqual([y.item(), inner.item(), x.item()], [7, 5, 2]);
      assertFails(() => graph.run({ x: 2 }, 'w'), 'INVALID_ARGUMENT', /'unfed'.*must be fed/);
    },
  ));

test('unsupported ops are listed together, those in needed functions too', () =>
  check(
    [
      X,
      node('first', 'Frobnicate', ['x']),
      node(...call('both', 'pair', 'first', 2)),
      node('y', 'Neg', ['both:0']),
      library(
        'pair',
        [['a', 'float32']],
        [
          ['b', 'float32'],
          ['c', 'float32'],
        ],
        [
          ['used', 'Twiddle', ['a']],
          ['spare', 'Idle', ['a']],
        ],
        { b: 'used:y:0', c: 'spare:y:0' },
      ),
    ],
    (graph) =>
      assertFails(
        () => graph.run({ x: 1 }, 'y'),
        'UNIMPLEMENTED',
        /: Frobnicate .*, Twiddle [^,]*$/,
      ),
  ));

test('an Identity or a Merge with no input is an error', async () => {
  for (const [type, code] of [
    ['Identity', 'UNIMPLEMENTED'],
    ['Merge', 'INVALID_ARGUMENT'],
  ]) {
    await check([node('empty', type), node('y', 'Neg', ['empty'])], (graph) =>
      assertFails(() => graph.run({}, 'y'), code, /'(empty|y)'/),
    );
  }
});

test('a control dependency runs, and its error names the node', () =>
  check(
    [
      X,
      ONE,
      node('small', 'Less', ['x', 'one']),
      node('guard', 'Assert', ['small', 'x']),
      node('y', 'Identity', ['one', '^guard']),
    ],
    (graph) => {
      assertTensor(graph.run({ x: 0 }, 'y').y, 1);
      assertFails(() => graph.run({ x: 5 }, 'y'), 'INVALID_ARGUMENT', /^Assert 'guard'.*\[5\]/);
    },
  ));

test('an error inside a function names the call too', () =>
  check(
    [
      X,
      node(...call('outer', 'square', 'x')),
      unary('square', [['product', 'MatMul', ['a', 'a']]], 'product:product:0'),
    ],
    (graph) =>
      assertFails(
        () => graph.run({ x: [[1, 2]] }),
        'INVALID_ARGUMENT',
        /'outer'.*MatMul 'product'/,
      ),
  ));

test('bounds that arrive at run time are checked on every run', () =>
  check(
    [
      X,
      placeholder('at', 'int32'),
      integers('size', [1], 2),
      node('y', 'Slice', ['x', 'at', 'size']),
    ],
    (graph) => {
      const x = [1, 2, 3];
      assertTensor(graph.run({ x, at: [1] }).y, [2, 3]);
      assertFails(() => graph.run({ x, at: [2] }), 'INVALID_ARGUMENT', /^Slice 'y'/);
    },
  ));

test('an endless loop ends in an error, at a limit that can be set', () =>
  check(
    [
      X,
      node(...loop('spin', 'x', 'truthy', 'halve')),
      unary('truthy', [], 'a'),
      unary('halve', [['half', 'Softsign', ['a']]], 'half:activations:0'),
    ],
    (graph) => {
      const limit = { loopLimit: 1000 };
      assertFails(
        () => graph.run({ x: 1 }, 'spin', limit),
        'RESOURCE_EXHAUSTED',
        /'spin'.*1000 it/,
      );
      assertTensor(graph.run({ x: 0 }, 'spin', limit).spin, 0);
    },
  ));

test('recursion is refused', () =>
  check(
    [
      X,
      node(...call('y', 'self', 'x')),
      unary('self', [call('again', 'self', 'a')], 'again:output:0'),
    ],
    (graph) => assertFails(() => graph.run({ x: 1 }), 'RESOURCE_EXHAUSTED', /'y'.*calls itself/),
  ));

test('calls that double at each level are refused', () => {
  const level = (i) => [call('p', `f${i + 1}`, 'a'), call('q', `f${i + 1}`, 'p:output:0')];
  const levels = Array.from({ length: 40 }, (_, i) => unary(`f${i}`, level(i), 'q:output:0'));
  return check(
    [X, node(...call('y', 'f0', 'x')), ...levels, unary('f40', [['n', 'Neg', ['a']]], 'n:y:0')],
    (graph) => assertFails(() => graph.run({ x: 1 }), 'RESOURCE_EXHAUSTED', /grows too large/),
  );
});

test("a frame's inner values cannot be fetched, and a broken frame is an error", () => {
  const frame = { frame_name: delimited(2, 'frame') };
  return check(
    [
      X,
      ONE,
      node('enter', 'Enter', ['x'], frame),
      node('bound', 'Enter', ['one'], frame),
      node('merge', 'Merge', ['enter', 'next']),
      node('less', 'Less', ['merge', 'bound']),
      node('cond', 'LoopCond', ['less']),
      node('switch', 'Switch', ['merge', 'cond']),
      node('sum', 'AddV2', ['switch:1', 'bound']),
      node('next', 'NextIteration', ['sum']),
      node('exit', 'Exit', ['switch']),
      node('stray', 'Exit', ['x']),
    ],
    (graph) => {
      const run = (fetches) => graph.run({ x: -2.5 }, fetches);
      assertTensor(run('exit').exit, 1.5);
      assertFails(() => run(['exit', 'sum']), 'INVALID_ARGUMENT', /'sum' is inside a loop/);
      assertFails(() => run('stray'), 'INVALID_ARGUMENT', /'stray'.*well-formed/);
    },
  );
});

test('a constant that would grow large is not folded', () =>
  check(
    [
      X,
      ONE,
      integers('dims', [1], 1 << 20),
      integers('axis', [], 0),
      node('ones', 'Fill', ['dims', 'one']),
      node('scaled', 'Mul', ['ones', 'x']),
      node('y', 'Sum', ['scaled', 'axis']),
    ],
    (graph) => {
      const before = usage(tl).allocated;
      for (const x of [2, [2]]) assertTensor(graph.run({ x }).y, 2 << 20);
      assert.ok(
        usage(tl).allocated - before < 4.1 * 2 ** 20,
        'two plans keep one arena of one value',
      );
    },
  ));

leakTest('a steady run allocates only its results, which later runs leave alone', (tl) => {
  const spec = { x: { dtype: 'float32', shape: [4, 4] } };
  const graph = tl.trace(({ x }) => x.matMul(x).exp().transpose().add(x).cumsum(1).sum(0), spec);
  const x = tl.ones([4, 4], 'float32');
  const first = graph.run({ x }).output;
  const values = first.array();
  assert.equal(
    countAllocations(tl, () => graph.run({ x })),
    1,
  );
  graph.run({ x: x.mul(0) });
  assertTensor(first, values);
  graph.dispose();
});

leakTest('a value that lasts does not split the room that growing values need', (tl) => {
  const unit = 2 ** 14;
  const body = ({ x }) => {
    const lasting = x.pad([[0, 2 * unit - 1]]);
    let grown = lasting;
    for (const more of [0, 0, unit]) grown = tl.concat([grown, lasting]).pad([[0, more]]);
    return grown.sum();
  };
  const graph = tl.trace(body, { x: { dtype: 'float32', shape: [1] } });
  const before = usage(tl).allocated;
  assertTensor(graph.run({ x: [1] }).output, 4);
  const units = (usage(tl).allocated - before) / (4 * unit);
  assert.ok(units < 8 + 9 + 0.5, `${units}`);
  graph.dispose();
});

leakTest('a long scan allocates a few blocks, and none for each step', (tl) => {
  const spec = { x: { dtype: 'float64', shape: ['T'] } };
  const graph = tl.trace(({ x }) => tl.scan((sum, item) => sum.add(item), x, 0), spec);
  const x = tl.ones([100_000]);
  assert.equal(graph.run({ x }).output.data().at(-1), 100_000);
  assert.ok(countAllocations(tl, () => graph.run({ x })) < 60);
  graph.dispose();
});

const COUNT = 100_000;
const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));

test('a chain of 100,000 nodes', () => {
  const links = range(COUNT, (i) => node(`n${i}`, 'AddV2', [i ? `n${i - 1}` : 'x', 'one']));
  return check([X, ONE, ...links], (graph) =>
    assertTensor(graph.run({ x: [0, 1] })[`n${COUNT - 1}`], [COUNT, COUNT + 1]),
  );
});

test('100,000 values that are all alive at once', () => {
  const terms = range(COUNT, (i) => node(`n${i}`, 'Sub', ['x', i ? `n${i - 1}` : 'one']));
  const pack = node(
    'y',
    'Pack',
    range(COUNT, (i) => `n${i}`),
  );
  return check([X, ONE, ...terms, pack], (graph) =>
    assertTensor(
      graph.run({ x: 3 }).y,
      range(COUNT, (i) => 2 - (i % 2)),
    ),
  );
});

test('10,000 loops, one after another', () => {
  const loops = range(10_000, (i) =>
    node(...loop(`n${i}`, i ? `n${i - 1}` : 'x', 'truthy', 'clear')),
  );
  const clear = unary('clear', [['none', 'Sub', ['a', 'a']]], 'none:z:0');
  return check([X, ...loops, unary('truthy', [], 'a'), clear], (graph) =>
    assertTensor(graph.run({ x: 3 }).n9999, 0),
  );
});
