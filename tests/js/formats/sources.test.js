import assert from 'node:assert/strict';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { createContext } from 'tensorlet';
import { checkGraph, OWN_CASES } from '../../graphs/cases.js';
import { assertTensor } from '../support/context.js';
import { delimited, message, placeholder } from '../support/graphdef.js';
import {
  assertRefused,
  droppedFiles,
  fixture,
  scratchFolder,
  withGraph,
} from '../support/loading.js';

const tl = await createContext();
const frozen = fixture('convolutional');
const tfjs = fixture('tfjs');
const HTML = '<!DOCTYPE html>\n<title>Not found</title>';
const LFS = 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 120\n';

const assertLoads = (source, testCase, options) =>
  withGraph(tl, source, (graph) => checkGraph(tl, graph, testCase), options);

/** Serves a folder until the test ends, and lists what was asked for. */
async function serve(t, folder) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const path = join(folder, new URL(request.url, 'http://localhost').pathname);
    if (path.endsWith('endless.pb')) response.write('\n');
    else if (existsSync(path)) response.end(readFileSync(path));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { base: `http://127.0.0.1:${server.address().port}`, requests };
}

function editModel(folder, edit) {
  const path = join(folder, 'model.json');
  const model = JSON.parse(readFileSync(tfjs.path, 'utf8'));
  edit(model);
  writeFileSync(path, JSON.stringify(model));
  return path;
}

test('a GraphDef loads from a path, a URL, bytes or a file', async () => {
  const bytes = readFileSync(frozen.path);
  const shifted = message('pad', bytes).subarray(3);
  const url = pathToFileURL(frozen.path);
  const inline = `data:application/octet-stream;base64,${bytes.toString('base64')}`;
  const named = [relative('.', frozen.path), url, url.href, inline];
  const files = [new Blob([bytes]), droppedFiles('convolutional')];
  for (const source of [...named, shifted, new Uint8Array(bytes).buffer, ...files]) {
    await assertLoads(source, frozen);
  }
});

test('a TF.js model loads from a path, its folder or dropped files', async (t) => {
  const odd = join(scratchFolder(t), '100% #1 é');
  renameSync(scratchFolder({ after() {} }, 'tfjs'), odd);
  const fileList = { ...droppedFiles('tfjs'), length: droppedFiles('tfjs').length };
  for (const source of [tfjs.path, odd, fileList]) await assertLoads(source, tfjs);
});

test("a TF.js model's signature names its tensors", () =>
  withGraph(tl, tfjs.path, (graph) => {
    assert.deepEqual(graph.inputs, [{ name: 'pixels', dtype: 'float32', shape: [null, 6, 6, 2] }]);
    const results = graph.run({ pixels: tl.zeros([2, 6, 6, 2]) });
    assert.deepEqual(Object.keys(results), ['scores', 'labels']);
  }));

test('a byte order mark, a pruned input and an initializer do no harm', async (t) => {
  const path = editModel(scratchFolder(t, 'tfjs'), (model) => {
    model.signature.inputs.unused = { name: 'unused:0' };
    model.modelInitializer = { node: [{ name: 'table', op: 'HashTableV2' }] };
  });
  writeFileSync(path, `\ufeff\r\n${readFileSync(path, 'utf8')}`);
  await assertLoads(path, tfjs);
});

test('quantised integers are rounded, and any byte is a proper bool', async () => {
  const weights = [
    {
      name: 'n',
      shape: [2],
      dtype: 'int32',
      quantization: { dtype: 'uint8', scale: 0.7, min: -3 },
    },
    { name: 'p', shape: [2], dtype: 'bool' },
  ];
  const constant = (name, type) => ({ name, op: 'Const', attr: { dtype: { type } } });
  const model = {
    modelTopology: { node: [constant('n', 'DT_INT64'), constant('p', 'DT_BOOL')] },
    weightsManifest: [{ paths: ['data/w.bin'], weights }],
  };
  const shard = new File([Uint8Array.of(1, 8, 9, 0)], 'w.bin');
  await withGraph(tl, [shard, new File([JSON.stringify(model)], 'm.json')], (graph) => {
    const { n, p } = graph.run({}, ['n', 'p']);
    assertTensor(n, [-2n, 3n], 'int64');
    assert.deepEqual([...p.data()], [1, 0]);
  });
});

test('the oldest models give dtypes as numbers and strings as byte values', () => {
  const attr = { T: { type: 1 }, mode: { s: [...Buffer.from('REFLECT')] } };
  const nodes = [
    { name: 'x', op: 'Placeholder', attr: { dtype: { type: 1 } } },
    { name: 'pads', op: 'Placeholder', attr: { dtype: { type: 3 } } },
    { name: 'y', op: 'MirrorPad', input: ['x', 'pads'], attr },
  ];
  return withGraph(tl, Buffer.from(JSON.stringify({ modelTopology: { node: nodes } })), (graph) =>
    assertTensor(graph.run({ x: [1, 2], pads: [[1, 0]] }).y, [2, 1, 2], 'float32'),
  );
});

test('integer attributes keep all 64 bits', async () => {
  const hashing = (i) => {
    const nodes = [
      { name: 'x', op: 'Placeholder', attr: { dtype: { type: 'DT_STRING' } } },
      { name: 'y', op: 'StringToHashBucketFast', input: ['x'], attr: { num_buckets: { i } } },
    ];
    return Buffer.from(JSON.stringify({ modelTopology: { node: nodes } }));
  };
  const num_buckets = 2n ** 53n + 1n;
  await withGraph(tl, hashing(String(num_buckets)), (graph) => {
    const [bucket] = tl.op('StringToHashBucketFast', ['Hello'], { num_buckets });
    assertTensor(graph.run({ x: 'Hello' }).y, bucket.item());
  });
  await assertRefused(tl, hashing(String(2n ** 63n)), 'INVALID_ARGUMENT', /no int64/);
  await assertRefused(tl, hashing('1.5'), 'DATA_LOSS', /damaged/);
});

test('a download reports rising progress, and shards get the query of the model', async (t) => {
  const { base, requests } = await serve(t, OWN_CASES);
  for (const testCase of [tfjs, frozen]) {
    const seen = [];
    const onProgress = (fraction) => seen.push(fraction);
    await assertLoads(`${base}/${testCase.name}/${testCase.graph}?key=1`, testCase, { onProgress });
    assert.deepEqual(
      seen,
      [...new Set(seen)].sort((a, b) => a - b),
    );
    assert.equal(seen.at(-1), 1);
    if (testCase === tfjs) assert.equal(seen.length, 3);
  }
  assert.ok(requests.includes('/tfjs/group1-shard3of3.bin?key=1'));
  await assertRefused(tl, `${base}/none.pb?key=1`, 'NOT_FOUND', /none\.pb: .*404/);
});

test('a signal ends a load with its reason', async (t) => {
  const { base } = await serve(t, OWN_CASES);
  const signal = AbortSignal.timeout(50);
  await assert.rejects(tl.loadGraph(`${base}/endless.pb`, { signal }), { name: 'TimeoutError' });
  for (const source of [tfjs.path, readFileSync(frozen.path)]) {
    await assert.rejects(tl.loadGraph(source, { signal: AbortSignal.abort() }), {
      name: 'AbortError',
    });
  }
});

test('a context that is disposed during a load fails it', async () => {
  const own = await createContext();
  const loading = own.loadGraph(frozen.path);
  own.dispose();
  await assert.rejects(loading, { code: 'FAILED_PRECONDITION' });
});

test("shard paths cannot leave the model's folder", async (t) => {
  const root = scratchFolder(t);
  const folder = join(root, 'model');
  mkdirSync(folder);
  const { base, requests } = await serve(t, root);
  const other = await serve(t, root);
  const outside = ['../w.bin', 'a/../../w.bin', '..\\w.bin', '.\t./w.bin', '../model2/w.bin'];
  const absolute = [join(root, 'w.bin'), `${other.base}/model/w.bin`, other.base.slice(5)];
  for (const shard of [...outside, ...absolute, '%2e%2e/w.bin', '..%2fw.bin']) {
    const path = editModel(folder, (model) => model.weightsManifest[0].paths.push(shard));
    for (const source of [`${base}/model/model.json`, ...(shard.includes('%') ? [] : [path])]) {
      await assertRefused(tl, source, 'INVALID_ARGUMENT', /outside the model's folder/);
    }
  }
  assert.deepEqual([...new Set(requests), ...other.requests], ['/model/model.json']);
});

test('a shard that is short, wrong or missing is named', async (t) => {
  for (const index of [1, 2, 3]) {
    const folder = scratchFolder(t, 'tfjs');
    const shard = join(folder, `group1-shard${index}of3.bin`);
    const size = readFileSync(shard).length;
    truncateSync(shard, size - 5);
    await assertRefused(
      tl,
      folder,
      'DATA_LOSS',
      new RegExp(`${index}of3.bin has ${size - 5} bytes, not ${size}\\b`),
    );
    writeFileSync(shard, LFS);
    await assertRefused(tl, folder, 'DATA_LOSS', new RegExp(`${index}of3.bin .*Git LFS`));
    writeFileSync(shard, HTML.padEnd(5000));
    await assertRefused(tl, folder, 'DATA_LOSS', new RegExp(`${index}of3.bin .*HTML`));
  }
  const dropped = droppedFiles('tfjs').filter(({ name }) => !name.includes('2of3'));
  await assertRefused(tl, dropped, 'NOT_FOUND', /2of3\.bin" is missing/);
  await assertRefused(tl, readFileSync(tfjs.path), 'NOT_FOUND', /1of3\.bin" is missing/);
  await assertRefused(tl, readFileSync(tfjs.path).subarray(0, 900), 'DATA_LOSS', /cut off/);
});

test('of two shards, the one that is cut off is named', async () => {
  const weights = [{ name: 'w', shape: [600], dtype: 'float32' }];
  const model = { modelTopology: { node: [] }, weightsManifest: [{ paths: ['a', 'b'], weights }] };
  const files = (a, b) => [
    new File([JSON.stringify(model)], 'model.json'),
    ...Object.entries({ a, b }).map(([name, size]) => new File([new Uint8Array(size)], name)),
  ];
  await assertRefused(tl, files(2000, 352), 'DATA_LOSS', /shard a has 2000 bytes, not 2048/);
  await assertRefused(tl, files(100, 352), 'DATA_LOSS', /shard a has 100 bytes, not 2048/);
  await assertRefused(tl, files(2048, 300), 'DATA_LOSS', /shard b has 300 bytes, not 352/);
});

test('a file of another kind is told apart, with what to do', async (t) => {
  const layers = { format: 'layers-model', modelTopology: { model_config: {} } };
  const wrongFiles = [
    ['', /is empty/],
    [`\n  ${HTML}`, /HTML page: check the URL/],
    ['404: Not Found', /is text, but/],
    [LFS, /Git LFS pointer: .*git lfs pull/],
    ['# comment\nnode {\n  name: "x"\n}', /\.pbtxt.*as_text=False/],
    [JSON.stringify(layers), /layers model: convert/],
    ['{"class_name": "Sequential", "config": {}}', /Keras/],
    ['{"name": "a package"}', /no TF\.js graph model/],
    [Buffer.from('\ufeff{}', 'utf16le'), /UTF-16/],
    [Buffer.from('\x89HDF\r\n\x1a\n', 'latin1'), /Keras model: .*model\.export/],
    [zipSync({ 'metadata.json': new Uint8Array(1) }), /Keras/],
    [zipSync({ 'graph.pb': new Uint8Array(1) }), /zip archive: unpack/],
    [gzipSync(readFileSync(frozen.path)), /gzip: unpack/],
    ['\x1c\0\0\0ORTM\0\0', /\.onnx file/],
  ];
  for (const [contents, pattern] of wrongFiles) {
    await assertRefused(tl, new File([contents], 'it'), 'INVALID_ARGUMENT', pattern);
  }
  const folder = scratchFolder(t);
  await assertRefused(tl, folder, 'NOT_FOUND', /is a folder/);
});

test('a GraphDef that starts like JSON is still a GraphDef', async () => {
  const name = 'x'.repeat(34);
  const padding = 123 - (placeholder(name, 'int32').length - 2) - 2;
  const file = delimited(
    1,
    placeholder(name, 'int32').subarray(2),
    delimited(4, 'd'.repeat(padding)),
  );
  assert.ok(file.toString('latin1').startsWith('\n{\n"'));
  await withGraph(tl, file, (graph) => assert.equal(graph.inputs[0].name, name));
});

test('what is no source is refused', async () => {
  for (const source of [undefined, null, '', 7, {}, [], ['model.json']]) {
    await assertRefused(
      tl,
      source,
      'INVALID_ARGUMENT',
      /a path, a URL, bytes or files|source is missing/,
    );
  }
  await assertRefused(tl, 'no/such/model.pb', 'NOT_FOUND', /no\/such\/model\.pb/);
});

/** Answers each request with what `reply` gives for its URL, or a 404. */
async function serveWith(t, reply) {
  const server = createServer((request, response) => {
    const [body, headers] = reply(request.url) ?? [];
    response.writeHead(body ? 200 : 404, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const fileOfModel = (name) => name && [readFileSync(join(tfjs.folder, name))];

test('a model loads from an object store that spells its path as one segment', async (t) => {
  const base = await serveWith(t, (url) =>
    fileOfModel(url.match(/^\/o\/m%2F(.*)\?alt=media$/)?.[1]),
  );
  await assertLoads(`${base}/o/m%2Fmodel.json?alt=media`, tfjs);
});

test('a model loads from the address of its page on a hub', async (t) => {
  const base = await serveWith(
    t,
    (url) => fileOfModel(url.match(/^\/hub\/1\/(.*)\?tfjs-format=file$/)?.[1]) ?? [HTML],
  );
  await assertLoads(`${base}/hub/1`, tfjs);
  await assertLoads(`${base}/hub/1/`, tfjs, { fromTFHub: true });
  await assertRefused(tl, `${base}/other`, 'INVALID_ARGUMENT', /other is an HTML page/);
  await assert.rejects(tl.loadGraph(tfjs.path, { fromHub: true }), /no option named "fromHub"/);
});

test('a file URL may be relative, or name a folder', async () => {
  await assertLoads(`file://./${relative('.', tfjs.path)}`, tfjs);
  await assertLoads(pathToFileURL(tfjs.folder), tfjs);
  await assertLoads(`${pathToFileURL(tfjs.folder)}/`, tfjs);
});

test('progress is not guessed from the length of an encoded reply', async (t) => {
  const padded = message(readFileSync(frozen.path), delimited(99, Buffer.alloc(1e6)));
  const body = gzipSync(padded);
  const headers = { 'content-encoding': 'gzip', 'content-length': body.length };
  const base = await serveWith(t, () => [body, headers]);
  const fractions = [];
  await assertLoads(`${base}/model.pb`, frozen, { onProgress: (it) => fractions.push(it) });
  assert.deepEqual(fractions, [1]);
});

test('a picture, a table or a lone shard is told apart', async () => {
  for (const [contents, name, reason] of [
    [Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10, 0), 'cat.png', /cat.png is a picture/],
    ['a,b\n1,2\n', 'table.csv', /table.csv is text, but no model/],
    [Float32Array.of(0.1, 0.2, 0.3), 'group1-shard1of1.bin', /a shard of weights/],
  ]) {
    await assertRefused(tl, new File([contents], name), 'INVALID_ARGUMENT', reason);
  }
});

test('a folder loads if it holds one model, and else says what it holds', async (t) => {
  const folder = scratchFolder(t, 'convolutional');
  await assertLoads(folder, frozen);
  writeFileSync(join(folder, 'other.onnx'), '');
  await assertRefused(tl, folder, 'NOT_FOUND', /holds several: .*other\.onnx/);
  mkdirSync(join(folder, 'empty'));
  await assertRefused(tl, join(folder, 'empty'), 'NOT_FOUND', /is a folder, .* holds none/);
});

test('a format with no signatures refuses any but the default', async () => {
  for (const source of [frozen.path, readFileSync(frozen.path), tfjs.path]) {
    const refusal = { code: 'NOT_FOUND', message: /has no signatures .* "predict"/ };
    await assert.rejects(tl.loadGraph(source, { signature: 'predict' }), refusal);
  }
  await assertLoads(tfjs.path, tfjs, { signature: 'serving_default' });
});

test("Node shows a model's inputs and outputs", async () => {
  const graph = await tl.loadGraph(tfjs.path);
  assert.match(
    inspect(graph),
    /^Graph\n {2}inputs\n {4}"pixels" float32 \[\?,6,6,2\]\n {2}outputs\n/,
  );
  graph.dispose();
  assert.equal(inspect(graph), 'Graph (disposed)');
});
