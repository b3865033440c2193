import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { findCases, OWN_CASES, readTensors } from '../../graphs/cases.js';
import { assertFails } from '../support/context.js';
import { floats, graphTest, randomTensor } from '../support/graphs.js';
import { randomNetwork } from '../support/networks.js';
import { seeded } from '../support/random.js';

function shapeOf(tl, body, ...shape) {
  const graph = tl.trace(({ x }) => body(x), { x: floats(...shape) });
  const [output] = graph.outputs;
  graph.dispose();
  return output.shape;
}

/** The value of a dimension's text, in which division rounds down. */
function evaluate(text, T) {
  const tokens = text.match(/\d+|\w+|\S/g);
  const factor = () => {
    const token = tokens.shift();
    if (token === '-') return -factor();
    if (token === 'T' || /\d/.test(token)) return token === 'T' ? T : Number(token);
    if (token === 'max') tokens.shift();
    const values = [sum()];
    while (tokens.shift() === ',') values.push(sum());
    return Math.max(...values);
  };
  const product = () => {
    let value = factor();
    while ('*/'.includes(tokens[0])) {
      value = tokens.shift() === '*' ? value * factor() : Math.floor(value / factor());
    }
    return value;
  };
  const sum = () => {
    let value = product();
    while ('+-'.includes(tokens[0])) value += (tokens.shift() === '+' ? 1 : -1) * product();
    return value;
  };
  return sum();
}

graphTest('dimensions are canonical, and keep their meaning', (tl) => {
  const canonical = (text) => shapeOf(tl, (x) => x, text)[0];
  assert.equal(canonical('1 + T - 3'), 'T-2');
  assert.equal(canonical('(2*T+4)/2'), 'T+2');
  assert.equal(canonical('(T+1)*(T-1)+1'), 'T*T');
  assert.equal(canonical('T/2/3'), 'T/6');
  assert.equal(canonical('T-T+3'), 3);
  assert.equal(canonical('(T-3)/2+1'), canonical('(T-1)/2'));
  const random = seeded(4);
  const draw = (depth) => {
    if (!depth) return random.pick(['T', 'T', `${random.integer(1, 9)}`]);
    const [a, b, k] = [draw(depth - 1), draw(depth - 1), random.integer(2, 5)];
    return random.pick([
      `(${a}+${b})`,
      `(${a}-${b})`,
      `(${a}*${b})`,
      `(${a}/${k})`,
      `max(${a},${b})`,
    ]);
  };
  for (let i = 0; i < 300; i++) {
    const text = `${draw(3)}+100000`;
    const simple = `${canonical(text)}`;
    for (const T of [0, 1, 7, 30]) assert.equal(evaluate(simple, T), evaluate(text, T), text);
  }
});

graphTest('Squeeze keeps a symbol', (tl) => {
  const squeeze = (axes) => (x) => tl.op('Squeeze', [x], { squeeze_dims: axes })[0];
  assert.deepEqual(shapeOf(tl, squeeze([1]), 1, 1, 'S-2', 16), [1, 'S-2', 16]);
  assert.deepEqual(shapeOf(tl, squeeze([]), 1, 'T', 1), ['T']);
});

graphTest('a symbol survives Shape, StridedSlice, arithmetic, Pack and Reshape', (tl) => {
  const body = (x) => {
    const [shape] = tl.op('Shape', [x]);
    const item = (i) =>
      tl.op('StridedSlice', [shape, [i], [i + 1], [1]], { shrink_axis_mask: 1 })[0];
    const rows = tl.op('Mul', [item(0), item(1)])[0].cast('int64');
    return tl.op('Reshape', [x, tl.op('Pack', [rows, 2, 3])[0]])[0];
  };
  assert.deepEqual(shapeOf(tl, body, 'B', 'T', 6), ['B*T', 2, 3]);
});

graphTest('inference reasons backwards, from outputs and from weights', (tl, own) => {
  const body = ({ x }) => tl.op('MatMul', [tl.op('Relu', [x])[0], tl.ones([4, 3], 'float32')])[0];
  const graph = own(tl.trace(body, { x: { dtype: 'float32' } }));
  assert.deepEqual(graph.inputs[0].shape, [null, 4]);
  assert.deepEqual(graph.infer({ output: { shape: ['N', null] } })['x:0'], floats('N', 4));
  const shorter = own(tl.trace(({ x }) => x.diff(2), { x: floats('T') }));
  assert.deepEqual(shorter.infer({ output: { shape: [10] } })['x:0'], floats(12));
  assert.deepEqual(shorter.infer({ x: { shape: ['S+5'] } })['output:0'], floats('S+3'));
});

graphTest('two names for one dimension unify', (tl, own) => {
  const graph = own(
    tl.trace(({ a, b }) => a.matMul(b), { a: floats(2, null), b: floats(null, 3) }),
  );
  const facts = graph.infer({ a: { shape: [2, 'K'] }, b: { shape: ['L', 3] } });
  assert.deepEqual([facts['a:0'].shape[1], facts['b:0'].shape[0]], ['K', 'K']);
});

graphTest('a contradiction names the node and both facts', (tl, own) => {
  const body = ({ a, b }) => tl.op('AddV2', [a, b], {}, { name: 'sum' })[0];
  const graph = own(tl.trace(body, { a: floats(null), b: floats(null) }));
  const infer = (a, b) => () => graph.infer({ a, b });
  assertFails(infer(floats(2), floats(3)), 'INVALID_ARGUMENT', /'sum'.*\[2\].*\[3\]/);
  assertFails(infer(floats('T'), floats('T+2')), 'INVALID_ARGUMENT', /'sum'.*\[T\].*\[T\+2\]/);
  assertFails(infer({ dtype: 'int32' }, {}), 'INVALID_ARGUMENT', /'a'.*int32.*float32/);
  assertFails(() => graph.infer({ c: {} }), 'NOT_FOUND');
});

graphTest('inferred shapes are those of real runs', (tl, own) => {
  let symbolic = 0;
  for (let seed = 0; seed < 150; seed++) {
    const random = seeded(seed);
    const graph = own(tl.trace(randomNetwork(tl, random), { x: floats('T', 3) }));
    const facts = graph.infer();
    const T = random.integer(200, 300);
    const results = graph.run({ x: randomTensor(tl, random, [T, 3]) }, Object.keys(facts));
    for (const [name, { dtype, shape }] of Object.entries(facts)) {
      symbolic += shape.some((dim) => typeof dim === 'string');
      const dims = shape.map((dim) => evaluate(`${dim}`, T));
      assert.deepEqual(
        [dtype, dims],
        [results[name].dtype, results[name].shape],
        `${seed} ${name}`,
      );
    }
  }
  assert.ok(symbolic > 1000);
});

test("so are those of TensorFlow's graphs, with their branches and loops", async () => {
  const tl = await createContext();
  for (const testCase of findCases(process.env.CASES ?? OWN_CASES)) {
    const graph = await tl.loadGraph(testCase.path);
    tl.tidy(() => {
      const feeds = readTensors(tl, testCase, testCase.inputs);
      const facts = graph.infer(feeds);
      const results = graph.run(feeds, Object.keys(testCase.outputs));
      for (const [name, result] of Object.entries(results)) {
        const { dtype, shape } =
          facts[name] ?? facts[`${name}:0`] ?? graph.outputs.find((it) => it.name === name);
        const dims = shape?.map((dim, axis) => dim ?? result.shape[axis]) ?? result.shape;
        assert.deepEqual([dtype, dims], [result.dtype, result.shape], `${testCase.name} ${name}`);
      }
    });
    graph.dispose();
  }
  tl.dispose();
});
