// Runs the op tests that ship in @tensorflow/tfjs-core on the shim. Each must pass and leak nothing,
// or be in exclusions.js; each exclusion must quote docs/tfjs.md, and be needed.
//
//   node tests/tfjs/run.js [part of a file's name]
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { EXCLUSIONS, INTERNALS } from './exclusions.js';
import { globals, specs } from './jasmine.js';
import { given, Lacking, liveTensors, shimOf, startTest } from './shim.js';

const requirePeer = createRequire(new URL('../../bench/', import.meta.url));
const real = requirePeer('@tensorflow/tfjs-core');
const OPS = join(dirname(requirePeer.resolve('@tensorflow/tfjs-core')), 'ops');
const only = process.argv[2] ?? '';

/** What stands for the files that the tests import. Any other file of TF.js is the shim. */
function modulesOfTests() {
  const withTolerance = (compare) => (a, b, epsilon) => compare(a, b, epsilon ?? 1e-3);
  const test_util = {
    ...real.test_util,
    expectArraysClose: withTolerance(real.test_util.expectArraysClose),
    expectNumbersClose: withTolerance(real.test_util.expectNumbersClose),
    testEpsilon: () => 1e-3,
  };
  const describeWithFlags = (name, isFor, body) =>
    isFor === 'browsers' || globals.describe(name, () => body({ backendName: 'tensorlet' }));
  return {
    index: { ...shimOf(real), test_util },
    util: real.util,
    test_util,
    jasmine_util: { describeWithFlags, BROWSER_ENVS: 'browsers' },
  };
}

/** Test code, helpers for tests, and constants. */
const BUNDLED = /(_test|image_test_util|rand_util|reduce_util|selu_util)(\.js)?$/;

async function load(files) {
  const modules = modulesOfTests();
  const redirect = ({ path, importer }) => {
    if (BUNDLED.test(path) || importer.includes('seedrandom') || path === 'seedrandom') return;
    const name = path.split('/').at(-1);
    return { path: name in modules ? name : 'index', external: true };
  };
  const { outputFiles } = await build({
    stdin: { contents: files.map((file) => `require('./${file}');`).join('\n'), resolveDir: OPS },
    bundle: true,
    write: false,
    format: 'cjs',
    platform: 'node',
    logLevel: 'error',
    plugins: [{ name: 'shim', setup: (it) => it.onResolve({ filter: /./ }, redirect) }],
  });
  Object.assign(globalThis, globals);
  new Function('require', outputFiles[0].text)((name) => modules[name]);
}

/** The error, if it fails. */
async function attempt(spec) {
  startTest();
  const error = await spec.run().catch((reason) => reason ?? new Error('it failed'));
  for (const tensor of given) tensor.dispose();
  const leaked = liveTensors();
  return error ?? (leaked > 0 ? new Error(`it leaked ${leaked} tensors`) : undefined);
}

const matches = (pattern, text) =>
  typeof pattern === 'string' ? pattern === text : pattern.test(text);

const everyFile = readdirSync(OPS, { recursive: true }).filter((file) => file.endsWith('_test.js'));
await load(
  everyFile.filter((file) => file.includes(only) && !INTERNALS.files.includes(file)).sort(),
);

const problems = [];
const unused = new Set(EXCLUSIONS.flatMap(({ tests = [], lacks = [] }) => [...tests, ...lacks]));
const excluded = new Map([INTERNALS, ...EXCLUSIONS].map(({ line }) => [line, 0]));
let passed = 0;
for (const spec of specs) {
  const error = await attempt(spec);
  const patternIn = ({ tests, lacks }) =>
    error instanceof Lacking
      ? lacks?.find((pattern) => matches(pattern, error.message))
      : tests?.find((pattern) => matches(pattern, spec.name));
  const exclusion = EXCLUSIONS.find(patternIn);
  if (exclusion) {
    unused.delete(patternIn(exclusion));
    excluded.set(exclusion.line, excluded.get(exclusion.line) + 1);
    if (!error) problems.push(`${spec.name}: passes, so it needs no exclusion`);
  } else if (error) {
    const reason = String(error.message ?? error).replace(/\s+/g, ' ');
    problems.push(
      `${spec.name}: ${error instanceof Lacking ? 'lacks ' : ''}${reason.slice(0, 200)}`,
    );
  } else {
    passed++;
  }
}

const manual = readFileSync(new URL('../../docs/tfjs.md', import.meta.url), 'utf8');
for (const [line, count] of excluded) {
  if (count) console.log(`${String(count).padStart(5)}  ${line}`);
  if (!manual.includes(`\n| ${line} |`))
    problems.push(`docs/tfjs.md has no row that starts "${line}"`);
}
for (const pattern of only ? [] : unused) problems.push(`the exclusion ${pattern} is not needed`);
for (const problem of problems) console.log(`FAIL ${problem}`);
console.log(`${passed} of ${specs.length} tests passed; ${problems.length} problems`);
process.exitCode = problems.length || !passed ? 1 : 0;
