// Reads Arrow vectors through their own interface, so that Arrow is no dependency.
import { DTYPES, type DTypeInfo } from './dtypes.js';

/** A column of an Arrow table, as `apache-arrow` has it. */
export interface ArrowVector extends Iterable<unknown> {
  readonly nullCount: number;
  readonly type: object;
  toArray(): unknown;
}

interface ArrowType {
  readonly typeId: number;
  readonly precision?: number;
  readonly scale?: number;
  /** The type of a dictionary's values. */
  readonly dictionary?: ArrowType;
}

/** From Arrow's schema. */
const enum TypeId {
  Int = 2,
  Float = 3,
  Decimal = 7,
}
/** Binary and UTF-8, with their fixed-size, large and view forms. */
const TEXT_TYPE_IDS = [4, 5, 15, 19, 20, 23, 24];
const DOUBLE_PRECISION = 2;

export const isArrowVector = (value: unknown): value is ArrowVector =>
  typeof value === 'object' && !!value && 'nullCount' in value && 'toArray' in value;

/**
 * The values as `tl.tensor` takes them, and their dtype unless they show it. As in pandas, a column
 * of integers or bools that has gaps is float64.
 */
export function readArrowVector(vector: ArrowVector): [unknown, DTypeInfo | undefined] {
  const { dictionary } = vector.type as ArrowType;
  const { typeId, precision, scale } = dictionary ?? (vector.type as ArrowType);
  if (TEXT_TYPE_IDS.includes(typeId)) return [Array.from(vector, (it) => it ?? ''), DTYPES.string];
  // Half floats would come as their bits.
  const isPlain = typeId === TypeId.Int || (typeId === TypeId.Float && precision);
  if (isPlain && !dictionary && !vector.nullCount) return [vector.toArray(), undefined];
  const items = Array.from(vector, (item) => {
    if (isArrowVector(item)) return readArrowVector(item)[0];
    const isDecimal = item !== null && typeId === TypeId.Decimal;
    return isDecimal ? (item as { valueOf(scale?: number): number }).valueOf(scale) : item;
  });
  if (typeId === TypeId.Float && precision !== DOUBLE_PRECISION) return [items, DTYPES.float32];
  const isFloat = items.includes(null) || typeof items[0] === 'number';
  return [items, isFloat ? DTYPES.float64 : undefined];
}
