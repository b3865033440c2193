// Hard matrices, and LAPACK's measures of error, which are worked out in complex128.
import assert from 'node:assert/strict';

export const DTYPES = ['float32', 'float64', 'complex64', 'complex128'];
export const isSingle = (dtype) => dtype === 'float32' || dtype === 'complex64';
export const epsilonOf = (dtype) => 2 ** (isSingle(dtype) ? -23 : -52);

export function toolsFor(tl) {
  const wide = (x) => x.cast(x.dtype.startsWith('complex') ? 'complex128' : 'float64');
  const adjoint = (x) => tl.conj(wide(x)).transpose();
  const times = (...factors) => factors.map(wide).reduce((a, b) => tl.matMul(a, b));
  const size = (x) => (x.size ? tl.norm(wide(x)).data()[0] : 0);
  const distance = (a, b) => size(wide(a).sub(wide(b)));
  const eye = (n) => tl.eye(n, n, undefined, 'float64');
  const table = (m, n, at) =>
    tl.tensor(
      Float64Array.from({ length: m * n }, (_, i) => at(Math.floor(i / n), i % n)),
      [m, n],
    );

  /** Fails unless `error` is within a few times n ε of `scale`. */
  function assertSmall(what, error, scale, n, dtype) {
    const ratio = error && error / scale / (Math.max(n, 4) * epsilonOf(dtype));
    assert.ok(ratio <= 4, `${what}: the error is ${ratio} n ε`);
  }

  function assertOrthonormal(what, q, n) {
    assertSmall(what, distance(times(adjoint(q), q), eye(q.shape[1])), 2, n, q.dtype);
  }

  /** By name, functions that make an m by n matrix. */
  function kindsOf(random, dtype) {
    const draw = (m, n) => table(m, n, () => 2 * random.next() - 1);
    const dense = (m, n) =>
      dtype.startsWith('complex') ? tl.complex(draw(m, n), draw(m, n)) : draw(m, n);
    const withValues = (value) => (m, n) => {
      const k = Math.min(m, n);
      const [u, v] = [m, n].map((rows) => tl.linalg.qr(dense(rows, k))[0]);
      return times(u.mul(table(1, k, (_, j) => value(j, k))), adjoint(m === n ? u : v));
    };
    const decades = isSingle(dtype) ? 12 : 40;
    const grades = (n) => table(1, n, (_, j) => 10 ** ((-decades * j) / n));
    const far = isSingle(dtype) ? 1e30 : 1e290;
    const kinds = {
      dense,
      'graded down': (m, n) => dense(m, n).mul(grades(n)).mul(grades(m).transpose()),
      'graded up': (m, n) => dense(m, n).mul(grades(n)).mul(grades(m).transpose()).reverse(),
      'graded values': withValues((j, k) => 10 ** ((-decades * j) / k)),
      clustered: withValues((j) => 1 + (j % 2) + j * epsilonOf(dtype)),
      'of low rank': withValues((j, k) => (j < k / 3 ? 1 + j / k : 0)),
      huge: (m, n) => dense(m, n).mul(far),
      tiny: (m, n) => dense(m, n).div(far),
      zero: (m, n) => table(m, n, () => 0),
      ones: (m, n) => table(m, n, () => 1),
      identity: (m, n) => table(m, n, (i, j) => +(i === j)),
      cycle: (m, n) => table(m, n, (i, j) => +(i === (j + 1) % m)),
      Jordan: (m, n) => table(m, n, (i, j) => +(i === j || i === j + 1)),
      Wilkinson: (m, n) =>
        table(m, n, (i, j) => (i === j ? Math.abs(10 - (i % 21)) : +(Math.abs(i - j) === 1))),
      sparse: (m, n) => table(m, n, () => (random.next() < 1.5 / n ? random.integer(-2, 2) : 0)),
    };
    return Object.entries(kinds).map(([name, make]) => [name, (m, n) => make(m, n).cast(dtype)]);
  }

  return {
    wide,
    adjoint,
    times,
    size,
    distance,
    eye,
    table,
    assertSmall,
    assertOrthonormal,
    kindsOf,
  };
}
