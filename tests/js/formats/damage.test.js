// Whatever a file holds and whichever allocation fails: a result or a TensorletError, and no leak.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { checkGraph, findCases, OWN_CASES, readTensors } from '../../graphs/cases.js';
import { runtimeOf, tolerate, usage } from '../support/context.js';
import { droppedFiles, fixture, withGraph } from '../support/loading.js';
import { seeded, seeds } from '../support/random.js';

const tl = await createContext({ memoryLimit: 2 ** 28 });

async function exercise(source, testCase, label) {
  const before = usage(tl);
  const graph = await tl.loadGraph(source).catch((error) => tolerate(error, label));
  const run = () =>
    graph.run(readTensors(tl, testCase, testCase.inputs), Object.keys(testCase.outputs), {
      loopLimit: 1000,
    });
  for (const use of graph ? [run, () => graph.infer({}), () => graph.save()] : []) {
    try {
      tl.tidy(() => void use());
    } catch (error) {
      tolerate(error, label);
    }
  }
  graph?.dispose();
  assert.deepEqual(usage(tl), before, `${label} leaked`);
}

/** Mostly in place, since a change of length rarely gets past the outermost message. */
function mutateBytes(original, random) {
  const bytes = Buffer.from(original);
  const place = () => random.integer(0, bytes.length - 1);
  for (let left = random.integer(1, 2); left--; ) {
    const at = place();
    const kind = random.integer(0, 9);
    if (kind === 0) return bytes.subarray(0, at);
    if (kind === 1) bytes.copy(bytes, at, place());
    else if (kind < 5) bytes[at] = random.pick([0, 1, 2, 9, 0x7f, 0x80, 0xff]);
    else bytes[at] += random.pick([-1, 1]);
  }
  return bytes;
}

const ODD_VALUES = [
  undefined,
  null,
  true,
  -1,
  0,
  1.5,
  2 ** 40,
  '',
  '-7',
  '9'.repeat(19),
  '\0',
  'string',
  'uint64',
  '__proto__',
  [],
  [[]],
  {},
  { length: 1e9 },
];

function mutateJson(text, random) {
  const model = JSON.parse(text);
  const places = [];
  const visit = (parent) => {
    for (const [key, value] of Object.entries(parent)) {
      places.push([parent, key]);
      if (typeof value === 'object') visit(value);
    }
  };
  visit(random.pick([model, model.weightsManifest, model.modelTopology.library]));
  for (let left = random.pick([1, 1, 2, 3]); left--; ) {
    const [[parent, key], [donor, donorKey]] = [random.pick(places), random.pick(places)];
    // A value from under the same key is more often valid, and so gets further.
    const [twin] = random.pick(places.filter((place) => place[1] === key));
    parent[key] = structuredClone(
      random.pick([random.pick(ODD_VALUES), donor[donorKey], twin[key]]),
    );
  }
  return JSON.stringify(model);
}

for (const testCase of findCases(OWN_CASES).filter(({ graph }) => graph.endsWith('.pb'))) {
  test(`mutations of the GraphDef ${testCase.name}`, async () => {
    const original = readFileSync(testCase.path);
    for (const seed of seeds(100)) {
      await exercise(mutateBytes(original, seeded(seed)), testCase, `seed ${seed}`);
    }
  });
}

test('mutations of a model.json', async () => {
  const testCase = fixture('tfjs');
  const shards = droppedFiles('tfjs').filter(({ name }) => name.endsWith('.bin'));
  const text = readFileSync(testCase.path, 'utf8');
  for (const seed of seeds(500)) {
    const model = new File([mutateJson(text, seeded(seed))], 'model.json');
    await exercise([model, ...shards], testCase, `seed ${seed}`);
  }
});

for (const name of ['call-by-name', 'conditional-then', 'tfjs']) {
  test(`any allocation may fail while ${name} is loaded, run and saved`, async () => {
    const { failAllocation } = runtimeOf(tl).exports;
    const testCase = fixture(name);
    const source = droppedFiles(name);
    await exercise(source, testCase, 'warming up');
    const first = failAllocation(0);
    await exercise(source, testCase, 'counting');
    for (let nth = failAllocation(0) - first; nth; nth--) {
      failAllocation(nth);
      await exercise(source, testCase, `allocation ${nth}`);
    }
    failAllocation(0);
    await withGraph(tl, source, (graph) => checkGraph(tl, graph, testCase));
  });
}
