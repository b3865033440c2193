// Modules that are linked at run time, against the one binary of everything.
import { createContext } from '../dist/core.js';
import * as exported from '../dist/modules.js';
import { generate, randomFrom } from './data.js';
import { engineOn, start } from './engines/tensorlet.js';
import { allCases } from './suite.js';
import { geometricMean, race } from './timing.js';

const use = Object.values(exported).filter((it) => typeof it === 'object');
const engines = [await start(), engineOn(await createContext({ threads: 1, use }))];
const ratios = new Map();
for (const testCase of await allCases()) {
  const arrays = testCase.inputs.map((spec) => generate(spec, randomFrom(1)));
  const runners = engines.map((engine) => engine.prepare(testCase, arrays));
  const [whole, linked] = await race(runners);
  for (const runner of runners) runner.dispose();
  for (const family of ['All', testCase.family]) {
    ratios.set(family, [...(ratios.get(family) ?? []), linked / whole]);
  }
}
console.log('Time with linked modules, over that with one binary');
for (const [family, all] of ratios) console.log(family.padEnd(30), geometricMean(all).toFixed(3));
