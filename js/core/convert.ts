// Makes tensors of whatever users pass for one.
import { TensorBuffer } from './buffer.js';
import { run } from './dispatch.js';
import { DTYPES, type DType, type DTypeInfo, dtypeOfArray, isInteger } from './dtypes.js';
import { checkArray, invalid } from './errors.js';
import { counted, current } from './runtime.js';
import { Tensor } from './tensor.js';
import { upload } from './upload.js';
import { type Flat, flatten, integersOf, naturalType, toNumbers, toStrings } from './values.js';

export type AnyTypedArray =
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint8ClampedArray
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** As the `ndarray` package makes. Strides and the offset count elements. */
export interface StridedArray {
  readonly data: AnyTypedArray | readonly (number | bigint | boolean | string)[];
  readonly shape: readonly number[];
  readonly stride: readonly number[];
  readonly offset?: number;
}

export type Scalar = number | bigint | boolean | string;
export type NestedValues = readonly (Scalar | null | AnyTypedArray | NestedValues)[];

/** Whatever will do in place of a tensor. */
export type TensorLike = Tensor | Scalar | AnyTypedArray | NestedValues | StridedArray;

type Leaf<V, Depth extends unknown[] = []> = V extends readonly (infer Item)[]
  ? Depth['length'] extends 8
    ? Tensor
    : Leaf<Item, [...Depth, 0]>
  : V;

type DTypeOfLeaf<V> = V extends { readonly dtype: infer D extends DType }
  ? D
  : V extends { readonly [Symbol.toStringTag]: `${infer Name}Array` }
    ? Lowercase<Name> extends DType
      ? Lowercase<Name>
      : Lowercase<Name> extends `big${infer D extends DType}`
        ? D
        : 'uint8'
    : V extends bigint
      ? 'int64'
      : V extends boolean
        ? 'bool'
        : V extends string
          ? 'string'
          : 'float32' | 'float64';

/** The dtype that a value has by itself; for plain numbers, either default float. */
export type DTypeOf<V> = DTypeOfLeaf<Leaf<V extends StridedArray ? V['data'] : V>>;

/** A tensor of the dtype of `V`. */
export type Like<V> = Tensor<DTypeOf<V> & DType>;

const { float16, float64 } = DTYPES;

export const isStrided = (value: unknown): value is StridedArray =>
  typeof value === 'object' && !!value && 'stride' in value && 'data' in value;

/** Whether a value has no dtype of its own, and so takes the one that its place calls for. */
export function isWeak(value: unknown): boolean {
  if (!Array.isArray(value)) return typeof value !== 'object' || !value;
  return !ArrayBuffer.isView(value[0]) || value[0] instanceof Uint8Array;
}

export const castTo = (x: Tensor, type: DTypeInfo): Tensor =>
  x.type === type ? x : run('Cast', [x], { DstT: type.name });

/** The dtype in which to copy items in. C casts what JS has no array for, or would convert slowly. */
function storedType(type: DTypeInfo, own: DTypeInfo | undefined, paired: boolean): DTypeInfo {
  if (type === float16 || (type.kind === 'c' && !paired)) return float64;
  if (!own || own === float16) return type;
  const widens = type.kind === 'i' && isInteger(own) && own.width < type.width;
  return widens || type.kind === 'b' ? own : type;
}

function fromFlat(flat: Flat, given?: DTypeInfo, givenShape?: number[]): Tensor {
  const rt = current;
  const { items } = flat;
  const own = dtypeOfArray(items);
  const type = given ?? own ?? naturalType(flat) ?? rt.defaultFloat;
  const count = items.length;
  const size = givenShape?.reduce((product, dim) => product * dim, 1);
  // Complex values come as re, im, re, im, but for plain numbers that are one an element.
  const paired = type.kind === 'c' && (givenShape ? count !== size : !!own);
  const shape = givenShape ?? (paired ? [count >>> 1] : flat.shape);
  if ((size ?? (paired ? shape[0] : count)) * (paired ? 2 : 1) !== count) {
    invalid(`${count} values do not fit ${type.name} [${shape}]`);
  }
  if (type.kind === 'S') return new Tensor(rt, upload(rt, type, shape, toStrings(flat)));
  const stored = storedType(type, own, paired);
  const placed = !paired && flat.shape.length < 2 ? { shape, items } : flat;
  const numbers = stored === own ? items : toNumbers(placed, type);
  return castTo(new Tensor(rt, upload(rt, stored, shape, numbers)), type);
}

function fromStrided({ data, shape, stride, offset = 0 }: StridedArray, type?: DTypeInfo): Tensor {
  const rt = current;
  const dims = integersOf('shape', shape);
  const strides = integersOf('stride', stride);
  if (dims.length !== strides.length) invalid(`stride [${strides}] does not fit shape [${dims}]`);
  const layout = [...counted(dims), ...counted(strides), ...integersOf('offset', [offset])];
  const gather = (values: unknown): Tensor => {
    const { slot } = toTensor(values);
    return new Tensor(
      rt,
      rt.call(() => rt.exports.createStrided(slot), layout),
    );
  };
  if (dtypeOfArray(data)) return gather(data);
  checkArray('the data of a strided array', data);
  // Only the items that the view reaches have to be valid, so gather their indices.
  const picked = gather(Uint32Array.from(data.keys())).data();
  const items = Array.from(picked as Uint32Array, (index) => data[index]);
  return fromFlat({ shape: dims, items }, type);
}

/** Converts a tensor as its values would be converted: what `type` cannot hold is an error. */
function retype(x: Tensor, type: DTypeInfo): Tensor {
  const from = x.type;
  if (from === type) return x;
  if (from.kind === 'S' || type.kind === 'S' || (from.kind === 'c' && type.kind !== 'c')) {
    invalid(`${from.name} values cannot become ${type.name}`);
  }
  if (!isInteger(type) || x.traced) return castTo(x, type);
  return fromFlat({ shape: x.shape, items: x.data() }, type);
}

/**
 * The tensor that a value stands for, inside a public call. A tensor that is right already comes
 * back as it is.
 */
export function toTensor(value: unknown, type?: DTypeInfo, shape?: unknown): Tensor {
  if (value instanceof Tensor && (!type || type === value.type) && shape == null) {
    current.slotOf(value);
    return value;
  }
  return convert(value, type, shape);
}

function convert(value: unknown, type?: DTypeInfo, shape?: unknown): Tensor {
  const dims = shape == null ? undefined : integersOf('shape', shape);
  if (dims?.some((dim) => dim < 0)) invalid(`shape [${dims}] has a negative dimension`);
  if (value instanceof TensorBuffer) invalid('a buffer is not a tensor: freeze it first');
  if (!(value instanceof Tensor) && !isStrided(value)) {
    return fromFlat(flatten(value, type === DTYPES.string), type, dims);
  }
  let tensor = value instanceof Tensor ? value : fromStrided(value, type);
  current.slotOf(tensor);
  if (type) tensor = retype(tensor, type);
  return dims ? run('Reshape', [tensor, dims]) : tensor;
}
