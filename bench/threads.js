// Two threads against one, on the compute-bound cases and on small calls.
import { generate, randomFrom } from './data.js';
import { start } from './engines/tensorlet.js';
import { allCases } from './suite.js';
import { formatTime, race } from './timing.js';

const WANTED =
  /^matMul (500|1000|float64)|^conv2d|^depthwise|^(exp|sin|tanh|pow) float32|^bilinear|^add \[|^matMul \[/;

const engines = [await start({ threads: 1 }), await start({ threads: 2 })];
console.log(`${''.padEnd(50)}  1 thread 2 threads     ratio`);
for (const testCase of await allCases()) {
  if (!WANTED.test(testCase.name)) continue;
  const arrays = testCase.inputs.map((spec) => generate(spec, randomFrom(1)));
  const runners = engines.map((engine) => engine.prepare(testCase, arrays));
  const [one, two] = await race(runners, 15);
  for (const runner of runners) runner.dispose();
  const cells = [formatTime(one), formatTime(two), `${(one / two).toFixed(2)}x`];
  console.log(testCase.name.padEnd(50) + cells.map((cell) => cell.padStart(10)).join(''));
}
