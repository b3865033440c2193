// Reads and checks cases: folders that hold a graph, .npy tensors and a case.json that names them.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fromNpy } from 'tensorlet/npy';
import { assertClose } from '../js/support/context.js';
import { streamedRuns } from './streaming.js';

export const OWN_CASES = fileURLToPath(new URL('cases', import.meta.url));
export const SAVED_MODELS = fileURLToPath(new URL('saved_models/cases', import.meta.url));

/** Every case under a folder, at any depth. */
export function findCases(root) {
  return readdirSync(root, { recursive: true })
    .filter((path) => basename(path) === 'case.json')
    .sort()
    .map((path) => {
      const folder = join(root, dirname(path));
      const description = JSON.parse(readFileSync(join(root, path), 'utf8'));
      const name = dirname(path) === '.' ? basename(folder) : dirname(path);
      return { ...description, name, folder, path: join(folder, description.graph) };
    });
}

export const loadCase = (tl, { path, signature }) => tl.loadGraph(path, { signature });

/** The tensors of `testCase.inputs` or `testCase.outputs`, by name. */
export function readTensors(tl, { folder }, files) {
  const read = ([name, file]) => [name, fromNpy(tl, readFileSync(join(folder, file)))];
  return Object.fromEntries(Object.entries(files).map(read));
}

function checkRms(values, wanted, most) {
  const squares = wanted.reduce(
    (sum, value, i) => sum + (Number(values[i]) - Number(value)) ** 2,
    0,
  );
  const rms = Math.sqrt(squares / Math.max(wanted.length, 1));
  if (!(rms <= most)) throw new Error(`the rms error is ${rms}, over ${most}`);
}

/** A tolerance is one number, or one for each output: by its name, or in their order. */
const toleranceOf = (given, name, outputs) =>
  typeof given === 'object'
    ? given[Array.isArray(given) ? Object.keys(outputs).indexOf(name) : name]
    : given;

function checkTensor(actual, expected, name, testCase) {
  const { graph, outputs } = testCase;
  const [atol, rtol, rms] = ['atol', 'rtol', 'rms'].map((key) =>
    toleranceOf(testCase[key], name, outputs),
  );
  // The answers for a TF.js model may come from TF.js, which has no 64-bit integers.
  const narrowed =
    graph.endsWith('.json') && actual.dtype === 'int64' && expected.dtype === 'int32';
  const [got, want] = [actual, expected].map((it) => `${narrowed ? '' : it.dtype}[${it.shape}]`);
  if (got !== want) throw new Error(`it is ${got}, not ${want}`);
  const [values, wanted] = [actual.data(), expected.data()];
  if (rms !== undefined) return checkRms(values, wanted, rms);
  if (/^(float|complex)/.test(expected.dtype)) return assertClose(values, wanted, atol, rtol);
  const wrong = wanted.findIndex((value, i) => String(value) !== String(values[i]));
  if (wrong >= 0) throw new Error(`element ${wrong} is ${values[wrong]}, not ${wanted[wrong]}`);
}

export function checkResults(results, expected, testCase, how = 'run') {
  for (const name of Object.keys(expected)) {
    try {
      checkTensor(results[name], expected[name], name, testCase);
    } catch (cause) {
      throw new Error(`${how}, '${name}': ${cause.message}`, { cause });
    }
  }
}

/** Runs a fresh model once, or once for each of the case's steps, whose results it stacks. */
export function runCase(tl, graph, { steps }, feeds, fetches) {
  graph.reset();
  if (!steps) return graph.run(feeds, fetches);
  const rows = Object.entries(feeds).map(([name, x]) => [name, tl.unstack(x)]);
  const runs = Array.from({ length: steps }, (_, step) =>
    graph.run(Object.fromEntries(rows.map(([name, row]) => [name, row[step]])), fetches),
  );
  return Object.fromEntries(fetches.map((name) => [name, tl.stack(runs.map((it) => it[name]))]));
}

/** Throws unless the graph gives the case's answers: twice whole, and streamed if it streams. */
export function checkGraph(tl, graph, testCase) {
  tl.tidy(() => {
    const feeds = readTensors(tl, testCase, testCase.inputs);
    const expected = readTensors(tl, testCase, testCase.outputs);
    const fetches = Object.keys(expected);
    for (const how of testCase.blocks ? [] : ['run', 'second run']) {
      checkResults(runCase(tl, graph, testCase, feeds, fetches), expected, testCase, how);
    }
    for (const [how, results] of streamedRuns(tl, graph, testCase, feeds, fetches)) {
      checkResults(results, expected, testCase, how);
    }
  });
}
