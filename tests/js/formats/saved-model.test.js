import assert from 'node:assert/strict';
import { once } from 'node:events';
import {
  cpSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import * as core from 'tensorlet/core';
import * as modules from 'tensorlet/modules';
import { checkGraph, findCases, readTensors, runCase, SAVED_MODELS } from '../../graphs/cases.js';
import { runtimeOf, tolerate, usage } from '../support/context.js';
import { assertRefused, scratchFolder, withGraph } from '../support/loading.js';
import { seeded, seeds } from '../support/random.js';

const tl = await createContext({ memoryLimit: 2 ** 28 });
const cases = Object.fromEntries(findCases(SAVED_MODELS).map((it) => [it.name, it]));
const INDEX = 'variables/variables.index';
const SHARD = 'variables/variables.data-00000-of-00001';

const assertLoads = (source, testCase, options, context = tl) =>
  withGraph(context, source, (graph) => checkGraph(context, graph, testCase), {
    signature: testCase.signature,
    ...options,
  });

/** A model's files, by their paths. */
const contentsOf = ({ path }) =>
  new Map(
    readdirSync(path, { recursive: true })
      .filter((name) => statSync(join(path, name)).isFile())
      .map((name) => [name.replaceAll('\\', '/'), readFileSync(join(path, name))]),
  );
const looseFiles = (contents) =>
  Array.from(contents, ([path, bytes]) => new File([bytes], basename(path)));

function copyOf(t, name) {
  const folder = scratchFolder(t);
  cpSync(cases[name].path, folder, { recursive: true });
  return folder;
}

for (const testCase of Object.values(cases)) {
  test(`${testCase.name} gives TensorFlow's answers, also once saved`, async () => {
    let saved;
    let ports;
    const check = (graph) => {
      checkGraph(tl, graph, testCase);
      assert.ok(Object.values(graph.infer()).every(({ dtype }) => dtype));
      [saved, ports] = [graph.save(), [graph.inputs, graph.outputs]];
    };
    await withGraph(tl, testCase.path, check, { signature: testCase.signature });
    await withGraph(tl, saved, (graph) => {
      checkGraph(tl, graph, testCase);
      assert.deepEqual([graph.inputs, graph.outputs], ports);
    });
  });

  test(`${testCase.name} finds its ops from the core`, async () => {
    const small = await core.createContext({ use: [modules.tensorflow], threads: 1 });
    await assertLoads(testCase.path, testCase, {}, small);
    small.dispose();
  });
}

test("a format whose module is not in use is refused by the module's name", async () => {
  const bare = await core.createContext({ use: [modules.models], threads: 1 });
  await assertRefused(
    bare,
    cases.shards.path,
    'NOT_FOUND',
    /SavedModel is in the tensorflow module/,
  );
  await assertRefused(bare, Buffer.from('\x1c\0\0\0TFL3'), 'NOT_FOUND', /use: \[tflite\]/);
  await assertRefused(bare, Buffer.from('\x08\x08\x12\0'), 'NOT_FOUND', /use: \[onnx\]/);
  bare.dispose();
});

test('calls are inlined, and only variables that are assigned stay variables', async () => {
  const count = (graph, op) => graph.nodes.filter((node) => node.op === op).length;
  await withGraph(tl, cases.variables.path, (graph) => {
    assert.deepEqual(
      [count(graph, 'ModelVariable'), count(graph, 'StatefulPartitionedCall')],
      [0, 0],
    );
    assert.deepEqual(graph.infer({ x: { shape: ['N', 3] } }).y, {
      dtype: 'float32',
      shape: ['N', 3],
    });
  });
  await withGraph(tl, cases.stateful.path, (graph) =>
    assert.equal(count(graph, 'ModelVariable'), 4),
  );
});

test('a signature is chosen by name, and a wrong one lists the others', async () => {
  const { path } = cases.signatures;
  await assertRefused(
    tl,
    path,
    'NOT_FOUND',
    /no signature 'serving_default': choose among .*'times'/,
  );
  await assert.rejects(tl.loadGraph(path, { signature: 'nope' }), /no signature 'nope'.*'over'/);
  await assert.rejects(tl.loadGraph(path, { signature: 3 }), /signature must be a string/);
  const check = (graph) => assert.deepEqual(graph.run({ x: [2] }).y.array(), [6]);
  await withGraph(tl, path, check, { signature: 'times' });
  const names = Array.from({ length: 12 }, (_, i) => `output_${i}`);
  const checkOrder = ({ outputs }) =>
    assert.deepEqual(
      outputs.map(({ name }) => name),
      names,
    );
  await withGraph(tl, path, checkOrder, { signature: 'over' });
});

test("from a URL: the folder's, or that of saved_model.pb with a token", async (t) => {
  const contents = contentsOf(cases.tables);
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    const path = decodeURIComponent(url.replace(/^\/model\/|\?.*/g, ''));
    response.writeHead(contents.has(path) ? 200 : 404).end(contents.get(path));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const base = `http://127.0.0.1:${server.address().port}/model`;
  await assertLoads(base, cases.tables);
  requests.length = 0;
  const shares = [];
  await assertLoads(`${base}/saved_model.pb?token=1`, cases.tables, {
    onProgress: (it) => shares.push(it),
  });
  assert.equal(requests.length, contents.size);
  assert.ok(requests.every((url) => url.endsWith('?token=1')));
  assert.deepEqual([shares.toSorted(), shares.at(-1)], [shares, 1]);
  contents.set(SHARD, Buffer.from('<!DOCTYPE html>'));
  await assertRefused(tl, base, 'INVALID_ARGUMENT', /data-00000-of-00001 is an HTML page/);
  contents.delete(INDEX);
  await assertRefused(tl, base, 'NOT_FOUND', /variables\.index: the server answered 404/);
});

test('from a dropped folder, in each form that a browser gives', async () => {
  const contents = contentsOf(cases.tables);
  const tree = (folder, file, within = '') => {
    const paths = [...contents.keys()].filter((path) => path.startsWith(within));
    const names = new Set(paths.map((path) => path.slice(within.length).split('/')[0]));
    const children = Array.from(names, (name) =>
      contents.has(within + name)
        ? file(name, new File([contents.get(within + name)], name))
        : tree(folder, file, `${within}${name}/`),
    );
    return folder(basename(within) || 'model', children);
  };
  const handle = tree(
    (name, children) => ({ name, values: () => children }),
    (name, file) => ({ name, getFile: async () => file }),
  );
  const entry = tree(
    (name, children) => ({
      name,
      isDirectory: true,
      getFile() {},
      createReader: () => ({ readEntries: (take) => take(children.splice(0, 2)) }),
    }),
    (name, file) => ({ name, isFile: true, file: (take) => take(file) }),
  );
  const picked = Array.from(contents, ([path, bytes]) =>
    Object.assign(new File([bytes], basename(path)), { webkitRelativePath: `a/b/${path}` }),
  );
  const others = ['fingerprint.pb', 'keras_metadata.pb', '._saved_model.pb'].map(
    (name) => new File(['?'], name),
  );
  for (const source of [handle, [entry], picked, [...others, ...looseFiles(contents)]]) {
    await assertLoads(source, cases.tables);
  }
  await assertRefused(tl, contents.get('saved_model.pb'), 'NOT_FOUND', /is missing: pass it with/);
});

test('a file that is damaged, cut off, missing or of another model is named', async (t) => {
  const flip = (path) =>
    writeFileSync(
      path,
      readFileSync(path).map((byte) => byte ^ 1),
    );
  const faults = [
    [
      'variables',
      SHARD,
      flip,
      'DATA_LOSS',
      /checksum fails: variables\/variables.data-00000-of-00001/,
    ],
    ['variables', SHARD, (path) => truncateSync(path, 9), 'DATA_LOSS', /00001 is cut off/],
    ['variables', SHARD, rmSync, 'NOT_FOUND', /cannot read variables\/variables.data/],
    [
      'variables',
      INDEX,
      (path) => truncateSync(path, 99),
      'DATA_LOSS',
      /variables.index: it is cut off/,
    ],
    [
      'variables',
      INDEX,
      (path) => cpSync(join(cases.stateful.path, INDEX), path),
      'DATA_LOSS',
      /of another model/,
    ],
    [
      'variables',
      'saved_model.pb',
      (path) => truncateSync(path, 999),
      'DATA_LOSS',
      /SavedModel.*cut off/,
    ],
    ['tables', 'assets/words.txt', rmSync, 'NOT_FOUND', /cannot read assets\/words.txt/],
    [
      'tables',
      'assets/prices.csv',
      (path) => writeFileSync(path, '1,2\n'),
      'INVALID_ARGUMENT',
      /prices.csv: line 1: .*column 2/,
    ],
  ];
  for (const [name, file, damage, code, message] of faults) {
    const folder = copyOf(t, name);
    damage(join(folder, file));
    await assertRefused(tl, folder, code, message);
  }
});

test('an asset may not lie outside the folder', async (t) => {
  const path = join(copyOf(t, 'tables'), 'saved_model.pb');
  writeFileSync(path, readFileSync(path, 'latin1').replaceAll('words.txt', '../../w.t'), 'latin1');
  await assertRefused(tl, path, 'INVALID_ARGUMENT', /outside the model's folder/);
});

async function exercise(source, testCase, label) {
  const before = usage(tl);
  const graph = await tl.loadGraph(source).catch((error) => tolerate(error, label));
  const run = () =>
    runCase(
      tl,
      graph,
      testCase,
      readTensors(tl, testCase, testCase.inputs),
      Object.keys(testCase.outputs),
    );
  try {
    if (graph) tl.tidy(() => void run());
  } catch (error) {
    tolerate(error, label);
  }
  graph?.dispose();
  assert.deepEqual(usage(tl), before, `${label} leaked`);
}

for (const name of ['tables', 'shards', 'stateful', 'tensorflow-1']) {
  const testCase = cases[name];

  test(`any allocation may fail while ${name} is loaded and run`, async () => {
    const { failAllocation } = runtimeOf(tl).exports;
    const source = looseFiles(contentsOf(testCase));
    await exercise(source, testCase, 'warming up');
    const first = failAllocation(0);
    await exercise(source, testCase, 'counting');
    for (let nth = failAllocation(0) - first; nth; nth--) {
      failAllocation(nth);
      await exercise(source, testCase, `allocation ${nth}`);
    }
    failAllocation(0);
    await assertLoads(source, testCase);
  });
}

test('any byte of a model may be wrong', async () => {
  for (const seed of seeds(200)) {
    const random = seeded(seed);
    const testCase = cases[random.pick(['tables', 'shards'])];
    const contents = contentsOf(testCase);
    const bytes = random.pick([...contents.values(), contents.get('saved_model.pb')]);
    bytes[random.integer(0, bytes.length - 1)] ^= 1 << random.integer(0, 7);
    await exercise(looseFiles(contents), testCase, `seed ${seed}`);
  }
});
