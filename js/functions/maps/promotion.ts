// Which dtype values of different dtypes meet in: NumPy 2's rules, with plain values weakly typed.
import { castTo, isWeak, toTensor } from '../../core/convert.js';
import {
  ALL_DTYPES,
  DTYPES,
  type DTypeInfo,
  holds,
  isInexact,
  isInteger,
} from '../../core/dtypes.js';
import { invalid } from '../../core/errors.js';
import { current } from '../../core/runtime.js';
import { Tensor } from '../../core/tensor.js';
import { flatten, naturalType } from '../../core/values.js';

export const isTensor = (value: unknown): value is Tensor => value instanceof Tensor && !value.weak;

/** Whether NumPy calls the cast safe, as it does from 64-bit integers to float64. */
function fits(from: DTypeInfo, to: DTypeInfo): boolean {
  if (from === to || from.kind === 'b') return true;
  const [have, room] = [from.width / from.lanes, to.width / to.lanes];
  if (isInexact(from)) return isInexact(to) && to.lanes >= from.lanes && room >= have;
  if (isInexact(to)) return room > have || room === 8;
  return room > have && (to.kind === 'i' || from.kind === 'u');
}

/** NumPy's `promote_types`. */
export function promoteTypes(a: DTypeInfo, b: DTypeInfo): DTypeInfo {
  if (a === b) return a;
  if (a.kind === 'S' || b.kind === 'S') invalid(`${a.name} and ${b.name} have no common dtype`);
  if (fits(a, b)) return b;
  if (fits(b, a)) return a;
  return ALL_DTYPES.find((type) => fits(a, type) && fits(b, type)) as DTypeInfo;
}

/** Whether an integer dtype holds all of a weak value. Asking of a traced number ties the
 * trace to the answer, so that is done only where floats would lose digits. */
export function holdsAll(type: DTypeInfo, value: unknown): boolean {
  if (value instanceof Tensor) {
    return !isInexact(value.type) || (type.width === 8 && !!value.fits?.(type));
  }
  const items = flatten(value, false).items as number[];
  return items.every((item) => holds(type, typeof item === 'boolean' ? +item : item));
}

/** The dtype of weak booleans, bigints or strings; undefined for plain numbers. */
export function weakType(value: unknown): DTypeInfo | undefined {
  if (value instanceof Tensor) return isInexact(value.type) ? undefined : value.type;
  return typeof value === 'number' ? undefined : naturalType(flatten(value, false));
}

/** Tensors of all but the weak values. */
export const typed = (value: unknown): unknown =>
  value instanceof Tensor || isWeak(value) ? value : toTensor(value);

/** A value as a tensor of `type`. A weak value that an integer dtype cannot hold is an error. */
export function asType(value: unknown, type: DTypeInfo): Tensor {
  if (value instanceof Tensor) return castTo(value, type);
  return isWeak(value) ? toTensor(value, type) : castTo(toTensor(value), type);
}

/**
 * The dtype in which values that went through `typed` meet. Plain numbers leave an integer dtype
 * as it is if it holds them; in `arithmetic`, only a 64-bit one.
 */
export function commonType(values: readonly unknown[], arithmetic = false): DTypeInfo {
  let type: DTypeInfo | undefined;
  for (const value of values) {
    if (!isWeak(value)) type = promoteTypes(type ?? (value as Tensor).type, (value as Tensor).type);
  }
  const numbers: unknown[] = [];
  for (const value of values) {
    if (!isWeak(value)) continue;
    const own = weakType(value);
    if (!own) numbers.push(value);
    else if (!type || type.kind === 'b' || own.kind === 'S') type = promoteTypes(type ?? own, own);
  }
  if (type && (!numbers.length || isInexact(type) || type.kind === 'S')) return type;
  if (!type || !isInteger(type) || (arithmetic && type.width < 8)) return current.defaultFloat;
  // In arithmetic a negative number beside uint64 is an error later, not a loss of digits.
  const stays = (value: unknown): boolean =>
    holdsAll(type, value) ||
    (arithmetic && !(value instanceof Tensor) && holdsAll(DTYPES.int64, value));
  return numbers.every(stays) ? type : current.defaultFloat;
}

/** Tensors of one dtype, for functions that join or pick values, or else for `arithmetic`. */
export function promote(values: readonly unknown[], arithmetic = false): readonly Tensor[] {
  const first = values[0] as Tensor;
  if (values.every((value) => isTensor(value) && value.type === first.type)) {
    return values as readonly Tensor[];
  }
  const given = values.map(typed);
  const type = commonType(given, arithmetic);
  return given.map((value) => asType(value, type));
}

export const tensorOf = (x: unknown): Tensor => (isTensor(x) ? x : promote([x])[0]);

/** A tensor of floats or complex numbers: integers and bools become `type`. */
export function toFloat(value: unknown, type = current.defaultFloat): Tensor {
  const x = tensorOf(value);
  return isInexact(x.type) || x.type.kind === 'S' ? x : castTo(x, type);
}
