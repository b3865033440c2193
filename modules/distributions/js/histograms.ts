import { DTYPES, type DTypeInfo } from '../../../js/base/dtypes.js';
import { mustBe } from '../../../js/base/errors.js';
import { asType } from '../../../js/functions/elementwise/promotion.js';
import { apply } from '../../../js/functions/reductions/arguments.js';
import { nanMax, nanMin } from '../../../js/functions/reductions/reductions.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run, runAll } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

const { float64, int32 } = DTYPES;

/** The least and the greatest value that is counted. */
export type BinRange = readonly [number | Date, number | Date] | Tensor;

/**
 * As NumPy's edges, which for narrow floats have the dtype of the values, so that a value that
 * looks like an edge is one. Ends that come from those values are stepped between in their dtype too.
 */
function equalEdges(ends: Tensor[], count: Tensor, type: DTypeInfo, fromValues: boolean): Tensor {
  const exact = apply('LinSpace', ...ends, count);
  if (type.kind !== 'f' || type.width === 8) return exact;
  if (!fromValues) return castTo(exact, type);
  const [first, last] = ends.map((end) => castTo(end, type));
  const bins = apply('Sub', count, 1);
  const step = apply('RealDiv', apply('Sub', last, first), castTo(bins, type));
  const places = castTo(run('Range', [0, bins, 1], { Tidx: 'int32' }), type);
  const starts = apply('Minimum', apply('AddV2', apply('Mul', places, step), first), last);
  return apply('ConcatV2', starts, apply('ExpandDims', last, 0), 0);
}

function edgesOf(input: Tensor, bins: unknown, range?: BinRange | null): Tensor<'float64'> {
  const given = asType(bins, float64);
  if (given.rank) return given as Tensor<'float64'>;
  const [low, high] = range
    ? runAll('Unpack', [asType(range, float64)], { num: 2 })
    : [nanMin(input), nanMax(input)].map((end) => castTo(end, float64));
  // No values count as lying at 0.5, and a range of one point is widened to 1.
  const some = range ? true : apply('LessEqual', low, high);
  const [from, to] = [low, high].map((end) => apply('SelectV2', some, end, 0.5));
  const margin = apply('Mul', castTo(apply('Equal', from, to), float64), 0.5);
  const count = apply('AddV2', toTensor(bins, int32), 1);
  const ends = [apply('Sub', from, margin), apply('AddV2', to, margin)];
  const edges = castTo(equalEdges(ends, count, input.type, !range), float64);
  return run('CheckNumerics', [edges], { message: 'the range of a histogram must be finite' });
}

/**
 * Counts the values into bins, as NumPy does, skipping NaN. `bins` is their edges, or a number of
 * equal ones over `range`, which is by default from the least value to the greatest.
 * @example
 * tl.histogram([0, 1, 1, 4], 2).counts; // [3, 1]
 * tl.histogram([0, 1, 1, 4], 2).edges; // [0, 2, 4]
 */
export function histogram(
  x: TensorLike,
  bins: TensorLike = 10,
  range?: BinRange,
): { counts: Tensor<'int32'>; edges: Tensor<'float64'> } {
  const input = toTensor(x);
  const edges = edgesOf(input, bins, range);
  return { counts: apply('Histogram', input, edges), edges };
}

/**
 * Counts the points (`x`, `y`) into a grid, with a row for each bin of `x`. `bins` is as for
 * `histogram`, or an array of two such, and `range` is one for each axis.
 * @example
 * tl.histogram2d([0, 1, 4], [0, 3, 3], [2, 3]).counts; // [[1, 0, 1], [0, 0, 1]]
 * tl.histogram2d([0, 1], [0, 3], 2, [[0, 2], [0, 8]]).yEdges; // [0, 4, 8]
 */
export function histogram2d(
  x: TensorLike,
  y: TensorLike,
  bins: TensorLike = 10,
  range?: readonly [BinRange | null, BinRange | null],
): { counts: Tensor<'int32'>; xEdges: Tensor<'float64'>; yEdges: Tensor<'float64'> } {
  if (range && (range.length !== 2 || range.some((each) => typeof each === 'number'))) {
    mustBe('range', '[[xLow, xHigh], [yLow, yHigh]]', range);
  }
  const values = [toTensor(x), toTensor(y)];
  const each = Array.isArray(bins) && bins.length === 2 ? bins : [bins, bins];
  const [xEdges, yEdges] = values.map((input, axis) => edgesOf(input, each[axis], range?.[axis]));
  return { counts: apply('Histogram2D', ...values, xEdges, yEdges), xEdges, yEdges };
}
