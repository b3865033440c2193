import { createContext } from '../../dist/index.js';

export const start = async (options) => engineOn(await createContext({ threads: 1, ...options }));

/** Only a call on so many elements may be deferred; see modules/fusion. */
const LEAST_DEFERRED = 2 ** 15;
const ignore = () => {};

/** Has a result computed, as reading it would. */
export function force(x) {
  if (x.dtype !== 'string') x.borrow(ignore);
  return x;
}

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
      const forced = arrays.some(({ data }) => data.length >= LEAST_DEFERRED) ? force : (x) => x;
      return {
        run: testCase.tidy
          ? () => tl.tidy(() => void forced(once()))
          : () => forced(once()).dispose(),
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
