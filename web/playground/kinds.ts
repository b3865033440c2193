// Pictures and tables. Any result can be made into either, so that any recipe can follow any other.
import type { Context, Tensor } from 'tensorlet';
import * as recipes from './recipes.js';

export type Kind = 'picture' | 'table';

/** The titles of the recipes for each kind. */
export const RECIPES: Record<Kind, Record<string, keyof typeof recipes>> = {
  picture: {
    Grey: 'grey',
    Blur: 'blur',
    Edges: 'edges',
    Invert: 'invert',
    Threshold: 'threshold',
    Mirror: 'mirror',
    Shrink: 'shrink',
    'Sort rows': 'sortRows',
  },
  table: {
    'Rolling mean': 'rollingMean',
    Difference: 'difference',
    PCA: 'principalComponents',
    'Trend fit': 'trend',
    'Low-pass filter': 'lowPass',
    'Group by': 'groupBy',
    Correlation: 'correlation',
  },
};

export const hasChannels = (x: Tensor): boolean => x.rank === 3 && x.dim(2) <= 4;

/** Finite values, or NaN. A complex value stands for its magnitude. */
function realsOf(tl: Context, x: Tensor, dtype: 'float32' | 'float64'): Tensor {
  if (x.dtype === 'string' || !x.size) throw new Error('The last result has no numbers: undo it');
  const reals = (x.dtype.startsWith('complex') ? x.abs() : x).cast(dtype);
  return tl.where(reals.isFinite(), reals, Number.NaN);
}

/** `[rows, columns]`, where the columns are the last axis. */
export const asTable = (tl: Context, x: Tensor): Tensor<'float64'> =>
  realsOf(tl, x, 'float64').reshape([-1, x.rank > 1 ? x.dim(x.rank - 1) : 1]) as Tensor<'float64'>;

export const rangeOf = (x: Tensor): number[] =>
  [x.nanMin(), x.nanMax()].map((it) => Number(it.item()));

/** `[height, width, channels]` from 0 to 255, and the values that became black and white. */
export function asPicture(tl: Context, x: Tensor): { pixels: Tensor; scale: number[] } {
  const shape = hasChannels(x) ? x.shape : [x.rank > 1 ? x.dim(0) : 1, -1, 1];
  const values = realsOf(tl, x, 'float32').reshape(shape);
  const [low, high] = rangeOf(values);
  // A mean of 255s may round to a little more.
  const isUsual = !(low < 0 || high > 255.5);
  const white = high <= 1 && x.dtype !== 'uint8' ? 1 : 255;
  const scale = isUsual ? [0, white] : [Math.min(low, 0), Math.max(high, 0)];
  return { pixels: values.sub(scale[0]).mul(255 / (scale[1] - scale[0])), scale };
}

export function applyRecipe(
  tl: Context,
  kind: Kind,
  name: keyof typeof recipes,
  x: Tensor,
): unknown {
  // biome-ignore lint/performance/noDynamicNamespaceImportAccess: every recipe is used
  return recipes[name](tl, kind === 'picture' ? asPicture(tl, x).pixels : asTable(tl, x));
}
