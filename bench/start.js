// The time from `import` to the first result, each in a fresh process.
import { execFileSync } from 'node:child_process';
import { formatTime } from './timing.js';

const ROUNDS = 9;
const SCRIPTS = {
  Tensorlet: `const { createContext } = await import('../dist/index.js');
    const tl = await createContext();
    tl.add([1, 2], [3, 4]).data();`,
  'its core': `const { createContext } = await import('../dist/core.js');
    const tl = await createContext();
    tl.add([1, 2], [3, 4]).data();`,
  'TF.js wasm': `const tf = await import('@tensorflow/tfjs-core');
    await import('@tensorflow/tfjs-backend-wasm');
    await tf.setBackend('wasm');
    tf.add([1, 2], [3, 4]).dataSync();`,
};

function timeOf(script) {
  const source = `const start = performance.now(); ${script}; console.log(performance.now() - start);`;
  const options = { cwd: new URL('.', import.meta.url), stdio: ['ignore', 'pipe', 'ignore'] };
  return Number(execFileSync(process.execPath, ['--input-type=module', '--eval', source], options));
}

const best = Object.values(SCRIPTS).map(() => Infinity);
for (let round = 0; round < ROUNDS; round++) {
  for (const [i, script] of Object.values(SCRIPTS).entries())
    best[i] = Math.min(best[i], timeOf(script));
}
for (const [i, name] of Object.keys(SCRIPTS).entries())
  console.log(name.padEnd(12), formatTime(best[i]));
console.log(`ratio        ${(best.at(-1) / best[0]).toFixed(2)}x`);
