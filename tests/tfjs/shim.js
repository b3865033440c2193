// `tf`, on a Tensorlet context. It does only what the table of names in docs/tfjs.md tells a reader
// to do, and shows each dtype as the nearest of TF.js's five. It does no arithmetic of its own.
import { createContext } from 'tensorlet';
import { seeded } from '../js/support/random.js';

// The context's entropy, and some of the tests' data, come from here.
Math.random = seeded(1).next;

export const tl = await createContext({ defaultFloat: 'float32', threads: 1 });

/** A test used a name that Tensorlet does not have. */
export class Lacking extends Error {}

const lacking = (name) => () => {
  throw new Lacking(name);
};

const NativeTensor = tl.tidy(() => tl.scalar(0).constructor);

/** Every tensor that a test has been given, so that the runner can free them and look for leaks. */
export const given = new Set();

let tensorsBefore = 0;
/** Those made since the test started. */
export const liveTensors = () => tl.memory().tensors - tensorsBefore;

export function startTest() {
  given.clear();
  tensorsBefore = tl.memory().tensors;
}

const DTYPES = { bool: 'bool', string: 'string', complex64: 'complex64', complex128: 'complex64' };
const ARRAYS = {
  float32: Float32Array,
  complex64: Float32Array,
  int32: Int32Array,
  bool: Uint8Array,
};

const numbers = (value) =>
  Array.isArray(value) ? value.map(numbers) : typeof value === 'string' ? value : Number(value);

class Tensor {
  constructor(native) {
    given.add(native);
    Object.defineProperty(this, 'native', { value: native });
    this.shape = [...native.shape];
    this.rank = native.rank;
    this.size = native.size;
    this.dtype = DTYPES[native.dtype] ?? (native.dtype.startsWith('float') ? 'float32' : 'int32');
  }

  dataSync() {
    const data = this.native.data();
    return this.dtype === 'string' ? data : ARRAYS[this.dtype].from(data, Number);
  }

  arraySync() {
    return numbers(this.native.array());
  }

  async data() {
    return this.dataSync();
  }

  async buffer() {
    const values = this.arraySync();
    const get = (...place) => place.reduce((part, index) => part[index], values);
    return { get, shape: this.shape };
  }

  async array() {
    return this.arraySync();
  }
}

const isPlain = (value) => value?.constructor === Object;

function convert(value, leaf) {
  if (Array.isArray(value)) return value.map((item) => convert(item, leaf));
  if (!isPlain(value)) return leaf(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, convert(item, leaf)]));
}

const wrap = (result) =>
  convert(result, (value) => {
    if (value instanceof NativeTensor) return new Tensor(value);
    if (value instanceof Promise) return value.then(wrap);
    return typeof value === 'function' ? forTests(value) : value;
  });

const unwrap = (argument) =>
  convert(argument, (value) => {
    if (value instanceof Tensor) return value.native;
    if (typeof value !== 'function') return value;
    return (...args) => unwrap(value(...wrap(args)));
  });

const forTests =
  (fn) =>
  (...args) =>
    wrap(fn(...unwrap(args)));

const ACTIVATIONS = {
  linear: (x) => x,
  prelu: (x, options) => x.prelu(options.preluActivationWeights),
  leakyrelu: (x, options) => x.leakyRelu(options.leakyreluAlpha),
};

/** `fused.*`: the op, then its bias, then its activation. */
const fused = (op) => (options) =>
  tl.tidy(() => {
    const { bias, activation = 'linear', dataFormat } = options;
    const perChannel = (x) => (dataFormat === 'NCHW' && x?.rank === 1 ? x.reshape([-1, 1, 1]) : x);
    const y = bias == null ? op(options) : op(options).add(perChannel(bias));
    const slopes = perChannel(options.preluActivationWeights);
    return (ACTIVATIONS[activation] ?? ((x) => x[activation]()))(y, {
      ...options,
      preluActivationWeights: slopes,
    });
  });

const fusedConvolution = (name) =>
  fused((it) =>
    tl[name](it.x, it.filter, it.strides, it.pad, it.dataFormat, it.dilations, it.dimRoundingMode),
  );

/** Functions that TF.js has again for each of these ranks. */
const ALIASES = {
  concat: [1, 2, 3, 4],
  slice: [1, 2, 3, 4],
  reverse: [1, 2, 3, 4],
  pad: [2, 3, 4],
  batchNorm: [2, 3, 4],
};

const RENAMED = {
  ...Object.fromEntries(
    Object.entries(ALIASES).flatMap(([name, ranks]) =>
      ranks.map((n) => [`${name}${n}d`, tl[name]]),
    ),
  ),
  pad1d: (x, paddings, value) => tl.pad(x, [paddings], value),
  whereAsync: async (condition) => tl.argWhere(condition),
  booleanMaskAsync: async (...args) => tl.booleanMask(...args),
  dispose: (values) => convert(values, (x) => x?.dispose?.()),
  tidy: (...args) => tl.tidy(args.at(-1)),
  memory: () => ({ numTensors: liveTensors() }),
  engine: () => ({ backend: { numDataIds: liveTensors } }),
  buffer(shape, dtype) {
    const buffer = tl.buffer(shape, dtype);
    return { set: (value, ...place) => buffer.fill(place, value), toTensor: () => buffer.freeze() };
  },
  fused: {
    matMul: fused((it) => tl.matMul(it.a, it.b, it.transposeA, it.transposeB)),
    conv2d: fusedConvolution('conv2d'),
    depthwiseConv2d: fusedConvolution('depthwiseConv2d'),
  },
};

const RENAMED_METHODS = {
  asType: (x, dtype) => x.cast(dtype),
  toFloat: (x) => x.cast('float32'),
  toInt: (x) => x.cast('int32'),
  toBool: (x) => x.cast('bool'),
  asScalar: (x) => x.reshape([]),
  as1D: (x) => x.flatten(),
  ...Object.fromEntries([2, 3, 4, 5].map((n) => [`as${n}D`, (x, ...shape) => x.reshape(shape)])),
};

const chainOf = (prototype) =>
  prototype === Object.prototype ? [] : [prototype, ...chainOf(Object.getPrototypeOf(prototype))];
const NATIVE_METHODS = chainOf(NativeTensor.prototype)
  .flatMap((prototype) => Object.entries(Object.getOwnPropertyDescriptors(prototype)))
  .filter(([name, { value }]) => typeof value === 'function' && !(name in Tensor.prototype))
  .map(([name]) => [name, (x, ...args) => x[name](...args)]);

for (const [name, method] of [...NATIVE_METHODS, ...Object.entries(RENAMED_METHODS)]) {
  Tensor.prototype[name] = function (...args) {
    return forTests(method)(this, ...args);
  };
}

/** Each member of `theirs` as the context has it, so a function takes part as soon as it exists. */
function membersLike(theirs, ours, prefix = '') {
  const member = (name) => {
    if (typeof theirs[name] === 'object') {
      return membersLike(theirs[name] ?? {}, ours?.[name], `${name}.`);
    }
    return typeof ours?.[name] === 'function' ? forTests(ours[name]) : lacking(prefix + name);
  };
  return Object.fromEntries(Object.keys(theirs).map((name) => [name, member(name)]));
}

/** `real` is TF.js itself, which lends the list of its names and its helpers for tests. */
export function shimOf(real) {
  const functions = Object.fromEntries(
    Object.entries(real).filter(([name]) => /^[a-z]/.test(name)),
  );
  return {
    ...membersLike(functions, { ...tl, ...RENAMED }),
    Tensor,
    Reduction: tl.Reduction ?? real.Reduction,
    util: real.util,
    test_util: real.test_util,
    // What the tests ask before they choose a case or a tolerance.
    getBackend: () => 'tensorlet',
    backend: () => ({ floatPrecision: () => 32, epsilon: () => 1e-7 }),
  };
}
