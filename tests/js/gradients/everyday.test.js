// The everyday functions are compositions of ops, and a gradient must find its way through each.
import { assertClose, assertFails, assertTensor, leakTest } from '../support/context.js';
import { weigh } from './support.js';

/** Each takes a 6 x 6 matrix. */
const functionsOf = (tl) => ({
  indexing: (x) => x.at([2, 0, 2], '::-2').with([0, ':'], x.at(1, 1)),
  masks: (x) => x.at(x.greater(0)),
  moments: (x) => tl.stack([x.std(0), x.nanVariance(1), x.logSumExp(0), x.nanMean(0), x.median(0)]),
  order: (x) => tl.concat([x.sort(), x.topk(2).values, x.cummax(1)], 1),
  norms: (x) => tl.stack([x.norm(), x.norm(1), x.norm(2, [0, 1]), x.hypot(2).sum()]),
  correlation: (x) => x.corrcoef().add(x.cov()),
  polynomials: (x) => tl.polyval(tl.polyfit(x.at(0), x.at(1), 2), x.at(2)),
  systems: (x) =>
    tl.linalg.solve(x, x.at(0)).add(tl.linalg.pinv(x)).add(tl.linalg.slogdet(x).logAbsDet),
  products: (x) =>
    tl
      .kron(x.at(':2'), x.at(':2', ':2'))
      .sum()
      .add(tl.cdist(x, x.add(1))),
  convolution: (x) => tl.conv1d(x, x.reshape([2, 6, 3]), 1, 'same').softmax(0),
  pooling: (x) => x.reshape([1, 6, 6, 1]).maxPool(2, 2, 'same').avgPool(2, 1, 1),
  series: (x) => x.rollingMean(3).fillBackward().add(x.ewm(0.3)).add(x.rollingMedian(2)).diff(),
  'centred windows of time': (x) => {
    const options = { times: [0, 1, 1, 3, 4, 8], center: true };
    return x.rollingMean(4, options).add(x.rollingMedian(2, options)).add(x.rollingStd(6, options));
  },
  "ONNX's resizing": (x) => {
    const attrs = { axis: -2, mode: 'nearest' };
    return tl.op('ResizeAxis', [x, 9n, 1.5, [0, 1]], attrs)[0];
  },
  stft: (x) => tl.signal.inverseStft(tl.signal.stft(x.flatten(), 8, 4, 8).square(), 8, 4, 8),
  welch: (x) => tl.signal.welch(x.flatten(), { nperseg: 8 }).power,
  hilbert: (x) => tl.signal.hilbert(x).abs(),
  sosfiltfilt: (x) => tl.signal.sosfiltfilt(tl.signal.butter(4, 0.3), x.flatten()),
  lfilter: (x) => tl.signal.lfilter(x.at(0), x.at(1, ':3').mul(0.1).add([1, 0, 0]), x.flatten()),
  resampling: (x) => tl.signal.resamplePoly(tl.signal.savgolFilter(x, 5, 2), 3, 2),
  losses: (x) => tl.losses.huberLoss(x.transpose(), x, x.abs(), 0.5, 'mean'),
});

for (const name of Object.keys(functionsOf())) {
  leakTest(`a gradient passes through ${name}`, (tl) => {
    const f = functionsOf(tl)[name];
    const noise = (shape, seed) => tl.randomNormal(shape, 0, 1, 'float64', seed);
    const [x, direction] = [noise([6, 6], 1), noise([6, 6], 2)];
    const value = (at) => {
      const y = f(at);
      return weigh(tl, y, noise(y.shape, 3));
    };
    const [after, before] = [1e-6, -1e-6].map((by) => value(x.add(direction.mul(by))).item());
    assertClose(
      tl.grad(value)(x).mul(direction).sum().data(),
      [(after - before) / 2e-6],
      1e-7,
      1e-5,
    );
  });
}

leakTest('logAddExp has its slope and its curvature where its arguments are equal', (tl) => {
  const softplus = (x) => tl.logAddExp(0, x);
  assertTensor(tl.grad(softplus)([0, -Infinity, Infinity]), [0.5, 0, 1]);
  assertTensor(tl.grad(tl.grad(softplus))(0), 0.25);
  const equal = [3, 1000, -Infinity];
  for (const slope of tl.grads(tl.logAddExp)([tl.tensor(equal), tl.tensor(equal)])) {
    assertTensor(slope, [0.5, 0.5, 0.5]);
  }
});

leakTest('the powers of a polynomial have their derivatives at 0', (tl) => {
  const polynomial = (x) => x.pow([0, 1, 2]).mul([7, 5, 3]);
  assertTensor(tl.grad(polynomial)(0), 5);
  assertTensor(tl.grad(tl.grad(polynomial))(0), 6);
});

leakTest('a running product has its second derivatives where two factors are 0', (tl) => {
  const slope = tl.grad((x) => x.cumprod().at(-1));
  assertTensor(tl.grad((x) => slope(x).at(0))([0, 3, 0]), [0, 0, 3]);
  assertTensor(tl.grad((x) => slope(x).at(2))([0, 3, 0]), [3, 0, 0]);
});

leakTest('a running product has every derivative, however many factors are 0', (tl) => {
  const along = (f, i) => (x) => tl.grad(f)(x).at(i);
  for (const reverse of [false, true]) {
    for (const exclusive of [false, true]) {
      // The product of the middle four, since the factors at the ends are 1.
      const product = (x) => x.cumprod(0, exclusive, reverse).at(reverse ? 0 : -1);
      for (const [i, j, k] of [
        [1, 3, 4],
        [1, 4, 3],
        [3, 1, 4],
        [3, 4, 1],
        [4, 1, 3],
        [4, 3, 1],
      ]) {
        const third = along(along(along(product, i), j), k);
        assertTensor(third([1, 0, 5, 0, 0, 1]), 5);
        assertTensor(along(third, 2)([1, 0, 5, 0, 0, 1]), 1);
      }
    }
  }
});

leakTest('a zero in a running product has its gradient along any axis, and if complex', (tl) => {
  const x = tl.tensor([
    [2, 0, 3],
    [0, 4, 5],
  ]);
  const slope = (axis) => tl.grad((it) => it.cumprod(axis).sum())(x);
  assertTensor(slope(0), [
    [1, 5, 6],
    [2, 0, 3],
  ]);
  assertTensor(slope(-1), [
    [1, 8, 0],
    [25, 0, 0],
  ]);
  // The slope of the first factor is 1 + b + bc + bcd = 1 + i + (-1 + 2i) + (-7 - i).
  const gradient = tl.grad((z) => z.cumprod().sum().real())(tl.complex([0, 0, 2, 1], [0, 1, 1, 3]));
  assertTensor(gradient.real(), [-7, 0, 0, 0]);
  assertTensor(gradient.imag().at(0), -2);
});

leakTest('factors that would overflow after two zeros spoil no gradient', (tl) => {
  const x = tl.tensor([0, 0, ...Array(500).fill(5)]);
  for (const dtype of ['float32', 'float64']) {
    const gradient = tl.grad((it) => it.cumprod().sum())(x.cast(dtype));
    assertTensor(gradient, [1, ...Array(501).fill(0)]);
  }
});

leakTest('a perfect correlation has its second derivative, however it rounds', (tl) => {
  // For y = x + t·e, with e centred and orthogonal to x's deviations, r = 1 - t²·|e|² / 2|x|².
  for (let scale = 1; scale <= 40; scale++) {
    const x = tl.tensor([-1, 0, 1]).mul(scale / 7);
    const correlation = (t) => tl.corrcoef(x, x.add(t.mul([1, -2, 1]))).at(0, 1);
    assertClose(tl.grad(tl.grad(correlation))(0).data(), [-3 / (scale / 7) ** 2], 1e-9);
    assertTensor(tl.valueAndGrad(correlation)(0).value.lessEqual(1), true);
  }
});

leakTest('ewm has its derivatives where alpha is 0', (tl) => {
  const x = [NaN, 1, NaN, 2, 4];
  assertTensor(tl.grad((it) => tl.ewm(it, 0).nanSum())(x), [0, 4, 0, 0, 0]);
  // The sum is 4 + 5 alpha - alpha ** 2.
  const sum = (alpha) => tl.ewm(x, alpha).nanSum();
  assertTensor(tl.grad(sum)(0), 5);
  assertTensor(tl.grad(tl.grad(sum))(0), -2);
});

leakTest('a gap gets no gradient, and spoils no other', (tl) => {
  const x = [1, NaN, 5, 3];
  assertClose(
    tl
      .grad((it) => it.nanVariance())(x)
      .data(),
    [-4 / 3, 0, 4 / 3, 0],
    1e-12,
  );
  assertClose(
    tl
      .grad((it) => it.nanStd(0, { ddof: 1 }))(x)
      .data(),
    [-0.5, 0, 0.5, 0],
    1e-12,
  );
});

leakTest('each row gets the gradient of its own group, whatever the keys or times are', (tl) => {
  const gradientOf = (summarise) => tl.grad((x) => summarise(x).mul([10, 20]))([1, 2, 3, 4]);
  const grouped = (keys) => gradientOf((x) => tl.groupBy(keys, x, 'sum').values);
  const far = 2n ** 60n;
  assertTensor(grouped(['b', 'a', 'b', 'a']), [20, 10, 20, 10]);
  assertTensor(grouped([far + 1n, far, far, far + 1n]), [20, 10, 10, 20]);
  assertTensor(grouped([Infinity, NaN, -Infinity, Infinity]), [20, 0, 10, 20]);
  const times = [far + 1023n, -(2n ** 63n), far + 1024n, far];
  for (const grid of [1024n, [far, far + 1024n, far + 2048n]]) {
    assertTensor(
      gradientOf((x) => tl.resample(x, times, grid, 'mean')),
      [5, 0, 20, 5],
    );
  }
  assertTensor(tl.grad((x) => tl.groupBy([NaN], x, 'sum').values)([1]), [0]);
});

leakTest('a gradient passes through a filter of a thousand sections', (tl) => {
  const sections = tl.tensor([[1, 0, 0, 1, 0, 0]]).tile([1000, 1]);
  const gradient = tl.grad((it) => tl.signal.sosfilt(it, [1, 2, 3]))(sections);
  assertTensor(gradient, Array(1000).fill([6, 3, 1, -6, -3, -1]));
});

leakTest('pinv has its gradient where singular values are equal', (tl) => {
  const gradientOf = tl.grad((a) => tl.linalg.pinv(a).sum());
  assertClose(gradientOf(tl.eye(2)).data(), [-1, -1, -1, -1], 1e-12);
  assertClose(gradientOf(tl.eye(3, 2)).data(), [-1, -1, -1, -1, 1, 1], 1e-12);
  assertClose(gradientOf(tl.eye(2, 3)).data(), [-1, -1, 1, -1, -1, 1], 1e-12);
  const graph = tl.trace(({ a }) => ({ y: tl.linalg.pinv(a) }), { a: { shape: [2, 2] } });
  const throughGraph = tl.grad((a) => graph.run({ a }).y.sum());
  assertClose(throughGraph(tl.eye(2)).data(), [-1, -1, -1, -1], 1e-12);
  graph.dispose();
});

leakTest('the nearest rotation has its gradient at a rotation', (tl) => {
  const corner = (a) => {
    const { u, vt } = tl.linalg.svd(a);
    return u.matMul(vt).at(0, 1);
  };
  assertClose(tl.grad(corner)(tl.eye(2)).data(), [0, 0.5, -0.5, 0], 1e-12);
});

leakTest('a gradient through quantised values is an error, and not zero', (tl) => {
  const port = { dtype: 'int8', quantization: { scale: 0.5, zeroPoint: 0 } };
  const rounded = (x) => tl.dequantize(tl.quantize(x, port).reverse(), port);
  assertFails(() => tl.grad(rounded)([1, 2]), 'UNIMPLEMENTED', /of QuantizeLinear/);
  assertTensor(tl.grad((x) => x.mul(rounded(x.stopGradient())))([1, 2]), [2, 1]);
});

leakTest('the first, the last and the median of a group pass on its gradient', (tl) => {
  const gradientOf = (how) =>
    tl.grad((x) => tl.groupBy([...'aaaaab'], x, how).values.mul([10, 1]))([NaN, 7, 1, 9, 4, 2]);
  assertTensor(gradientOf('first'), [0, 10, 0, 0, 0, 1]);
  assertTensor(gradientOf('last'), [0, 0, 0, 0, 10, 1]);
  assertTensor(gradientOf('median'), [0, 5, 0, 0, 5, 1]);
});
