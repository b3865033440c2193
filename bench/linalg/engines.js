// Each library as `prepare(testCase, arrays)`, which gives a runner with its inputs in place.
import * as jax from '@jax-js/jax';
import * as ml from 'ml-matrix';
import { createContext } from '../../dist/index.js';
import { ensureRoom, reload } from '../engines/numpy-ts.js';

const solverOf = (testCase, key) => (testCase[key] === true ? testCase.tl : testCase[key]);
const disposeAll = (results) => {
  for (const it of results) it?.dispose?.();
};

/** The matrices of a batch, for a library that takes one at a time. */
function split({ data, shape, dtype }) {
  const own = shape.slice(-2);
  const size = own[0] * own[1];
  return Array.from({ length: data.length / size }, (_, i) => ({
    data: data.subarray(i * size, (i + 1) * size),
    shape: own,
    dtype,
  }));
}

function oneAtATime(arrays, upload, solve, valuesOf) {
  const inputs = arrays.map((array) => split(array).map(upload));
  const solveAt = (i) => solve(inputs[0][i], inputs[1]?.[i]);
  return {
    run() {
      for (let i = 0; i < inputs[0].length; i++) disposeAll(solveAt(i));
    },
    result: () =>
      inputs[0].flatMap((_, i) => {
        const results = solveAt(i);
        const values = [...valuesOf(results[0])];
        disposeAll(results);
        return values;
      }),
    dispose: () => disposeAll(inputs.flat()),
  };
}

export const tl = await createContext({ threads: Number(process.env.THREADS ?? 1) });

const tensorlet = {
  name: 'Tensorlet',
  prepare(testCase, arrays) {
    const inputs = arrays.map(({ data, shape }) => tl.tensor(data, shape));
    const solve = () => testCase.tl(tl.linalg, ...inputs);
    return {
      run: () => disposeAll(solve()),
      result: () => tl.tidy(() => solve()[0].data()),
      dispose: () => disposeAll(inputs),
    };
  },
};

/** Of the functions that are timed, these take a batch. */
const NUMPY_BATCHES = /^(det|inv|cholesky|svd|qr|eigh)$/;

const numpyTs = {
  name: 'numpy-ts',
  recover: reload,
  async prepare(testCase, arrays) {
    if (!testCase.np) return;
    const np = await ensureRoom();
    const solve = (...inputs) => solverOf(testCase, 'np')(np.linalg, ...inputs);
    const upload = ({ data, shape, dtype }) => {
      const array = np.empty(shape, dtype);
      array.data.set(data);
      return array;
    };
    const valuesOf = (it) => (typeof it === 'number' ? [it] : np.ascontiguousarray(it).data);
    if (!NUMPY_BATCHES.test(testCase.family)) return oneAtATime(arrays, upload, solve, valuesOf);
    const inputs = arrays.map(upload);
    return {
      run: () => disposeAll(solve(...inputs)),
      result: () => valuesOf(solve(...inputs)[0]).slice(),
      dispose: () => disposeAll(inputs),
    };
  },
};

await jax.init('wasm');
jax.defaultDevice('wasm');

const jaxJs = {
  name: 'jax-js',
  prepare(testCase, arrays) {
    if (!testCase.jax) return;
    const inputs = arrays.map(({ data, shape, dtype }) => jax.numpy.array(data, { shape, dtype }));
    const plain = (...given) => solverOf(testCase, 'jax')(jax.numpy.linalg, ...given);
    // Its jit refuses these.
    const compiled = /solve|inv|lstsq/.test(testCase.family) ? plain : jax.jit(plain);
    const solve = () => compiled(...inputs.map((it) => it.ref));
    return {
      isAsync: true,
      run: async () => disposeAll(await jax.blockUntilReady(solve())),
      result() {
        const [first, ...rest] = solve();
        disposeAll(rest);
        return first.data();
      },
      dispose: () => disposeAll([...inputs, compiled]),
    };
  },
};

/** It fails on the others, in a way that leaves all of its code ten times slower. */
const suitsMlMatrix = ({ family, shape }) => family === 'svd' || shape.at(-2) >= shape.at(-1);

const mlMatrix = {
  name: 'ml-matrix',
  prepare: (testCase, arrays) =>
    suitsMlMatrix(testCase) &&
    oneAtATime(
      arrays,
      ({ data, shape }) => ml.Matrix.from1DArray(...shape, data),
      (a, b) => testCase.ml(ml, a, b),
      (it) => it.to1DArray?.() ?? [it].flat(),
    ),
};

export const ENGINES = [tensorlet, numpyTs, jaxJs, mlMatrix];
