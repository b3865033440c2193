import '@tensorflow/tfjs-backend-cpu';
import '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';

export async function start() {
  tf.enableProdMode();
  tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
  await tf.setBackend('wasm');
  return {
    name: 'TF.js',
    tf,
    prepare(testCase, arrays) {
      const compute = testCase.tf === true ? testCase.tl : testCase.tf;
      if (!compute || arrays.some(({ dtype }) => !['float32', 'int32', 'bool'].includes(dtype)))
        return;
      const upload = ({ data, shape, dtype }) => tf.tensor(data, shape, dtype);
      const inputs = arrays.map(upload);
      const [a, b, c] = inputs;
      const once = () => compute(tf, a, b, c);
      return {
        run: testCase.tidy ? () => tf.tidy(() => void once()) : () => once().dispose(),
        roundTrip: () =>
          tf.tidy(() =>
            compute(
              tf,
              ...arrays.map((it, i) => (it.constant ? inputs[i] : upload(it))),
            ).dataSync(),
          ),
        dispose: () => tf.dispose(inputs),
      };
    },
  };
}
