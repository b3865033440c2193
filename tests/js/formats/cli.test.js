import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { createContext } from 'tensorlet';
import { checkResults, readTensors, SAVED_MODELS } from '../../graphs/cases.js';
import { constant, library, message, node, placeholder } from '../support/graphdef.js';
import { fixture, scratchFolder } from '../support/loading.js';

const manifest = new URL('../../../package.json', import.meta.url);
const { bin, version } = JSON.parse(readFileSync(manifest, 'utf8'));
const tl = await createContext();
const tfjs = fixture('tfjs');
const causal = fixture('causal');

const tensorlet = (...args) =>
  spawnSync(process.execPath, [fileURLToPath(new URL(bin.tensorlet, manifest)), ...args], {
    encoding: 'utf8',
  });

function output(...args) {
  const { status, stdout, stderr } = tensorlet(...args);
  assert.equal(status, 0, stderr);
  return args.includes('--json') ? JSON.parse(stdout) : stdout;
}

function writeGraph(t, ...nodes) {
  const path = join(scratchFolder(t), 'graph.pb');
  writeFileSync(path, message(...nodes));
  return path;
}

test('--help and --version', () => {
  assert.match(output('--help'), /inspect.*run.*profile/s);
  assert.equal(output('--version'), `${version}\n`);
});

test('a mistake in the arguments exits with 2, and any other failure with 1', () => {
  const failures = [
    [[], 2, /give a command/],
    [['toString', tfjs.path], 2, /no command 'toString'/],
    [['inspect'], 2, /takes one model/],
    [['inspect', tfjs.path, '--colour'], 2, /--colour/],
    [['profile', tfjs.path, '--runs', '0'], 2, /--runs takes a count/],
    [['inspect', 'none.pb'], 1, /cannot read none\.pb/],
    [['run', tfjs.path], 1, /image|pixels/],
    [['run', tfjs.path, '-i', 'none.npy'], 1, /none\.npy/],
    [['run', tfjs.path, '-i', tfjs.path], 1, /model\.json: /],
  ];
  for (const [args, status, pattern] of failures) {
    const result = tensorlet(...args);
    assert.deepEqual([result.status, result.stdout], [status, '']);
    assert.match(result.stderr, pattern);
    assert.doesNotMatch(result.stderr, /\n\s+at /);
  }
  assert.equal(
    JSON.parse(tensorlet('inspect', 'none.pb', '--json').stdout).error.code,
    'NOT_FOUND',
  );
});

test('inspect lists inputs, outputs, ops and inferred shapes', () => {
  const text = output('inspect', tfjs.path, '--tensors');
  assert.match(text, /Inputs\n {2}pixels +float32 \[\?,6,6,2\]/);
  assert.match(text, /_FusedConv2D +1/);
  assert.match(text, /fused_spatial:0 +float32 \[\?,3,3,4\]/);
  const { outputs, ops } = output('inspect', causal.path, '--shape', '1,T,2', '--json');
  assert.deepEqual(outputs, [{ name: 'Identity', dtype: 'float32', shape: [1, 'T', 4] }]);
  assert.equal(ops.Tanh, 2);
});

test('inspect --stream gives delays and the size of the state', (t) => {
  const { stream } = output('inspect', causal.path, '--stream', 'x0=1', '--json');
  assert.deepEqual([stream.outputs[0].axis, stream.outputs[0].delay], [1, 0]);
  // Two frames of two channels wait for the first layer, and four of four for the second.
  assert.equal(stream.stateBytes, 4 * (2 * 2 + 4 * 4));
  const axis = constant('axis', 'int32', []);
  const path = writeGraph(
    t,
    placeholder('x', 'float32', [-1]),
    axis,
    node('y', 'Sum', ['x', 'axis']),
  );
  assert.match(output('inspect', path, '--stream', '0'), /y +float32 \[.*at the flush/);
  const blocks = output('inspect', path, '--stream', '0', '--blocks', '4,2');
  assert.match(blocks, /y +float32 \[.*along axis 0, after 3 frames/);
  assert.match(tensorlet('inspect', tfjs.path, '--stream', 'time').stderr, /takes an axis/);
});

test('inspect lists unsupported ops, and names stay inert', (t) => {
  const name = 'a\x1b[2J\n\u202eb\u009b';
  const path = writeGraph(t, placeholder('x', 'int32', [2]), node(name, 'Odd\x07', ['x']));
  for (const text of [
    output('inspect', path, '--tensors'),
    tensorlet('run', path, '-o', 'a').stderr,
  ]) {
    assert.ok(text.includes('a\\u001b[2J\\u000a\\u202eb\\u009b'), text);
    assert.doesNotMatch(text, /[^\n -~]/);
  }
  const [{ op, nodes }] = output('inspect', path, '--json').unsupported;
  assert.deepEqual([op, nodes], ['Odd\x07', [name]]);
});

test('inspect looks into functions', (t) => {
  const body = library('f', [['a', 'int32']], [['b', 'int32']], [['odd', 'Odd', ['a']]], {
    b: 'odd:y:0',
  });
  const { ops, unsupported } = output('inspect', writeGraph(t, body, node('a', 'NoOp')), '--json');
  assert.deepEqual([ops.Odd, unsupported[0].nodes], [1, ['f: odd']]);
});

test('run reads and writes .npy files', (t) => {
  const folder = scratchFolder(t);
  const input = join(tfjs.folder, 'in0.npy');
  output('run', tfjs.path, '-i', input, '--out-dir', folder);
  output('run', tfjs.path, '-i', `image:0=${input}`, '-o', `Identity=${join(folder, 'own.npy')}`);
  const expected = readTensors(tl, tfjs, tfjs.outputs);
  for (const scores of ['scores.npy', 'own.npy']) {
    const files = { 'Identity:0': scores, 'Identity_1:0': 'labels.npy' };
    checkResults(readTensors(tl, { folder }, files), expected, tfjs);
  }
  const { outputs } = output('run', tfjs.path, '-i', input, '--json');
  assert.deepEqual(outputs[1].values, expected['Identity_1:0'].array());
});

test('a name cannot steer a result out of its folder, or onto another', (t) => {
  const path = writeGraph(
    t,
    ['../a', '..:a'].map((name) => constant(name, 'int32', [])),
  );
  const folder = scratchFolder(t);
  output('run', path, '--out-dir', join(folder, 'out'));
  assert.deepEqual(readdirSync(folder), ['out']);
  assert.equal(readdirSync(join(folder, 'out')).length, 2);
});

test('profile gives the time by node, on zeros if it has no input', () => {
  const { ms, nodes } = output(
    'profile',
    causal.path,
    '--shape',
    '1,4000,2',
    '--runs',
    '2',
    '--json',
  );
  assert.ok(ms > 0 && nodes[0].ms >= nodes.at(-1).ms);
  assert.match(
    output('profile', fixture('convolutional').path, '--top', '2'),
    /Slowest nodes\n.*\n.*\n$/,
  );
});

test('a SavedModel is inspected under a signature, whose names take shapes', () => {
  const model = join(SAVED_MODELS, 'signatures/model');
  const { outputs } = output('inspect', model, '--signature', 'times', '--shape', 'x=T', '--json');
  assert.deepEqual(outputs, [{ name: 'y', dtype: 'float32', shape: ['T'] }]);
  assert.match(output('profile', model, '--signature', 'over', '--runs', '1'), /ms a run/);
  assert.match(tensorlet('run', model).stderr, /choose among/);
});

test('profile names the nodes that ran as one together', () => {
  const { nodes } = output('profile', fixture('convolutional').path, '--runs', '3', '--json');
  const fused = nodes.find(({ op }) => /^Conv2D \+ .*Relu/.test(op));
  assert.equal(fused.names.length, fused.op.split(' + ').length);
  const names = nodes.flatMap((node) => node.names);
  assert.equal(new Set(names).size, names.length);
  assert.ok(!nodes.some(({ op }) => /Const|Placeholder/.test(op)));
});

test("profile gives a product's time to the product, in a loop too", () => {
  const { nodes } = output('profile', fixture('recurrent-lowered').path, '--runs', '1', '--json');
  assert.ok(nodes.filter(({ op }) => op.includes('MatMul')).length >= 2);
});

test('profile finds sizes that a model accepts, and says which', (t) => {
  const graph = tl.trace(({ x }) => ({ y: x.reshape([-1, 224, 224]).exp() }), {
    x: { shape: [null, null, null] },
  });
  const path = join(scratchFolder(t), 'square.pb');
  writeFileSync(path, graph.save());
  assert.deepEqual(output('profile', path, '--json').inputs, [{ name: 'x', shape: [1, 224, 224] }]);
  assert.match(
    tensorlet('profile', path, '--shape', '1,1,?').stderr,
    /no size that was tried fits/,
  );
});
