// NumPy's indexing, for reading and for writing, as slices, gathers and scatters.
import { toTensor } from '../../tensor/convert.js';
import { run } from '../../tensor/dispatch.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { Like, TensorLike } from '../../tensor/types.js';
import { allAxes } from '../axes.js';
import { inverseOf, transposed } from '../permuting.js';
import {
  type Index,
  isArray,
  isMask,
  keepsAll,
  type Part,
  readIndex,
  runSliced,
  type Selection,
  select,
  WHOLE,
} from './index-expression.js';
import { stack } from './joining.js';
import { checkMask } from './masks.js';
import { expandDims, reshapeAs } from './shapes.js';

const TAKES_EMPTY = { _takes_empty: true };

const sliced = (x: Tensor, parts: readonly Part[]): Tensor =>
  parts.every(keepsAll) ? x : runSliced('StridedSlice', x, parts);

/** The order of the axes of `x` in which `count` of them have gone from one place to another. */
function moved(x: Tensor, count: number, from: number, to: number): number[] {
  const order = allAxes(x);
  order.splice(to, 0, ...order.splice(from, count));
  return order;
}

/** The part of an expression that arrays make, on a source that has been sliced. */
interface Picks {
  readonly arrays: readonly Tensor[];
  /** Those that they index. */
  readonly axes: readonly number[];
  /** The rank of the shape that they broadcast to, and where that stands in the result. */
  readonly rank: number;
  readonly place: number;
}

function picksOf({ parts, isSplit }: Selection): Picks {
  const kept = parts.filter((part) => typeof part !== 'number');
  const arrays = kept.filter(isArray);
  const axes = kept.flatMap((part, axis) => (isArray(part) ? [axis] : []));
  const rank = Math.max(...arrays.map((array) => array.rank));
  return { arrays, axes, rank, place: isSplit ? 0 : axes[0] };
}

const indexedFirst = (x: Tensor, { axes }: Picks): number[] => [
  ...new Set([...axes, ...allAxes(x)]),
];

function tuplesOf({ arrays }: Picks): Tensor {
  const shapes = arrays.map((array): Tensor => run('Shape', [array]));
  const shape = shapes.reduce((a, b) => run('BroadcastArgs', [a, b]));
  return stack(
    arrays.map((array): Tensor => run('BroadcastTo', [array, shape])),
    -1,
  );
}

function gathered(x: Tensor, picks: Picks): Tensor {
  const { arrays, axes, rank, place } = picks;
  const isSingle = arrays.length === 1;
  const result = isSingle
    ? run('GatherV2', [x, arrays[0], axes[0]])
    : run('GatherNd', [transposed(x, indexedFirst(x, picks)), tuplesOf(picks)], TAKES_EMPTY);
  return transposed(result, moved(result, rank, isSingle ? axes[0] : 0, place));
}

/**
 * NumPy's `x[i, j, ...]`. An index is a position, a slice or `'...'` as text, null for a new axis,
 * a list or a tensor of positions, or a mask.
 * @example
 * const x = tl.tensor([[1, 2, 3], [4, 5, 6]]);
 * tl.at(x, -1); // [4, 5, 6]
 * x.at(':', '::2'); // [[1, 3], [4, 6]]
 * x.at([1, 0], [2, 0]); // [6, 1]
 * x.at(x.greater(4)); // [5, 6]
 */
export function at<X extends TensorLike>(x: X, ...indices: Index[]): Like<X> {
  const selection = select(toTensor(x), indices.map(readIndex));
  const { source, parts } = selection;
  const end = parts.findLastIndex(isArray) + 1;
  if (!end) return sliced(source, parts) as Like<X>;
  // Slicing the later axes waits for the gather, which mostly leaves much less to copy.
  const result = gathered(sliced(source, parts.slice(0, end)), picksOf(selection));
  const later = parts.slice(end);
  const earlier = result.rank - later.filter((part) => part !== null).length;
  return sliced(result, [...Array(earlier).fill(WHOLE), ...later]) as Like<X>;
}

function scattered(x: Tensor, picks: Picks, value: Tensor): Tensor {
  const order = indexedFirst(x, picks);
  const target = transposed(x, order);
  const tuples = tuplesOf(picks);
  const old = run('GatherNd', [target, tuples], TAKES_EMPTY);
  const placed = moved(old, picks.rank, 0, picks.place);
  const updates = runSliced('TensorStridedSliceUpdate', transposed(old, placed), [], value);
  // The op wants a list of tuples, even of one.
  const listed = [tuples, transposed(updates, inverseOf(placed))].map((it) => expandDims(it));
  const result = run('TensorScatterUpdate', [target, ...listed], TAKES_EMPTY);
  return transposed(result, inverseOf(order));
}

/**
 * A copy of `x` with `value`, which broadcasts, at the indices that `at` takes: NumPy's
 * `y = x.copy(); y[i, j] = value`. A value that an integer dtype cannot hold is an error.
 * @example
 * const x = tl.tensor([[1, 2], [3, 4]]);
 * tl.with(x, [':', 1], 0); // [[1, 0], [3, 0]]
 * x.with([x.greater(2)], -1); // [[1, 2], [-1, -1]]
 */
function withValue<X extends TensorLike>(
  x: X,
  indices: readonly Index[] | Index,
  value: TensorLike | null,
): Like<X> {
  const input = toTensor(x);
  const entries = Array.from(Array.isArray(indices) ? indices : [indices], readIndex);
  const update = toTensor(value, input.type);
  const [first] = entries;
  if (entries.length === 1 && isMask(first) && first.rank === input.rank && !update.rank) {
    checkMask(input, first, 0);
    return run('SelectV2', [first, update, input]);
  }
  const selection = select(input, entries);
  const { source, parts } = selection;
  const picks = picksOf(selection);
  const block = picks.arrays.length ? scattered(sliced(source, parts), picks, update) : update;
  const isAll = picks.arrays.length && parts.every(keepsAll);
  const result = isAll ? block : runSliced('TensorStridedSliceUpdate', source, parts, block);
  return (source === input ? result : reshapeAs(result, input)) as Like<X>;
}

export { withValue as with };
