import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertFails, assertTensor } from '../support/context.js';
import {
  constant,
  delimited,
  funcAttr,
  library,
  listAttr,
  message,
  node,
  number,
  placeholder,
  raw,
  tag,
  typeAttr,
  varint,
  versions,
} from '../support/graphdef.js';
import { assertRefused, fixture, withGraph } from '../support/loading.js';

const tl = await createContext();
const floats = (...values) => raw(Float32Array.from(values));
const doubles = (...values) => raw(Float64Array.from(values));
const packed = (field, ...values) => delimited(field, values.map(varint));

const ENCODINGS = [
  ['tensor_content', 'float32', [2], delimited(4, floats(1.5, -2)), [1.5, -2]],
  ['packed floats', 'float32', [2], delimited(5, floats(1.5, -2)), [1.5, -2]],
  ['unpacked floats', 'float32', [2], [tag(5, 5), floats(1.5), tag(5, 5), floats(-2)], [1.5, -2]],
  [
    'both forms at once',
    'int32',
    [4],
    [packed(7, 1, -2), number(7, 3), packed(7, 4)],
    [1, -2, 3, 4],
  ],
  ['a last value that repeats', 'float64', [4], delimited(6, doubles(0.1, 7)), [0.1, 7, 7, 7]],
  ['no values', 'int64', [2], [], [0n, 0n]],
  ['too many values', 'int8', [2], packed(7, -128, 2, 3), [-128, 2]],
  ['no elements', 'float32', [0], delimited(5, floats(1)), []],
  ['int16', 'int16', [2], packed(7, -300), [-300, -300]],
  ['uint8', 'uint8', [], packed(7, 255), 255],
  ['uint16', 'uint16', [], packed(7, 65535), 65535],
  ['uint32', 'uint32', [], packed(16, 2 ** 32 - 1), 2 ** 32 - 1],
  ['int64', 'int64', [], packed(10, -(2n ** 63n)), -(2n ** 63n)],
  ['uint64', 'uint64', [], number(17, 2n ** 64n - 1n), 2n ** 64n - 1n],
  ['half_val', 'float16', [3], packed(13, 0x3c00, 0xc100), [1, -2.5, -2.5]],
  ['bool_val', 'bool', [3], packed(11, 0, 256), [false, true, true]],
  [
    'complex64',
    'complex64',
    [2],
    delimited(9, floats(1, 2)),
    [
      [1, 2],
      [1, 2],
    ],
  ],
  [
    'complex128',
    'complex128',
    [2],
    delimited(12, doubles(1, 2, 3, 4)),
    [
      [1, 2],
      [3, 4],
    ],
  ],
  [
    'string_val',
    'string',
    [4],
    ['a', '', 'né'].map((it) => delimited(8, it)),
    ['a', '', 'né', 'né'],
  ],
  ['no strings', 'string', [2], [], ['', '']],
  ['strings in tensor_content', 'string', [3], delimited(4, '\x02\x00\x01abc'), ['ab', '', 'c']],
];

for (const [name, dtype, dims, values, expected] of ENCODINGS) {
  test(`a constant is read from ${name}`, () =>
    withGraph(tl, constant('c', dtype, dims, values), (graph) =>
      assertTensor(graph.run({}, ['c']).c, expected, dtype),
    ));
}

test('any byte of tensor_content is a proper bool', () =>
  withGraph(tl, constant('c', 'bool', [2], delimited(4, '\x07\x00')), (graph) =>
    assert.deepEqual([...graph.run({}, ['c']).c.data()], [1, 0]),
  ));

test('unknown fields and groups are skipped, and nodes come in any order', () => {
  const unknown = [
    number(99, 1),
    tag(98, 3),
    delimited(1, 'inside a group'),
    tag(98, 4),
    number(1, 5),
  ];
  const file = message(
    node('y', 'Squeeze', ['x:0', '^x'], { _note: listAttr(tag(4, 5), floats(1)) }),
    unknown,
    constant('x', 'int32', [1, 2], packed(7, 4, 5), tag(97, 1), doubles(0)),
  );
  return withGraph(tl, file, (graph) => assertTensor(graph.run({}).y, [4, 5], 'int32'));
});

test('lists of attributes may be packed or not', async () => {
  for (const axes of [[packed(3, 0, -1)], [number(3, 0), number(3, -1)]]) {
    const squeeze = node('y', 'Squeeze', ['x'], { squeeze_dims: listAttr(axes) });
    await withGraph(tl, message(constant('x', 'int32', [1, 1, 2, 1]), squeeze), (graph) =>
      assert.deepEqual(graph.run({}).y.shape, [1, 2]),
    );
  }
});

test('before version 22, the empty shape of a placeholder means any shape', async () => {
  const file = (version) => message(placeholder('x', 'float32', []), version);
  for (const [version, shape] of [
    [[], null],
    [versions(21), null],
    [versions(22), []],
  ]) {
    await withGraph(tl, file(version), (graph) => assert.deepEqual(graph.inputs[0].shape, shape));
  }
});

test('a file that asks for a later reader is refused', async () => {
  const file = (least) => message(placeholder('x', 'float32'), delimited(4, number(2, least)));
  await withGraph(tl, file(2129), (graph) => assert.equal(graph.inputs.length, 1));
  await assertRefused(tl, file(2130), 'UNIMPLEMENTED', /too new/);
});

test('the versions of files that were joined are merged', async () => {
  const scalar = placeholder('x', 'float32', []);
  const least = (version) => delimited(4, number(2, version));
  await withGraph(tl, message(scalar, versions(22), least(12)), (graph) =>
    assert.deepEqual(graph.inputs[0].shape, []),
  );
  await assertRefused(tl, message(scalar, least(2130), versions(22)), 'UNIMPLEMENTED', /too new/);
});

test('any other message that comes in parts is refused, and not misread', async () => {
  const axes = (...values) => listAttr(packed(3, ...values));
  const squeeze = (value) => node('y', 'Squeeze', ['x'], { squeeze_dims: value });
  const entry = delimited(
    5,
    delimited(1, 'squeeze_dims'),
    delimited(2, axes(0)),
    delimited(2, axes(1)),
  );
  const x = constant('x', 'int32', [1, 1]);
  for (const file of [
    constant('c', 'int32', [2], delimited(2, delimited(2, number(1, 3)))),
    message(x, squeeze([axes(0), axes(1)])),
    message(x, delimited(1, delimited(1, 'y'), delimited(2, 'Squeeze'), delimited(3, 'x'), entry)),
  ]) {
    await assertRefused(tl, file, 'UNIMPLEMENTED', /at byte \d+ is repeated.*merged/);
  }
});

test('a traced Assert is part of every run after saving and loading, and again', async () => {
  const body = ({ x }) => {
    tl.op('Assert', [x.greater(0), x]);
    return { y: x.neg() };
  };
  const traced = tl.trace(body, { x: { dtype: 'float32', shape: [] } });
  let saved = traced.save();
  traced.dispose();
  for (let round = 0; round < 2; round++) {
    await withGraph(tl, saved, (graph) => {
      assertTensor(graph.run({ x: 2 }).y, -2);
      assertFails(() => graph.run({ x: -3 }), 'INVALID_ARGUMENT', /assertion failed: \[-3\]/);
      saved = graph.save();
    });
  }
});

test('a reference dtype is its plain dtype', () => {
  const file = message(
    placeholder('x', 'float32'),
    node('y', 'Identity', ['x'], { T: typeAttr(101) }),
  );
  return withGraph(tl, file, (graph) => assertTensor(graph.run({ x: 2 }).y, 2, 'float32'));
});

test('what is unsupported only matters to the fetches that need it, and is listed at once', () => {
  const file = message(
    constant('brain', 'bfloat16', [1], packed(13, 1)),
    constant('deep', 'int32', Array(9).fill(1)),
    node('strange', 'Strange', ['brain', 'deep']),
    node('stranger', 'Stranger', ['strange:1']),
    constant('fine', 'int32', [], packed(7, 3)),
  );
  return withGraph(tl, file, (graph) => {
    assertTensor(graph.run({}, ['fine']).fine, 3);
    for (const part of [/Strange\b/, /Stranger/, /dtype 14/]) {
      assertFails(() => graph.run({}, ['stranger']), 'UNIMPLEMENTED', part);
    }
    assertFails(() => graph.run({}, ['deep']), 'UNIMPLEMENTED', /rank is over 8/);
    assertFails(() => graph.save(), 'UNIMPLEMENTED', /cannot save Const 'brain'/);
  });
});

const swap = (results) =>
  message(
    library(
      'swap',
      [
        ['a', 'int32'],
        ['b', 'bool'],
      ],
      [
        ['first', 'bool'],
        ['second', 'int32'],
      ],
      [['copy', 'Identity', ['a']]],
      results,
    ),
    placeholder('n', 'int32'),
    placeholder('p', 'bool'),
    node('call', 'PartitionedCall', ['n', 'p'], {
      f: funcAttr('swap'),
      Tout: listAttr(packed(6, 10, 3)),
    }),
  );

test("a function's outputs are in the order of its signature", () =>
  withGraph(tl, swap({ second: 'copy:output:0', first: 'b' }), (graph) => {
    const results = graph.run({ n: 5, p: true }, ['call', 'call:1']);
    assertTensor(results.call, true);
    assertTensor(results['call:1'], 5);
  }));

test('a graph that makes no sense is refused with the reason', async () => {
  const refusals = [
    [swap({ first: 'b' }), 'INVALID_ARGUMENT', /function 'swap'.*'second' reads ''/],
    [swap({ first: '^b', second: 'a' }), 'INVALID_ARGUMENT', /'first' reads '\^b'/],
    [swap({ first: 'b', second: 'copy:output:1' }), 'INVALID_ARGUMENT', /reads 'copy:output:1'/],
    [node('y', 'NoOp', ['^x']), 'INVALID_ARGUMENT', /'y' reads '\^x'/],
    [node('y', 'Neg', ['x']), 'INVALID_ARGUMENT', /'y' reads 'x'/],
    [message(node('a', 'NoOp'), node('a', 'NoOp')), 'INVALID_ARGUMENT', /two nodes are named 'a'/],
    [node('a', 'Neg', ['a']), 'INVALID_ARGUMENT', /depends on itself/],
    [constant('c', 'float32', [-2]), 'INVALID_ARGUMENT', /Const 'c'.*negative/],
    [constant('c', 'float32', [3], delimited(4, floats(1))), 'DATA_LOSS', /'c'.*12 bytes, not 4/],
    [constant('c', 'string', [1], delimited(4, '\x09a')), 'DATA_LOSS', /damaged at byte/],
    [message(node('a', 'NoOp'), tag(5, 3)), 'DATA_LOSS', /damaged/],
    [readFileSync(fixture('attention').path).subarray(0, 999), 'DATA_LOSS', /cut off.* of 999/],
  ];
  for (const refusal of refusals) await assertRefused(tl, ...refusal);
});

test('a small file cannot declare huge constants', async () => {
  const own = await createContext();
  const huge = (name, size) => constant(name, 'float32', [size], delimited(5, floats(1)));
  await assertRefused(own, huge('c', 750e6), 'RESOURCE_EXHAUSTED', /\[750000000\] is too large/);
  await assertRefused(own, huge('c', 2 ** 40), 'RESOURCE_EXHAUSTED', /too large/);
  assert.ok(own.memory().heapBytes < 4e6);
  const many = message(huge('a', 1e6), huge('b', 2 ** 26));
  await assertRefused(own, many, 'RESOURCE_EXHAUSTED', /Const 'b'/);
  own.dispose();
});

test('a file does not lie in linear memory beside its weights', async () => {
  const own = await createContext();
  const bytes = 32e6;
  await own.loadGraph(constant('c', 'uint8', [bytes], delimited(4, Buffer.alloc(bytes, 1))));
  assert.ok(own.memory().heapBytes < 1.1 * bytes, `${own.memory().heapBytes} bytes`);
  own.dispose();
});

test('a chain of 100,000 nodes loads, runs and saves', async () => {
  const count = 100_000;
  const links = Array.from({ length: count }, (_, i) => node(`n${i + 1}`, 'Neg', [`n${i}`]));
  let saved;
  await withGraph(tl, message(links.reverse(), placeholder('n0', 'int32')), (graph) => {
    saved = graph.save();
  });
  await withGraph(tl, saved, (graph) => assertTensor(graph.run({ n0: 7 })[`n${count}`], 7));
});

test('one very long name does not slow the search for the others', async () => {
  const links = Array.from({ length: 20_000 }, (_, i) => node(`n${i + 1}`, 'Neg', [`n${i}`]));
  const file = message(placeholder('n'.repeat(2e6), 'int32'), placeholder('n0', 'int32'), links);
  await withGraph(tl, file, (graph) => assertTensor(graph.run({ n0: 7 }, ['n20000']).n20000, 7));
});
