// Which dtype values of different dtypes meet in: NumPy 2's rules, with plain values weakly typed.

import {
  DTYPES,
  type DTypeInfo,
  holds,
  isInexact,
  isInteger,
  promoteTypes,
} from '../../base/dtypes.js';
import { flatten, naturalType } from '../../base/values.js';
import { current } from '../../lifetimes/runtime.js';
import { castTo, isWeak, toTensor } from '../../tensor/convert.js';
import { Tensor } from '../../tensor/tensor.js';

export const isTensor = (value: unknown): value is Tensor => value instanceof Tensor;

/** What values are brought together for. It decides when plain numbers widen the dtype beside them. */
export const enum Use {
  /** As `where` and `pad` do. Plain numbers may round to a float dtype, but not whole ones in arrays. */
  Picking,
  /** As `concat` does. Plain numbers are data, and keep every digit. */
  Joining,
  /** Plain numbers round to a float dtype, and make floats of integers under 64 bits. */
  Arithmetic,
}

const itemsOf = (value: unknown): unknown[] => flatten(value, false).items as unknown[];

/** Whether an integer dtype holds all of a weak value. */
export const holdsAll = (type: DTypeInfo, value: unknown): boolean =>
  itemsOf(value).every(
    (item) => item !== null && holds(type, typeof item === 'boolean' ? +item : (item as number)),
  );

/** Whether a float dtype would change a number that must stay as it is. */
function losesDigits(type: DTypeInfo, value: unknown, use: Use): boolean {
  const bytes = type.width / type.lanes;
  if (bytes === 8 || use === Use.Arithmetic || (use === Use.Picking && !Array.isArray(value))) {
    return false;
  }
  const items = itemsOf(value).map(Number);
  const rounded = toTensor(items, DTYPES[bytes === 2 ? 'float16' : 'float32']).data();
  return items.some(
    (item, i) =>
      !Object.is(item, rounded[i]) && (use === Use.Joining || Number.isSafeInteger(item)),
  );
}

/** The dtype of weak booleans, bigints or strings; undefined for plain numbers. */
export const weakType = (value: unknown): DTypeInfo | undefined =>
  typeof value === 'number' ? undefined : naturalType(flatten(value, false));

/** Tensors of all but the weak values. */
export const typed = (value: unknown): unknown =>
  value instanceof Tensor || isWeak(value) ? value : toTensor(value);

/** A value as a tensor of `type`. A weak value that an integer dtype cannot hold is an error. */
export function asType(value: unknown, type: DTypeInfo): Tensor {
  if (value instanceof Tensor) return castTo(value, type);
  return isWeak(value) ? toTensor(value, type) : castTo(toTensor(value), type);
}

/** The dtype in which values that went through `typed` meet. */
export function commonType(values: readonly unknown[], use = Use.Picking): DTypeInfo {
  let type: DTypeInfo | undefined;
  for (const value of values) {
    if (!isWeak(value)) type = promoteTypes(type ?? (value as Tensor).type, (value as Tensor).type);
  }
  const numbers: unknown[] = [];
  for (const value of values) {
    if (!isWeak(value)) continue;
    const own = weakType(value);
    if (!own) numbers.push(value);
    else if (
      !type ||
      type.kind === 'b' ||
      own.kind === 'S' ||
      (use === Use.Joining && isInexact(type) && own.kind !== 'b')
    ) {
      type = promoteTypes(type ?? own, own);
    }
  }
  const { defaultFloat } = current;
  if (!type) return defaultFloat;
  if (!numbers.length || type.kind === 'S') return type;
  const found = type;
  if (isInexact(found)) {
    const widens = numbers.some((value) => losesDigits(found, value, use));
    return widens ? promoteTypes(found, defaultFloat) : found;
  }
  const arithmetic = use === Use.Arithmetic;
  if (!isInteger(found) || (arithmetic && found.width < 8)) return defaultFloat;
  // In arithmetic a negative number beside uint64 is an error later, not a loss of digits.
  const stays = (value: unknown): boolean =>
    holdsAll(found, value) || (arithmetic && holdsAll(DTYPES.int64, value));
  return numbers.every(stays) ? found : defaultFloat;
}

/** Tensors of one dtype. */
export function promote(values: readonly unknown[], use = Use.Picking): readonly Tensor[] {
  const first = values[0] as Tensor;
  if (values.every((value) => isTensor(value) && value.type === first.type)) {
    return values as readonly Tensor[];
  }
  const given = values.map(typed);
  const type = commonType(given, use);
  return given.map((value) => asType(value, type));
}

export const tensorOf = (x: unknown): Tensor => (isTensor(x) ? x : promote([x])[0]);

/** A tensor of floats or complex numbers: integers and bools become `type`. */
export function toFloat(value: unknown, type = current.defaultFloat): Tensor {
  const x = tensorOf(value);
  return isInexact(x.type) || x.type.kind === 'S' ? x : castTo(x, type);
}
