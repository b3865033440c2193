// Times every case in cases/ beside the peers. See README.md in this folder.
import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { compare } from './compare.js';
import { measurePeaks } from './peak.js';
import { heading, row, summary } from './report.js';
import { allCases } from './suite.js';

const { values: options } = parseArgs({
  options: {
    filter: { type: 'string', default: '' },
    seed: { type: 'string' },
    'round-trip': { type: 'boolean' },
    alone: { type: 'boolean' },
    json: { type: 'string' },
  },
});

const ENGINES = [
  'tensorlet',
  'tfjs',
  'onnxruntime',
  'jax-js',
  'numpy-ts',
  'arquero',
  'simple-statistics',
  'loop',
];
const engines = [];
for (const name of options.alone ? ENGINES.slice(0, 1) : ENGINES) {
  engines.push(await (await import(`./engines/${name}.js`)).start());
}
const names = engines.map(({ name }) => name);
const { relaxedSimd } = engines[0].tl.features;
const peaks = await measurePeaks(relaxedSimd);
const machine = `${cpus()[0].model}, Node ${process.versions.node}, ${relaxedSimd ? 'relaxed' : 'plain'} SIMD`;
console.log(
  `${machine}${peaks ? `, float32 peak ${(peaks.float32 / 1e6).toFixed(1)} GFLOP/s` : ''}`,
);
console.log(heading(names));

const wanted = new RegExp(options.filter, 'i');
const results = [];
for (const testCase of await allCases(options.seed)) {
  const { family, name } = testCase;
  if (!wanted.test(`${family} ${name}`)) continue;
  try {
    const result = await compare(engines, testCase, { roundTrip: options['round-trip'], peaks });
    if (!result.agreed && !options.alone) throw new Error(`no peer confirms it: ${result.notes}`);
    results.push({ family, name, ...result });
    console.log(row(names, results.at(-1)));
  } catch (error) {
    console.log(`${name}: FAILED: ${error.message}`);
    process.exitCode = 1;
  }
}
if (!options.alone) console.log(`\n${summary(results)}`);
if (options.json) writeFileSync(options.json, JSON.stringify({ machine, peaks, results }));
