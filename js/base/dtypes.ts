import { DTYPE_CODES } from '../generated/enums.js';
import { invalid, show } from './errors.js';

/** What `data()` gives for each dtype. */
export interface DataOf {
  bool: Uint8Array<ArrayBuffer>;
  int8: Int8Array<ArrayBuffer>;
  int16: Int16Array<ArrayBuffer>;
  int32: Int32Array<ArrayBuffer>;
  int64: BigInt64Array<ArrayBuffer>;
  uint8: Uint8Array<ArrayBuffer>;
  uint16: Uint16Array<ArrayBuffer>;
  uint32: Uint32Array<ArrayBuffer>;
  uint64: BigUint64Array<ArrayBuffer>;
  float16: Float32Array<ArrayBuffer>;
  float32: Float32Array<ArrayBuffer>;
  float64: Float64Array<ArrayBuffer>;
  complex64: Float32Array<ArrayBuffer>;
  complex128: Float64Array<ArrayBuffer>;
  string: string[];
}

export type DType = keyof DataOf;
export type FloatDType = 'float16' | 'float32' | 'float64';
/** The dtype of plain numbers, where the types cannot tell which of the two a context has. */
export type DefaultFloat = 'float32' | 'float64';
export type TypedArray = DataOf[Exclude<DType, 'string'>];

/** What `borrow` lends: as `data()`, but float16 as its bits. */
export type ViewOf<D extends DType> = D extends 'string'
  ? never
  : D extends 'float16'
    ? Uint16Array<ArrayBuffer>
    : DataOf[D];

/** One element; a complex one is `[re, im]`. */
export type ItemOf<D extends DType> = D extends 'bool'
  ? boolean
  : D extends 'string'
    ? string
    : D extends 'int64' | 'uint64'
      ? bigint
      : D extends 'complex64' | 'complex128'
        ? [number, number]
        : number;

export interface ArrayClass {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

export interface DTypeInfo {
  readonly name: DType;
  /** Its `tl_dtype`. */
  readonly code: number;
  /** NumPy's letter: bool, signed, unsigned, float, complex or string. */
  readonly kind: 'b' | 'i' | 'u' | 'f' | 'c' | 'S';
  /** The array that lies over its elements in linear memory. */
  readonly array: ArrayClass;
  /** Array entries an element. */
  readonly lanes: number;
  /** Bytes an element. */
  readonly width: number;
}

const TABLE: [DType, DTypeInfo['kind'], unknown][] = [
  ['bool', 'b', Uint8Array],
  ['int8', 'i', Int8Array],
  ['int16', 'i', Int16Array],
  ['int32', 'i', Int32Array],
  ['int64', 'i', BigInt64Array],
  ['uint8', 'u', Uint8Array],
  ['uint16', 'u', Uint16Array],
  ['uint32', 'u', Uint32Array],
  ['uint64', 'u', BigUint64Array],
  ['float16', 'f', Uint16Array],
  ['float32', 'f', Float32Array],
  ['float64', 'f', Float64Array],
  ['complex64', 'c', Float32Array],
  ['complex128', 'c', Float64Array],
  ['string', 'S', Uint32Array],
];

export const ALL_DTYPES: readonly DTypeInfo[] = TABLE.map(([name, kind, arrayClass]) => {
  const array = arrayClass as ArrayClass;
  const lanes = kind === 'c' ? 2 : 1;
  return {
    name,
    code: DTYPE_CODES[name],
    kind,
    array,
    lanes,
    width: lanes * array.BYTES_PER_ELEMENT,
  };
});

export const DTYPES = Object.fromEntries(ALL_DTYPES.map((type) => [type.name, type])) as Record<
  DType,
  DTypeInfo
>;

/** `TL_VARIANT`: a tensor list, which JS holds only while it traces a loop. */
export const VARIANT_CODE = DTYPE_CODES.variant;

const BY_CODE: DTypeInfo[] = [];
for (const type of ALL_DTYPES) BY_CODE[type.code] = type;

export const dtypeWithCode = (code: number): DTypeInfo => BY_CODE[code];

/** Checks a name that came from a user. */
export function dtypeNamed(name: unknown): DTypeInfo {
  const type = typeof name === 'string' ? DTYPES[name as DType] : undefined;
  return type?.code ? type : invalid(`${show(name)} is not a dtype: use ${Object.keys(DTYPES)}`);
}

/** As `dtypeNamed`, for an argument that may be left out. */
export const optionalType = (name: unknown): DTypeInfo | undefined =>
  name == null ? undefined : dtypeNamed(name);

export const isInexact = ({ kind }: DTypeInfo): boolean => kind === 'f' || kind === 'c';

export const isInteger = (type: DTypeInfo): boolean => type.kind === 'i' || type.kind === 'u';

/** Whether its elements are bigints. */
export const isLong = (type: DTypeInfo): boolean => isInteger(type) && type.width === 8;

const BY_ARRAY_NAME: Record<string, DTypeInfo | undefined> = {
  Uint8ClampedArray: DTYPES.uint8,
  Float16Array: DTYPES.float16,
};
for (const type of ALL_DTYPES) {
  if (isInteger(type) || type.kind === 'f') BY_ARRAY_NAME[type.array.name] ??= type;
}

/** The dtype of a typed array from any realm; undefined for anything else. */
export const dtypeOfArray = (value: unknown): DTypeInfo | undefined =>
  ArrayBuffer.isView(value) ? BY_ARRAY_NAME[(value as TypedArray)[Symbol.toStringTag]] : undefined;

/** Whether an integer dtype can hold a value exactly. */
export function holds(type: DTypeInfo, value: number | bigint): boolean {
  if (typeof value === 'number' && !Number.isInteger(value)) return false;
  const span = type.width < 4 ? 1 << (8 * type.width) : type.width === 4 ? 2 ** 32 : 2 ** 64;
  return type.kind === 'u' ? value >= 0 && value < span : value >= -span / 2 && value < span / 2;
}

export const isNumeric = (value: unknown): value is number | bigint =>
  typeof value === 'number' || typeof value === 'bigint';

export const isInt64 = (value: unknown): value is number | bigint =>
  isNumeric(value) && holds(DTYPES.int64, value);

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
