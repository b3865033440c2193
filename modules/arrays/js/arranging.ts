// NumPy's ways to pick and rearrange elements.
import { DTYPES, isInteger } from '../../../js/base/dtypes.js';
import { checkWhole, invalid } from '../../../js/base/errors.js';
import { allAxes, axisOf, describe, lengthOf, shapeFrom } from '../../../js/functions/axes.js';
import { promote } from '../../../js/functions/elementwise/promotion.js';
import { asIndices } from '../../../js/functions/movement/arguments.js';
import { broadcastTo } from '../../../js/functions/movement/arranging.js';
import { concat } from '../../../js/functions/movement/joining.js';
import { expandDims, flatten } from '../../../js/functions/movement/shapes.js';
import { apply } from '../../../js/functions/reductions/arguments.js';
import { isWeak, toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { Like, TensorLike } from '../../../js/tensor/types.js';
import { searchSorted, sort } from '../../statistics/js/order.js';

type Size = number | Tensor;

const sizesOf = (x: Tensor): Size[] => allAxes(x).map((axis) => lengthOf(x, axis));

/** Arithmetic on sizes, which a trace may not know. */
const onSizes = (op: string, a: Size, b: Size): Tensor => run(op, [a, b], { T: 'int32' });

const positionsBelow = (count: Size): Tensor => run('Range', [0, count, 1], { Tidx: 'int32' });

/** With no axis, the elements as a vector. */
const alongAxis = (x: TensorLike, axis?: number): [Tensor, number] => {
  const input: Tensor = axis === undefined ? flatten(x) : toTensor(x);
  return [input, axisOf(input, axis ?? 0)];
};

/**
 * For each position of `indices`, the element that it names along an axis; the other axes
 * broadcast. It applies what `argSort` or `topk` gives. With no axis, `x` is flattened.
 * @example
 * tl.takeAlongAxis([[10, 30, 20], [60, 40, 50]], [[1], [-3]], 1); // [[30], [60]]
 */
export function takeAlongAxis<X extends TensorLike>(
  x: X,
  indices: TensorLike,
  axis?: number,
): Like<X> {
  const [input, along] = alongAxis(x, axis);
  const positions = toTensor(asIndices(indices), isWeak(indices) ? DTYPES.int64 : undefined);
  if (positions.rank !== input.rank) {
    invalid(`indices ${describe(positions)} must have the rank of ${describe(input)}`);
  }
  const [own, given] = [input.staticShape, positions.staticShape];
  const fits = own.every(
    (size, i) => i === along || size === 1 || (size !== null && size === given[i]),
  );
  const others = (): unknown => shapeFrom(sizesOf(input).with(along, 1));
  const spread = fits
    ? positions
    : apply('BroadcastTo', positions, apply('BroadcastArgs', apply('Shape', positions), others()));
  return run('GatherElements', [input, spread], { axis: along });
}

/**
 * Each slice along an axis, `counts` times in a row: one count, or one for each. With no axis, `x`
 * is flattened.
 * @example
 * tl.repeat([1, 2], 2); // [1, 1, 2, 2]
 * tl.repeat([[1, 2], [3, 4]], [0, 2], 0); // [[3, 4], [3, 4]]
 */
export function repeat<X extends TensorLike>(x: X, counts: TensorLike, axis?: number): Like<X> {
  const [input, along] = alongAxis(x, axis);
  const sizes = sizesOf(input);
  if (typeof counts === 'number') {
    checkWhole('counts', counts, 0);
    const multiples = [...sizes.map(() => 1), 1].with(along + 1, counts);
    const tiled = apply('Tile', apply('ExpandDims', input, along + 1), multiples);
    const length = sizes[along];
    const total = typeof length === 'number' ? length * counts : onSizes('Mul', length, counts);
    return apply('Reshape', tiled, shapeFrom(sizes.with(along, total)));
  }
  if (!isWeak(counts) && !isInteger(toTensor(counts).type)) invalid('counts must be integers');
  const each = apply('BroadcastTo', toTensor(counts, DTYPES.int64), shapeFrom([sizes[along]]));
  return apply('GatherV2', input, apply('RepeatedPositions', each), along);
}

/**
 * Moves one axis or several to new places, and keeps the order of the rest.
 * @example
 * tl.moveAxis(tl.zeros([2, 3, 4]), 0, -1).shape; // [3, 4, 2]
 */
export function moveAxis<X extends TensorLike>(
  x: X,
  source: number | readonly number[],
  destination: number | readonly number[],
): Like<X> {
  const input = toTensor(x);
  const [from, to] = [source, destination].map((axes) =>
    [axes].flat().map((axis) => axisOf(input, axis)),
  );
  if ([from, to].some((axes) => axes.length !== from.length || new Set(axes).size < axes.length)) {
    invalid(
      `source [${source}] and destination [${destination}] must name as many axes, each once`,
    );
  }
  const rest = allAxes(input).filter((axis) => !from.includes(axis));
  return apply(
    'Transpose',
    input,
    allAxes(input).map((axis) => from[to.indexOf(axis)] ?? rest.shift()),
  );
}

function triangle(x: TensorLike, k: number, upper: boolean): Tensor<never> {
  let input = toTensor(x);
  // As in NumPy, a vector is every row of a square.
  if (input.rank === 1)
    input = apply('BroadcastTo', input, shapeFrom(Array(2).fill(lengthOf(input, 0))));
  return run('Triangle', [input, k], { upper });
}

/**
 * The matrices of the last two axes, with zeros above the diagonal that is `k` above the main one.
 * @example
 * tl.tril([[1, 2], [3, 4]]); // [[1, 0], [3, 4]]
 */
export const tril = <X extends TensorLike>(x: X, k = 0): Like<X> => triangle(x, k, false);

/**
 * The same with zeros below that diagonal.
 * @example
 * tl.triu([[1, 2], [3, 4]], 1); // [[0, 2], [0, 0]]
 */
export const triu = <X extends TensorLike>(x: X, k = 0): Like<X> => triangle(x, k, true);

export interface DiagonalOptions {
  /** How far above the main diagonal it lies. */
  readonly offset?: number;
  /** The axes of the rows and the columns: 0 and 1 unless set. */
  readonly axis1?: number;
  readonly axis2?: number;
}

/**
 * The diagonal of two axes, as a new last axis in their place. A number is the offset.
 * @example
 * tl.diagonal([[1, 2], [3, 4]]); // [1, 4]
 * tl.diagonal([[1, 2], [3, 4]], { offset: -1 }); // [3]
 */
export function diagonal<X extends TensorLike>(
  x: X,
  options: number | DiagonalOptions = {},
): Like<X> {
  const {
    offset = 0,
    axis1 = 0,
    axis2 = 1,
  } = typeof options === 'number' ? { offset: options } : options;
  if (!Number.isInteger(offset)) invalid(`offset must be a whole number, not ${offset}`);
  const input = toTensor(x);
  if (axisOf(input, axis1) === axisOf(input, axis2)) invalid('axis1 and axis2 must differ');
  const isLast = axisOf(input, axis1) === input.rank - 2 && axisOf(input, axis2) === input.rank - 1;
  const matrices = isLast ? input : moveAxis(input, [axis1, axis2], [-2, -1]);
  const sizes = sizesOf(matrices);
  const [rows, columns] = sizes.splice(-2);
  const [down, across] = [-offset, offset].map((it) => Math.max(0, Math.min(it, 2 ** 31 - 1)));
  const count = onSizes('Minimum', onSizes('Sub', rows, down), onSizes('Sub', columns, across));
  const steps = positionsBelow(onSizes('Maximum', count, 0));
  const places = onSizes(
    'AddV2',
    onSizes('Mul', onSizes('AddV2', steps, down), columns),
    onSizes('AddV2', steps, across),
  );
  const flat = apply('Reshape', matrices, shapeFrom([...sizes, onSizes('Mul', rows, columns)]));
  return apply('GatherV2', flat, places, -1);
}

/**
 * Whether each element is among `values`, which may be numbers or strings. NaN is among none.
 * @example
 * tl.isIn([1, 2, 3], [3, 1]); // [true, false, true]
 */
export function isIn(x: TensorLike, values: TensorLike): Tensor<'bool'> {
  const [input, given] = promote([x, values]).map((it) =>
    it.dtype === 'bool' ? toTensor(it, DTYPES.int8) : it,
  );
  const sorted = sort(flatten(given));
  const places = searchSorted(sorted, input);
  // One more value, for the places past the end.
  const padded = apply(
    'PadV2',
    sorted,
    [[0, 1]],
    toTensor(input.dtype === 'string' ? '' : 0, input.type),
  );
  const isInside = apply('Less', places, lengthOf(sorted, 0));
  return apply('LogicalAnd', isInside, apply('Equal', apply('GatherV2', padded, places, 0), input));
}

/**
 * The coordinates of a grid. With 'xy' indexing `x` runs along the rows; with 'ij', down the columns.
 * @example
 * tl.meshgrid([1, 2], [3, 4])[0]; // [[1, 2], [1, 2]]
 */
export function meshgrid<X extends TensorLike = never, Y extends TensorLike = never>(
  x?: X,
  y?: Y,
  options?: { indexing?: 'xy' | 'ij' },
): Like<X | Y>[] {
  const indexing = options?.indexing ?? 'xy';
  if (x === undefined || y === undefined) return x === undefined ? [] : [flatten(x)];
  const lines: Tensor[] = [flatten(x), flatten(y)];
  const down = indexing === 'xy' ? 1 : 0;
  const shape = concat([down, 1 - down].map((i) => run('Shape', [lines[i]])));
  return lines.map(
    (line, i) => broadcastTo(i === down ? expandDims(line, 1) : line, shape) as never,
  );
}
