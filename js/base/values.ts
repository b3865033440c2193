// Turns JS values into flat arrays of a dtype, refusing what would lose information.

import { MAX_RANK } from '../generated/constants.js';
import {
  DTYPES,
  type DTypeInfo,
  dtypeOfArray,
  holds,
  isInexact,
  isLong,
  isNumeric,
  type TypedArray,
} from './dtypes.js';
import { exhausted, invalid, mustBe, show } from './errors.js';
import { classOf } from './host.js';
import type { Text } from './text.js';

/** Engines end the process when a plain array grows much past this. */
const MOST_NESTED_VALUES = 1e8;
/** Setting from a plain array can take 10 ns an item, and making a typed one takes 200. */
const LEAST_TYPED = 32;

/** Elements in row-major order, not yet converted. */
export interface Flat {
  readonly shape: readonly number[];
  readonly items: ArrayLike<unknown>;
}

export const isDate = (value: unknown): value is Date =>
  typeof value === 'object' && classOf(value) === 'Date';

const isNotNumber = (item: unknown): boolean => typeof item !== 'number';
const isNotWhole = (item: unknown): boolean => !Number.isSafeInteger(item);

/** Checks a shape, an index or the like that came from a user. */
export function integersOf(what: string, list: unknown): number[] {
  if (Array.isArray(list) && list.findIndex(isNotWhole) < 0) return list;
  const items = Array.isArray(list) || dtypeOfArray(list) ? Array.from(list as unknown[]) : [null];
  return items.map((item) =>
    isNumeric(item) && Number.isSafeInteger(Number(item))
      ? Number(item)
      : mustBe(what, 'a list of whole numbers', list),
  );
}

function positionOf(index: number, shape: readonly number[]): string {
  let rest = index;
  const position = shape.map(() => 0);
  for (let axis = shape.length; axis--; rest = Math.floor(rest / shape[axis])) {
    position[axis] = rest % shape[axis];
  }
  return shape.length ? `the value at [${position}]` : 'the value';
}

export function checkNestable(shape: readonly number[]): void {
  let count = 1;
  for (const dim of shape) {
    count *= dim;
    if (count > MOST_NESTED_VALUES) {
      exhausted(`nested arrays of [${shape}] are too large: use one typed array`);
    }
  }
}

/** The shape that the first row at each depth suggests. */
export function shapeOfRows(
  values: unknown,
  isRow: (item: unknown) => item is unknown[],
): number[] {
  const shape: number[] = [];
  for (let row = values; isRow(row); row = row[0]) {
    if (shape.push(row.length) > MAX_RANK) invalid(`arrays nest over ${MAX_RANK} deep`);
  }
  if (shape.length > 1) checkNestable(shape);
  return shape;
}

/** The first item of nested arrays that is no gap. */
export function firstItem(values: unknown): unknown {
  let item = values;
  for (let depth = 0; depth <= MAX_RANK && Array.isArray(item); depth++) {
    item = item[0] ?? item.find((it) => it !== null);
  }
  return item;
}

type Floats = Float32Array | Float64Array;

function copyRow(row: unknown, length: number, out: Floats, start: number): number {
  if (!Array.isArray(row) || row.length !== length) return -1;
  for (let i = 0; i < length; i++) {
    const item = row[i];
    if (typeof item !== 'number') return -1;
    out[start + i] = item;
  }
  return start + length;
}

/**
 * Copies nested arrays of that shape into `out` from `start`, and gives where they end; or -1, if
 * they are ragged or hold anything but numbers.
 */
export function copyNumbers(
  values: unknown,
  shape: readonly number[],
  out: Floats,
  start = 0,
): number {
  const [length, ...inner] = shape;
  if (!inner.length) return copyRow(values, length, out, start);
  if (!Array.isArray(values) || values.length !== length) return -1;
  const width = inner[0];
  let at = start;
  for (let i = 0; i < length && at >= 0; i++) {
    at =
      inner.length > 1
        ? copyNumbers(values[i], inner, out, at)
        : copyRow(values[i], width, out, at);
  }
  return at;
}

/** With `ofStrings`, a Uint8Array is one element; otherwise a typed array is a row. */
export function flatten(values: unknown, ofStrings: boolean): Flat {
  const isRow = (item: unknown): item is unknown[] =>
    Array.isArray(item) || (!ofStrings && !!dtypeOfArray(item));
  const shape = shapeOfRows(values, isRow);
  if (shape.length < 2) return { shape, items: shape.length ? (values as unknown[]) : [values] };
  const rows: unknown[][] = [];
  const path: number[] = [];
  const visit = (row: unknown, axis: number): void => {
    if (!isRow(row) || row.length !== shape[axis]) {
      const position = path.slice(0, axis);
      invalid(`ragged array: [${position}] is ${show(row)}, not a row of ${shape[axis]}`);
    }
    if (axis + 1 === shape.length) rows.push(row);
    else
      for (path[axis] = 0; path[axis] < row.length; path[axis]++) visit(row[path[axis]], axis + 1);
  };
  visit(values, 0);
  return { shape, items: joinRows(rows, shape[shape.length - 1]) };
}

/** Typed rows of one dtype stay typed. */
function joinRows(rows: unknown[][], length: number): ArrayLike<unknown> {
  const type = dtypeOfArray(rows[0]);
  if (type && type !== DTYPES.float16 && rows.every((row) => dtypeOfArray(row) === type)) {
    const joined = new type.array(rows.length * length);
    for (const [i, row] of rows.entries()) joined.set(row as never, i * length);
    return joined;
  }
  const items: unknown[] = [];
  for (const row of rows) for (let i = 0; i < length; i++) items.push(row[i]);
  return items;
}

/** The dtype that the items imply; undefined for plain numbers, which take their place's. */
export function naturalType({ items }: Flat): DTypeInfo | undefined {
  const own = dtypeOfArray(items);
  if (own) return own;
  if (typeof items[0] === 'string') return DTYPES.string;
  let bools = items.length > 0;
  for (let i = 0; i < items.length; i++) {
    if (typeof items[i] === 'bigint') return DTYPES.int64;
    if (isDate(items[i])) return DTYPES.float64;
    bools &&= typeof items[i] === 'boolean';
  }
  return bools ? DTYPES.bool : undefined;
}

function refuse({ shape, items }: Flat, index: number, type: DTypeInfo): never {
  const item = items[index];
  const problem = Array.isArray(item) ? 'so the array is ragged' : `which ${type.name} cannot hold`;
  invalid(`${positionOf(index, shape)} is ${show(item)}, ${problem}`);
}

export function toStrings(flat: Flat): Text[] {
  const { items } = flat;
  for (let i = 0; i < items.length; i++) {
    const isText = typeof items[i] === 'string' || dtypeOfArray(items[i]) === DTYPES.uint8;
    if (!isText) refuse(flat, i, DTYPES.string);
  }
  return items as Text[];
}

/**
 * Numbers that a dtype's array can be set from; for float16, ones that are yet to be rounded.
 * Among floats, null is NaN, as JSON writes it.
 */
export function toNumbers(flat: Flat, type: DTypeInfo): ArrayLike<unknown> {
  const { items } = flat;
  const { length } = items;
  const own = dtypeOfArray(items);
  const isFloat = isInexact(type);
  const isReady = own
    ? !isLong(own)
    : length < LEAST_TYPED && (items as unknown[]).findIndex(isNotNumber) < 0;
  if (isFloat && isReady) return items;
  const out: TypedArray = new (isFloat ? Float64Array : type.array)(length);
  const wide = isLong(type);
  for (let i = 0; i < length; i++) {
    const item = items[i];
    // This store sees one kind of array, and so stays fast.
    if (isFloat && typeof item === 'number') {
      out[i] = item;
      continue;
    }
    let value: number | bigint;
    if (isNumeric(item)) value = item;
    else if (typeof item === 'boolean' || isDate(item)) value = Number(item);
    else value = item === null && isFloat ? Number.NaN : refuse(flat, i, type);
    if (type.kind === 'b') out[i] = Number(Number(value) !== 0);
    else if (!isFloat && !holds(type, value)) refuse(flat, i, type);
    else out[i] = wide ? BigInt(value) : Number(value);
  }
  return out;
}
