// Measures the error of the transcendental functions over their whole range. The reference is JS's
// Math, itself up to 1 ULP off in float64. ULP_SAMPLES=1000000 takes a closer look.
import assert from 'node:assert/strict';
import { leakTest } from '../support/context.js';
import { exactPow } from '../support/exact-pow.js';
import { seeded } from '../support/random.js';

const SAMPLES = Number(process.env.ULP_SAMPLES ?? 6000);
const MOST_ULPS = 4;
const FORMATS = {
  float32: { Type: Float32Array, bits: 24, least: -149, most: 128 },
  float64: { Type: Float64Array, bits: 53, least: -1074, most: 1024 },
};
const SPECIAL = [0, 1, 0.5, 2, 3, Infinity, NaN].flatMap((x) => [x, -x]);

const softplus = (x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
const sigmoid = (x) => Math.exp(Math.min(x, 0)) / (1 + Math.exp(-Math.abs(x)));
/** C's rule, where JS gives NaN. */
const pow = (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : exactPow(x, y));
const floorMod = (x, y) => (x % y !== 0 && x % y < 0 !== y < 0 ? (x % y) + y : x % y);

const IN_MATH = 'exp expm1 log log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh';
const UNARY = {
  ...Object.fromEntries(IN_MATH.split(' ').map((name) => [name, Math[name]])),
  sigmoid,
  softplus,
  elu: (x) => (x < 0 ? Math.expm1(x) : x),
  rsqrt: (x) => 1 / Math.sqrt(x),
};

/** Every magnitude, the ranges where polynomials work, and the neighbours of 1 and of n pi / 2. */
function samples(random, { Type, bits, least, most }) {
  const spread = (low, high) => low + (high - low) * (random.next() + random.next() / 2 ** 32);
  const kinds = [
    () => 2 ** spread(least, most),
    () => 2 ** spread(-30, 30),
    () => spread(0, 1),
    () => spread(0, 8),
    () => spread(0, -0.7 * least),
    () => 1 + random.pick([-1, 1]) * 2 ** spread(-bits, 0),
    () => (Math.floor(2 ** spread(0, 26)) * Math.PI) / 2,
  ];
  return Type.from({ length: SAMPLES }, () => random.pick([-1, 1]) * random.pick(kinds)());
}

function ulpsOff(got, exact, { Type, bits, least }) {
  const [nearest] = Type.of(exact);
  if (!Number.isFinite(nearest) || exact === 0) return Object.is(got, nearest) ? 0 : Infinity;
  const spacing = 2 ** Math.max(Math.floor(Math.log2(Math.abs(exact))) + 1 - bits, least);
  return Number.isNaN(got) ? Infinity : Math.abs(got - exact) / spacing;
}

function measure(name, results, exactAt, inputs, format, report) {
  let [worst, at] = [0, 0];
  for (const [i, got] of results.data().entries()) {
    const error = ulpsOff(got, exactAt(i), format);
    if (error > worst) [worst, at] = [error, i];
  }
  const line = `${name} ${worst.toFixed(2)} ULP at ${inputs.map((each) => each[at])}`;
  if (process.env.ULP_SAMPLES) console.log(results.dtype, line);
  if (worst > MOST_ULPS) report.push(line);
}

function measureAll(tl, dtype, format) {
  const random = seeded(format.bits);
  const report = [];
  const x = samples(random, format);
  x.set(SPECIAL);
  for (const [name, exact] of Object.entries(UNARY)) {
    measure(name, tl[name](x), (i) => exact(x[i]), [x], format, report);
  }
  // The recorded cases hold the float64 error functions against exact values.
  for (const name of dtype === 'float32' ? ['erf', 'erfc'] : []) {
    const exact = tl[name](Float64Array.from(x)).data();
    measure(name, tl[name](x), (i) => exact[i], [x], format, report);
  }
  const y = samples(random, format);
  for (let i = 0; i < SAMPLES; i += 2) {
    y[i] = ((2 * random.next() - 1) * format.most) / Math.log2(Math.abs(x[i]));
  }
  for (let i = 0; i < SPECIAL.length ** 2; i++) {
    x[i] = SPECIAL[i % SPECIAL.length];
    y[i] = SPECIAL[Math.floor(i / SPECIAL.length)];
  }
  for (const [name, exact] of Object.entries({ pow, atan2: Math.atan2, mod: floorMod })) {
    measure(name, tl[name](x, y), (i) => exact(x[i], y[i]), [x, y], format, report);
  }
  assert.deepEqual(report, []);
}

for (const relaxedSimd of ['auto', false]) {
  for (const [dtype, format] of Object.entries(FORMATS)) {
    const name = `${dtype} functions are within ${MOST_ULPS} ULP, with relaxedSimd ${relaxedSimd}`;
    leakTest(name, (tl) => measureAll(tl, dtype, format), { relaxedSimd, threads: 1 });
  }
}

leakTest('a result does not depend on its neighbours or its place', (tl) => {
  for (const format of Object.values(FORMATS)) {
    const x = samples(seeded(1), format).subarray(0, 100);
    for (const name of [...Object.keys(UNARY), 'erf', 'erfc']) {
      const alone = Array.from(x, (_, i) => tl[name](x.subarray(i, i + 1)).item());
      assert.deepEqual(tl[name](x).array(), alone, name);
    }
  }
});

leakTest('well-known values are exact', (tl) => {
  for (const { Type } of Object.values(FORMATS)) {
    const at = (name, ...args) => tl[name](...args.map((x) => Type.of(x))).item();
    assert.deepEqual([at('exp', 0), at('cos', 0), at('cosh', 0), at('erfc', 0)], [1, 1, 1, 1]);
    assert.deepEqual([at('sin', Math.PI / 2), at('cos', Math.PI), at('tanh', 50)], [1, -1, 1]);
    assert.deepEqual([at('sigmoid', 0), at('erf', 9), at('log', 1)], [0.5, 1, 0]);
    assert.equal(at('sin', 1e6).toFixed(5), '-0.34999');
    for (let base = -12; base <= 12; base++) {
      for (let n = 0; n <= 6; n++) assert.equal(at('pow', base, n), base ** n, `${base}^${n}`);
      assert.equal(at('pow', base * base, 0.5), Math.abs(base));
    }
  }
});
