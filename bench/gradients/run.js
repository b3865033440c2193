// Times a compiled value and gradient against the value alone, TF.js wasm and jax-js, on one thread.
//
//   node bench/gradients/run.js [part of a case's name]
import { registerHooks } from 'node:module';
import * as jax from '@jax-js/jax';
import { createContext } from '../../dist/index.js';
import * as jaxEngine from '../engines/jax-js.js';
import * as tfjsEngine from '../engines/tfjs.js';
import { formatTime, geometricMean, race } from '../timing.js';
import { CASES } from './cases.js';

const MOST_COST = 3;
const LEAST_LEAD = 3;

const tl = await createContext({ threads: 1 });
const { tf } = await tfjsEngine.start();
// Its Node build has no gradients, and its modules import one another with no file extension.
registerHooks({
  resolve(specifier, context, next) {
    const isTheirs = context.parentURL?.includes('tfjs-core/dist/') && specifier.startsWith('.');
    return next(isTheirs ? `${specifier}.js` : specifier, context);
  },
});
await import('@tensorflow/tfjs-core/dist/register_all_gradients.js');
await jaxEngine.start();
const np = { ...jax.numpy, lax: jax.lax, nn: jax.nn };

function ours(testCase, parameters, data) {
  const loss = (ps, rest) => (testCase.tl ?? testCase.tf)(tl, ...ps, ...rest);
  const value = tl.compile(loss);
  const both = tl.compile((ps, rest) => tl.valueAndGrads((...xs) => loss(xs, rest))(ps));
  return {
    expected: both(parameters, data).grads[0].data(),
    runners: [value, both].map((f) => ({
      isYardstick: true,
      run: () => tl.tidy(() => void f(parameters, data)),
    })),
  };
}

function tfjs(testCase, parameters, data) {
  const [ps, rest] = [parameters, data].map((it) => it.map((x) => tf.tensor(x.data(), x.shape)));
  const both = tf.valueAndGrads((...xs) => testCase.tf(tf, ...xs, ...rest));
  return { gradient: () => both(ps).grads[0].data(), run: () => tf.tidy(() => void both(ps)) };
}

function jaxJs(testCase, parameters, data) {
  const upload = (x) => np.array(x.data(), { shape: x.shape });
  const given = [parameters, data].map((it) => it.map(upload));
  const both = jax.jit(jax.valueAndGrad((ps, rest) => testCase.jax(np, ...ps, ...rest)));
  const call = () => both(...given.map((it) => it.map((x) => x.ref)));
  return {
    isAsync: true,
    gradient: () => call()[1][0].data(),
    async run() {
      for (const result of call().flat()) (await result.blockUntilReady()).dispose();
    },
  };
}

/** A peer counts only if it gives our gradient. */
async function agrees(name, peer, expected) {
  try {
    const largest = Math.max(...expected.map(Math.abs));
    const found = await peer.gradient();
    if (expected.every((it, i) => Math.abs(it - found[i]) <= 1e-3 * largest)) return true;
    console.log(`  ${name} gives another gradient`);
  } catch (error) {
    console.log(`  ${name} cannot run it: ${error.message.slice(0, 100)}`);
  }
  return false;
}

const costs = [];
const leads = [];
for (const testCase of CASES.filter(({ name }) => name.includes(process.argv[2] ?? ''))) {
  console.log(testCase.name);
  const parameters = testCase.parameters.map((shape, i) =>
    tl.randomNormal(shape, 0, 0.15, 'float32', i),
  );
  const data = testCase.data.map((shape, i) => tl.randomUniform(shape, 0, 1, 'float32', i));
  // TF.js's gradient of the cross entropy takes each row of labels to sum to 1.
  if (data[1]?.dim(-1) > 1) data[1] = data[1].softmax();
  const { expected, runners } = ours(testCase, parameters, data);
  const peers = [];
  for (const [name, make] of [
    ['TF.js', tfjs],
    ['jax-js', jaxJs],
  ]) {
    const peer = { name, ...make(testCase, parameters, data) };
    if (await agrees(name, peer, expected)) peers.push(peer);
  }
  const [value, both, ...theirs] = await race([...runners, ...peers]);
  costs.push(both / value);
  if (peers.length) leads.push(Math.min(...theirs) / both);
  const others = peers.map(({ name }, i) => `${name} ${formatTime(theirs[i])}`).join(', ');
  console.log(
    `  value ${formatTime(value)}, with gradient ${formatTime(both)} (${costs.at(-1).toFixed(2)}x); ${others}`,
  );
}
const [cost, lead] = [Math.max(...costs), geometricMean(leads)];
console.log(
  `A gradient costs up to ${cost.toFixed(2)}x the value, and is ${lead.toFixed(1)}x the faster peer.`,
);
if (cost > MOST_COST || !(lead >= LEAST_LEAD)) process.exitCode = 1;
