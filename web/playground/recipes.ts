// What the playground's buttons do. The page shows the body of each function.
import type { Context, Tensor } from 'tensorlet';

// For a picture, x is float32 [height, width, channels], from 0 to 255.

export function grey(_: Context, x: Tensor) {
  return x.mean(2, true);
}

export function blur(_: Context, x: Tensor) {
  return x.avgPool(9, 1, 'same');
}

export function edges(tl: Context, x: Tensor) {
  const taps = tl.tensor(Float32Array.of(0, 1, 0, 1, -4, 1, 0, 1, 0), [3, 3, 1, 1]);
  const filter = taps.tile([1, 1, x.dim(2), 1]);
  return x.depthwiseConv2d(filter, 1, 'same').abs().mul(4).minimum(255);
}

export function invert(tl: Context, x: Tensor) {
  return tl.sub(255, x);
}

export function threshold(_: Context, x: Tensor) {
  return x.greater(128);
}

export function mirror(_: Context, x: Tensor) {
  return x.reverse(1);
}

export function shrink(tl: Context, x: Tensor) {
  const half = (axis: number) => Math.ceil(x.dim(axis) / 2);
  return tl.image.resizeBilinear(x, [half(0), half(1)]);
}

export function sortRows(_: Context, x: Tensor) {
  return x.sort(1);
}

// For a table, x is float64 [rows, columns], and NaN is a gap.

export function rollingMean(_: Context, x: Tensor) {
  return x.rollingMean(50, { minPeriods: 1 });
}

export function difference(_: Context, x: Tensor) {
  return x.sub(x.shift());
}

export function principalComponents(tl: Context, x: Tensor) {
  const centred = x.sub(x.nanMean(0)).nanToNum();
  const { s, vt } = tl.linalg.svd(centred);
  const scores = centred.matMul(vt.transpose());
  return { scores, shareOfVariance: s.square().divNoNan(s.square().sum()) };
}

export function trend(tl: Context, x: Tensor) {
  const t = tl.range(0, x.dim(0));
  const filled = x.fillLinear().fillForward().fillBackward().nanToNum();
  const [slope, intercept] = tl.polyfit(t, filled, 1).unstack();
  const line = t.expandDims(1).mul(slope).add(intercept);
  return { residuals: x.sub(line), line, slope };
}

export function lowPass(tl: Context, x: Tensor) {
  const filled = x.fillLinear().fillForward().fillBackward();
  const padlen = Math.min(x.dim(0) - 1, 100);
  return tl.signal.sosfiltfilt(tl.signal.butter(4, 0.02), filled, { axis: 0, padlen });
}

export function groupBy(tl: Context, x: Tensor) {
  // The mean of each column, by the quartile that the first is in.
  const first = x.gather(0, 1);
  const quartile = first.nanQuantile([0.25, 0.5, 0.75]).searchSorted(first);
  const { keys, values } = tl.groupBy(tl.where(first.isNaN(), first, quartile), x);
  return { means: values, quartiles: keys };
}

export function correlation(tl: Context, x: Tensor) {
  return tl.nanCorrcoef(x, undefined, false);
}
