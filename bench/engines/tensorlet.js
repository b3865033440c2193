import { createContext } from '../../dist/index.js';

export const start = async (options) => engineOn(await createContext({ threads: 1, ...options }));

export function engineOn(tl) {
  return {
    name: 'Tensorlet',
    tl,
    prepare(testCase, arrays) {
      const upload = ({ data, shape, dtype }) => tl.tensor(data, shape, dtype);
      const inputs = arrays.map(upload);
      const [a, b, c] = inputs;
      const compiled = testCase.compiled && tl.compile((...args) => testCase.tl(tl, ...args));
      const once = compiled ? () => compiled(...inputs) : () => testCase.tl(tl, a, b, c);
      const compute = (args) => (compiled ? compiled(...args) : testCase.tl(tl, ...args));
      return {
        run: testCase.tidy ? () => tl.tidy(() => void once()) : () => once().dispose(),
        roundTrip: () =>
          tl.tidy(() =>
            compute(arrays.map((it, i) => (it.constant ? inputs[i] : upload(it)))).data(),
          ),
        dispose() {
          for (const owned of [...inputs, compiled]) if (owned) owned.dispose();
        },
      };
    },
  };
}
