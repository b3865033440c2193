// minimize and curveFit; tests/oracle/fitting.py has the same problems, and records SciPy's answers.
import assert from 'node:assert/strict';
import { assertClose, assertFails, leakTest } from '../support/context.js';
import { readRecorded } from '../support/recorded.js';

const { minima, fits } = readRecorded('oracle/fitting.json.gz');
const T = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];

function rosenbrock(p) {
  const [a, b] = [p.at(':-1'), p.at('1:')];
  return b.sub(a.square()).square().mul(100).add(a.sub(1).square()).sum();
}
const squares = (...terms) => terms.map((it) => it.square().sum()).reduce((a, b) => a.add(b));

const FUNCTIONS = {
  rosenbrock,
  'long rosenbrock': rosenbrock,
  'bounded rosenbrock': rosenbrock,
  'powell badly scaled': (p) => squares(p.prod().mul(1e4).sub(1), p.neg().exp().sum().sub(1.0001)),
  'brown badly scaled': (p) => squares(p.sub([1e6, 2e-6]), p.prod().sub(2)),
  beale: ([a, b]) => squares(b.pow([1, 2, 3]).sub(1).mul(a).add([1.5, 2.25, 2.625])),
  'jennrich and sampson': ([a, b]) =>
    squares(
      a
        .mul(T)
        .exp()
        .add(b.mul(T).exp())
        .sub(T.map((t) => 2 + 2 * t)),
    ),
  'powell singular': ([a, b, c, d]) =>
    squares(
      a.add(b.mul(10)),
      c.sub(d).mul(5 ** 0.5),
      b.sub(c.mul(2)).square(),
      a
        .sub(d)
        .square()
        .mul(10 ** 0.5),
    ),
};

for (const [name, { start, bounds, value }] of Object.entries(minima)) {
  leakTest(`minimize gets as low as SciPy on ${name}`, (tl) => {
    let calls = 0;
    const found = tl.minimize((p) => ++calls && FUNCTIONS[name](p), start, { bounds });
    assert.deepEqual([found.converged, calls], [true, 1]);
    assert.ok(found.value.item() <= (value < 1e-6 ? 1e-18 : value * (1 + 1e-10)), `${found.value}`);
  });
}

const saturation = (x, [a, b]) => x.mul(b).neg().expm1().neg().mul(a);
const decay = (x, [a, b, c]) => x.mul(b).neg().exp().mul(a).add(c);
const CURVES = {
  misra: saturation,
  'box bod': saturation,
  meyer: (x, [a, b, c]) => b.div(x.add(c)).exp().mul(a),
  kowalik: (x, [a, b, c, d]) => x.add(b).mul(x).mul(a).div(x.add(c).mul(x).add(d)),
  eckerle: (x, [a, b, c]) => x.sub(c).div(b).square().mul(-0.5).exp().mul(a).div(b),
  ratkowsky: (x, [a, b, c, d]) => a.div(b.sub(x.mul(c)).exp().add(1).pow(d.reciprocal())),
  bennett: (x, [a, b, c]) => x.add(b).pow(c.reciprocal().neg()).mul(a),
  weibull: (x, [a, b]) => x.div(a).pow(b).neg().exp(),
  'bounded decay': decay,
  'weighted decay': decay,
};

for (const [name, { x, y, start, bounds, sigma, absolute_sigma, ...expected }] of Object.entries(
  fits,
)) {
  leakTest(`curveFit gives SciPy's parameters and covariance for ${name}`, (tl) => {
    let calls = 0;
    const model = (...args) => ++calls && CURVES[name](...args);
    const found = tl.curveFit(model, x, y, start, { bounds, sigma, absoluteSigma: absolute_sigma });
    assert.deepEqual([found.converged, calls], [true, 1]);
    assertClose(found.parameters.data(), expected.parameters, 0, 1e-5);
    const spreads = expected.covariance.map((row, i) => Math.sqrt(row[i]));
    const scaled = (rows) =>
      rows.flatMap((row, i) => row.map((it, j) => it / spreads[i] / spreads[j]));
    assertClose(scaled(found.covariance.array()), scaled(expected.covariance), 1e-4);
  });
}

leakTest('minimize steps back from NaN, and minds neither scale nor offset', (tl) => {
  const cases = [
    [(p) => p.mul(1000).sub(p.log()).sum(), [50], [1e-3]],
    [(p) => squares(p.mul([1e9, 1, 1e-9]).sub([1, 2, 3])), [0, 0, 0], [1e-9, 2, 3e9]],
    [(p) => rosenbrock(p).mul(1e-30), [-1.2, 1], [1, 1]],
    [(p) => rosenbrock(p).add(1e9), [-1.2, 1], [1, 1]],
    [rosenbrock, [1, 1], [1, 1]],
    [(p) => squares(p.square().sub(4)), [0], [2]],
  ];
  for (const [f, start, expected] of cases) {
    const { x, converged } = tl.minimize(f, start);
    assertClose(x.data(), expected, 0, 1e-6);
    assert.ok(converged, String(f));
  }
});

leakTest('minimize copes with a function in float32, and keeps the shape of the start', (tl) => {
  const { x, converged } = tl.minimize(
    (p) => rosenbrock(p.cast('float32').reshape([4])).add(1),
    tl.zeros([2, 2]),
  );
  assert.deepEqual([x.shape, converged], [[2, 2], true]);
  assertClose(x.data(), [1, 1, 1, 1], 1e-2);
});

leakTest('neither says that it converged where it did not', (tl) => {
  const failures = [
    tl.minimize(rosenbrock, [-1.2, 1], { maxIterations: 5 }),
    tl.minimize((p) => p.sum(), [1, 2]),
    tl.minimize((p) => p.log().sum(), [1]),
    tl.minimize((p) => p.sub(1).sqrt().sum(), [3]),
    tl.curveFit(decay, fits.misra.x, fits.misra.y, [1, 1e-3, 1], { maxIterations: 1 }),
    tl.curveFit(CURVES.eckerle, fits.eckerle.x, fits.eckerle.y, [1, 1, 5000]),
  ];
  assert.deepEqual(
    failures.map((it) => it.converged),
    failures.map(() => false),
  );
});

leakTest('curveFit has no covariance for parameters that the data do not determine', (tl) => {
  const fit = tl.curveFit((x, [a, b]) => x.mul(a.add(b)), [1, 2, 3], [2, 4.1, 6], [0, 0]);
  assert.ok(fit.converged);
  assert.deepEqual([...new Set(fit.covariance.data())], [Number.POSITIVE_INFINITY]);
});

leakTest('both refuse what they cannot fit', (tl) => {
  const refuses = (body, message) => assertFails(body, 'INVALID_ARGUMENT', message);
  refuses(() => tl.minimize((p) => p, [1, 2]), /one float, not float64 \[2\]/);
  refuses(() => tl.minimize((p) => p.log().sum(), [-1]), /finite at the start/);
  refuses(() => tl.minimize(rosenbrock, [1, 2], { bounds: [[1, 0]] }), /from 1 to 0/);
  refuses(() => tl.curveFit(decay, [1, 2], [1, Number.NaN], [1, 1, 1]), /y must hold finite/);
  refuses(() => tl.curveFit((x, a, b) => x.mul(a).add(b), [1, 2], [1, 2], [1, 1]), /one tensor/);
  refuses(() => tl.curveFit(decay, [[1], [2]], [1, 2], [1, 1, 1]), /\[2,1\], but y is/);
});

leakTest('a fall that ends in overflow has not converged', (tl) => {
  assert.equal(tl.minimize((p) => p.square().sum().neg(), [1, 2]).converged, false);
});

leakTest('a flat minimum at zero is found in few steps', (tl) => {
  const { x, converged, iterations } = tl.minimize((p) => p.pow(4).sum(), [1, 2]);
  assert.ok(converged && iterations < 500, `${converged} after ${iterations}`);
  assertClose(x.data(), [0, 0], 1e-8);
});

leakTest('a parameter with hardly any effect at the start does not hold up a fit', (tl) => {
  const logistic = (x, [top, rate, middle]) => x.sub(middle).mul(rate).sigmoid().mul(top);
  const x = tl.range(0, 5000, 100);
  const fit = tl.curveFit(logistic, x, logistic(x, [1, 0.01, 2000]), [1, 1, 1900]);
  assert.ok(fit.converged);
  // SciPy's, on the same plateau of the rate.
  assertClose(fit.parameters.at(0).data(), [0.967861216], 1e-8);
});

leakTest('a gap in x is named', (tl) => {
  const fit = () => tl.curveFit((x, p) => x.mul(p), [1, null, 3], [2, 3, 4], [1]);
  assertFails(fit, 'INVALID_ARGUMENT', /x must hold finite numbers/);
});
