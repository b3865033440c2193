import * as imported from 'numpy-ts';

let np = imported;
let reloads = 0;

/**
 * Some of its functions leave blocks to the collector. Once those have cut up its heap it falls back
 * to slower JS arrays for good, so the next case gets a new copy of the library.
 */
export async function ensureRoom() {
  const probe = np.empty([2 ** 24], 'float32');
  const isInHeap = probe.data.buffer.byteLength > probe.data.byteLength;
  probe.dispose();
  return isInHeap && np.wasmFreeBytes() > 2 ** 27 ? np : reload();
}

export async function reload() {
  np = await import(`../node_modules/numpy-ts/dist/numpy-ts.browser.js?${++reloads}`);
  return np;
}

/** numpy-ts returns views where it can; the other engines' results are dense. */
const dense = (result) =>
  typeof result === 'object' && !result.flags.C_CONTIGUOUS ? np.ascontiguousarray(result) : result;

export async function start() {
  return {
    name: 'numpy-ts',
    async prepare(testCase, arrays) {
      if (!testCase.np) return;
      await ensureRoom();
      const upload = ({ data, shape, dtype }) => {
        const array = np.empty(shape, dtype);
        array.data.set(data);
        return array;
      };
      const inputs = arrays.map(upload);
      const [a, b, c] = inputs;
      return {
        run: () => dense(testCase.np(np, a, b, c)).dispose?.(),
        roundTrip() {
          const fresh = arrays.map((it, i) => (it.constant ? inputs[i] : upload(it)));
          const result = dense(testCase.np(np, ...fresh));
          if (typeof result !== 'object') return [result];
          const lanes = result.dtype.startsWith('complex') ? 2 : 1;
          const { offset = 0 } = result.storage;
          const data = result.data.slice(offset * lanes, (offset + result.size) * lanes);
          for (const made of [result, ...fresh]) if (!inputs.includes(made)) made.dispose();
          return data;
        },
        dispose() {
          for (const array of inputs) array.dispose();
        },
      };
    },
  };
}
