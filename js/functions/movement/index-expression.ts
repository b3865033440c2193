// Reads NumPy's index expressions, such as `[1:-1, ..., None, [2, 0]]`.
import { shapeText } from '../../base/dimensions.js';
import { DTYPES, isInteger } from '../../base/dtypes.js';
import { invalid, mustBe } from '../../base/errors.js';
import { isWeak, toTensor } from '../../tensor/convert.js';
import { run } from '../../tensor/dispatch.js';
import { Tensor } from '../../tensor/tensor.js';
import type { TensorLike } from '../../tensor/types.js';
import { lengthOf } from '../axes.js';
import { weakType } from '../elementwise/promotion.js';
import { asIndices } from './arguments.js';
import { mergeMasked } from './masks.js';

/** A position, a slice or `'...'` as text, null for a new axis, positions, or a mask. */
export type Index = TensorLike | null;

type Slice = readonly [begin?: number, end?: number, step?: number];
/** What indexes one axis, or null for a new one. A tensor holds positions from the start. */
export type Part = number | Slice | Tensor | null;

export const WHOLE: Slice = [];
const ELLIPSIS = '...';
const SLICE = /^\s*([+-]?\d+)?\s*:\s*([+-]?\d+)?\s*(?::\s*([+-]?\d+)?\s*)?$/;

export const isArray = (part: unknown): part is Tensor => part instanceof Tensor;
export const isMask = (part: unknown): part is Tensor => isArray(part) && part.dtype === 'bool';
export const keepsAll = (part: Part): boolean => part === WHOLE || isArray(part);

function readText(text: string): Slice | typeof ELLIPSIS {
  if (text === ':') return WHOLE;
  if (text === ELLIPSIS) return text;
  const bounds =
    SLICE.exec(text) ?? mustBe('text in an index', "a slice such as '1:-1', or '...'", text);
  return bounds.slice(1).map((bound) => bound && Number(bound)) as [];
}

export function readIndex(index: unknown): Part | typeof ELLIPSIS {
  if (typeof index === 'string') return readText(index);
  if (index === null || Number.isSafeInteger(index)) return index as number | null;
  if (typeof index === 'number') mustBe('an index', 'a whole number', index);
  const array = toTensor(index, isWeak(index) ? (weakType(index) ?? DTYPES.int64) : undefined);
  if (array.dtype === 'bool' || isInteger(array.type)) return array;
  return invalid(`an index must hold integers or bools, not ${array.dtype}: cast it`);
}

/** Counts negative positions from the end. One that is out of range stays so, for the op to name. */
function fromStart(array: Tensor, x: Tensor, axis: number): Tensor {
  const positions = asIndices(array) as Tensor;
  const mayBeNegative =
    positions.traced || Number(run('Min', [run('Reshape', [positions, [-1]]), 0])) < 0;
  if (array.type.kind === 'u' || !mayBeNegative) return positions;
  const wrapped = run('AddV2', [positions, toTensor(lengthOf(x, axis), positions.type)]);
  const wraps = run('LogicalAnd', [run('Less', [positions, 0]), run('GreaterEqual', [wrapped, 0])]);
  return run('SelectV2', [wraps, wrapped, positions]);
}

export interface Selection {
  /** What is indexed, with the axes of each mask merged into one. */
  readonly source: Tensor;
  /** They cover every axis of the source. */
  readonly parts: readonly Part[];
  /** Whether a slice, a new axis or `...` stands between two positions or arrays of them. */
  readonly isSplit: boolean;
}

type Entry = ReturnType<typeof readIndex>;

const axesOf = (entry: Entry): number =>
  entry === null || entry === ELLIPSIS ? 0 : isMask(entry) ? entry.rank : 1;

export function select(x: Tensor, entries: readonly Entry[]): Selection {
  const covered = entries.reduce((sum: number, entry) => sum + axesOf(entry), 0);
  let spare = x.rank - covered;
  if (spare < 0) invalid(`${covered} indices are too many for ${shapeText(x.staticShape)}`);
  if (entries.indexOf(ELLIPSIS) !== entries.lastIndexOf(ELLIPSIS))
    invalid("'...' may stand only once");
  const parts: Part[] = [];
  let source = x;
  let axis = 0;
  let runs = 0;
  let picked = false;
  for (const entry of [...entries, ELLIPSIS] as const) {
    const picks = typeof entry === 'number' || isArray(entry);
    if (picks && !picked) runs++;
    picked = picks;
    if (entry === ELLIPSIS) {
      for (; spare; spare--, axis++) parts.push(WHOLE);
    } else if (isMask(entry)) {
      const [merged, positions] = mergeMasked(source, entry, axis++);
      source = merged;
      parts.push(positions);
    } else {
      parts.push(isArray(entry) ? fromStart(entry, source, axis) : entry);
      axis += axesOf(entry);
    }
  }
  return { source, parts, isSplit: runs > 1 };
}

/** Runs StridedSlice, or an op with its arguments and more. Axes that arrays index are kept whole. */
export function runSliced(
  op: string,
  x: Tensor,
  parts: readonly Part[],
  ...more: Tensor[]
): Tensor {
  const lists: number[][] = [[], [], []];
  const masks = { begin_mask: 0, end_mask: 0, new_axis_mask: 0, shrink_axis_mask: 0 };
  for (const [i, part] of parts.entries()) {
    const isPosition = typeof part === 'number';
    const [begin, end, step] = isPosition ? [part, part + 1] : Array.isArray(part) ? part : WHOLE;
    if (part === null) masks.new_axis_mask |= 1 << i;
    if (isPosition) masks.shrink_axis_mask |= 1 << i;
    if (begin === undefined) masks.begin_mask |= 1 << i;
    if (end === undefined) masks.end_mask |= 1 << i;
    lists[0].push(begin ?? 0);
    lists[1].push(end ?? 0);
    lists[2].push(step ?? 1);
  }
  return run(op, [x, ...lists, ...more], masks);
}
