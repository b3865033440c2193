import * as jax from '@jax-js/jax';
import { permuted } from '../data.js';

const DTYPES = ['float32', 'float64', 'int32'];

export async function start() {
  await jax.init('wasm');
  jax.defaultDevice('wasm');
  const np = { ...jax.numpy, lax: jax.lax, nn: jax.nn };
  return {
    name: 'jax-js',
    prepare(testCase, given) {
      const body = testCase.jax === true ? testCase.np : testCase.jax;
      if (!body || given.some(({ dtype }) => !DTYPES.includes(dtype))) return;
      const plain = (...args) => body(np, ...args);
      const compute = testCase.compiled ? jax.jit(plain) : plain;
      const arrays = given.map((array, i) => permuted(array, testCase.channelsFirst?.inputs[i]));
      const upload = ({ data, shape, dtype }) => np.array(data, { shape, dtype });
      const inputs = arrays.map(upload);
      return {
        isAsync: true,
        channelsFirst: true,
        async run() {
          const result = compute(...inputs.map((array) => array.ref));
          await result.blockUntilReady();
          result.dispose();
        },
        roundTrip: () =>
          compute(...arrays.map((it, i) => (it.constant ? inputs[i].ref : upload(it)))).data(),
        dispose() {
          for (const array of inputs) array.dispose();
        },
      };
    },
  };
}
