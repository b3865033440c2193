// Traced graphs that cover what the writer has to get right, each with feeds.
import { TENSOR_DTYPES } from '../../scripts/enums.mjs';

const ramp = (tl, shape, dtype = 'float32') => {
  const length = shape.reduce((a, b) => a * b, 1);
  return tl.tensor(
    Array.from({ length }, (_, i) => Math.sin(i)),
    shape,
    dtype,
  );
};
const floats = (...shape) => ({ dtype: 'float32', shape });

export const TRACED = {
  network(tl) {
    const body = ({ image }) => {
      const features = tl.conv2d(image, ramp(tl, [3, 3, 2, 4]), 2, 'same').relu();
      const scores = features
        .mean([1, 2])
        .matMul(ramp(tl, [4, 3]))
        .softmax();
      return { scores, best: scores.argMax(1) };
    };
    const graph = tl.trace(body, { image: floats('N', 'H', null, 2) });
    return { graph, feeds: { image: ramp(tl, [2, 5, 6, 2]) } };
  },
  volumes(tl) {
    const body = ({ x }) => {
      const features = x.conv3d(ramp(tl, [2, 3, 3, 2, 4]), 1, 'same');
      const small = features.maxPool3d(2, 2, 'same').avgPool3d(2, 1, 1);
      return { y: small.conv3dTranspose(ramp(tl, [2, 2, 2, 1, 4]), [1, 6, 8, 8, 1], 2, 'valid') };
    };
    const shape = [1, 4, 5, 6, 2];
    return { graph: tl.trace(body, { x: floats(...shape) }), feeds: { x: ramp(tl, shape) } };
  },
  images(tl) {
    const body = ({ x }) => ({
      ...x.dilation2d(ramp(tl, [2, 2, 3]), 1, 'same').maxPoolWithArgmax(2, 2, 'same'),
      normal: x.localResponseNormalization(1, 2, 0.5, 0.75),
      large: x.resizeBicubic([7, 9], false, true),
      turned: tl.image.rotateWithOffset(x, 0.4, [1, 2, 3]),
    });
    const graph = tl.trace(body, { x: floats('N', 'H', 'W', 3) });
    return { graph, feeds: { x: ramp(tl, [2, 5, 6, 3]) } };
  },
  labels(tl) {
    const body = ({ x }) => ({
      counts: tl.denseBincount(x, null, 3),
      dense: tl.sparseToDense(x, 5, [3, 3]),
      confusion: tl.confusionMatrix(...x.unstack(1), 3),
    });
    const graph = tl.trace(body, { x: { dtype: 'int32', shape: ['N', 2] } });
    return { graph, feeds: { x: tl.tensor([2, 1, 0, 0, 1, 2], [3, 2], 'int32') } };
  },
  scan(tl) {
    const decay = ramp(tl, [3]);
    const step = (state, frame) => state.mul(decay).add(frame).tanh();
    const body = ({ x }) => ({ y: tl.scan(step, x, tl.zeros([3], 'float32')) });
    return { graph: tl.trace(body, { x: floats('T', 3) }), feeds: { x: ramp(tl, [6, 3]) } };
  },
  search(tl) {
    const table = ramp(tl, [1024, 64]).mul(100).cast('int8');
    const graph = tl.trace(({ x }) => ({ scores: tl.dot(table, x) }), { x: floats(64) });
    return { graph, feeds: { x: ramp(tl, [64]) }, atol: 0.01 };
  },
  linalg(tl) {
    const body = ({ a, b }) => ({
      solved: tl.linalg.solve(a, b),
      shared: tl.linalg.solve(ramp(tl, [3, 3]).add(tl.eye(3)), a),
      fitted: tl.linalg.lstsq(a, b),
      pseudo: tl.linalg.pinv(a),
      rank: tl.linalg.matrixRank(a),
      nuclear: tl.norm(a, 'nuc', [1, 2]),
      values: tl.linalg.eigh(a).values,
      line: tl.polyfit([2020, 2021, 2023], b, 1),
    });
    const graph = tl.trace(body, { a: floats('N', 3, 3), b: floats(3) });
    return { graph, feeds: { a: ramp(tl, [2, 3, 3]).add(tl.eye(3)), b: ramp(tl, [3]) } };
  },
  integers(tl) {
    const body = ({ x }) => ({ sum: x.sum(1, true), mean: x.mean(), count: x.greater(9).sum(0) });
    const graph = tl.trace(body, { x: { dtype: 'uint8', shape: ['N', 2] } });
    return { graph, feeds: { x: tl.tensor([200, 100, 3, 255], [2, 2], 'uint8') } };
  },
  dashboard(tl) {
    const body = ({ x }) => ({
      score: x.sub(tl.rollingMean(x, 3)).div(tl.rollingStd(x, 3)),
      range: tl
        .rollingMax(x, 2, 0, { minPeriods: 1 })
        .sub(tl.rollingMin(x, 2))
        .add(tl.rollingSum(x, 2)),
      smooth: tl.ewm(tl.fillForward(x), 0.25),
      sorted: tl.sort(x, 0),
      order: tl.argSort(x, 0),
      median: tl.quantile(x, 0.5, 0),
      totals: tl.stack([tl.nanSum(x), tl.nanMin(x), tl.nanMax(x)]),
    });
    return { graph: tl.trace(body, { x: floats('T', 2) }), feeds: { x: ramp(tl, [7, 2]) } };
  },
  names(tl) {
    const body = ({ 'größe in cm': x }) => ({ _twice: x.add(x), x, 'a:b': x, again: x });
    const graph = tl.trace(body, { 'größe in cm': floats() });
    return { graph, feeds: { 'größe in cm': tl.scalar(2, 'float32') } };
  },
  constants(tl) {
    const reals = TENSOR_DTYPES.filter((dtype) => !/complex|string/.test(dtype));
    const constants = reals.map((dtype) => [dtype, tl.tensor([[1, 0]], null, dtype)]);
    const body = () => ({
      ...Object.fromEntries(constants),
      complex: tl.complex([1, 2], [3, 4]),
      words: tl.tensor(['', 'two', 'three']),
      empty: tl.zeros([2, 0]),
    });
    return { graph: tl.trace(body, {}), feeds: {} };
  },
};
