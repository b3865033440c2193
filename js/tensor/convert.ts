// Makes tensors of whatever users pass for one.
import { isArrowVector, readArrowVector } from '../base/arrow.js';
import { DTYPES, type DTypeInfo, dtypeOfArray, isInteger, promoteTypes } from '../base/dtypes.js';
import { checkArray, invalid } from '../base/errors.js';
import {
  copyNumbers,
  type Flat,
  firstItem,
  flatten,
  integersOf,
  isDate,
  naturalType,
  shapeOfRows,
  toNumbers,
  toStrings,
} from '../base/values.js';
import { MAX_RANK } from '../generated/constants.js';
import { Resource } from '../lifetimes/resource.js';
import { current } from '../lifetimes/runtime.js';
import { createHandle, upload } from '../wasm/handles.js';
import { viewAt } from '../wasm/header.js';
import { counted } from '../wasm/instance.js';
import { runOnTensors } from './request.js';
import { Tensor } from './tensor.js';
import type { StridedArray } from './types.js';

const { float16, float64 } = DTYPES;

export const isStrided = (value: unknown): value is StridedArray =>
  typeof value === 'object' && !!value && 'stride' in value && 'data' in value;

/** Whether a value has no dtype of its own, and so takes the one that its place calls for. */
export function isWeak(value: unknown): boolean {
  if (!Array.isArray(value)) return typeof value !== 'object' || !value;
  if (ArrayBuffer.isView(value[0])) return value[0] instanceof Uint8Array;
  const first = firstItem(value);
  return !(first instanceof Tensor || isDate(first) || isArrowVector(first));
}

export const castTo = (x: Tensor, type: DTypeInfo): Tensor =>
  x.type === type ? x : runOnTensors('Cast', [x], { DstT: type.name });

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

/** The quick way for the usual case, nested arrays of numbers alone; undefined for any other. */
function fromNumbers(values: unknown[], type: DTypeInfo): Tensor | undefined {
  if (type.kind !== 'f' || type === float16 || typeof firstItem(values) !== 'number') return;
  const rt = current;
  const shape = shapeOfRows(values, Array.isArray);
  const tensor = new Tensor(rt, createHandle(rt, type, shape, false));
  const view = viewAt(rt, tensor.slot, type) as Float64Array;
  // A getter that grew the memory has emptied the view.
  if (copyNumbers(values, shape, view) === view.length) return tensor;
  tensor.dispose();
}

/** Whether tensors or Arrow vectors stand among nested arrays. */
const holdsTensors = (value: unknown, depth = 0): boolean =>
  Array.isArray(value)
    ? depth <= MAX_RANK && value.some((item) => holdsTensors(item, depth + 1))
    : value instanceof Tensor || isArrowVector(value);

/** As in NumPy, each item has a dtype of its own, and those are promoted. */
function stacked(items: unknown[], given?: DTypeInfo): Tensor {
  const parts = Array.from(items, (item) => toTensor(item, given));
  const type = parts.map((part) => part.type).reduce(promoteTypes);
  return runOnTensors(
    'Pack',
    parts.map((part) => castTo(part, type)),
  );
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
  // An empty column cannot have shown what it would hold.
  if (type.kind === 'S' && !x.traced && !x.size)
    return fromFlat({ shape: x.shape, items: [] }, type);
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
  if (value instanceof Resource && value.isMutable)
    invalid('a buffer is not a tensor: freeze it first');
  if (isArrowVector(value)) {
    const [values, own] = readArrowVector(value);
    return convert(values, type ?? own, dims);
  }
  let tensor =
    value instanceof Tensor ? value : isStrided(value) ? fromStrided(value, type) : undefined;
  if (Array.isArray(value)) {
    if (!dims) tensor = fromNumbers(value, type ?? current.defaultFloat);
    if (!tensor && holdsTensors(value)) tensor = stacked(value, type);
  }
  if (!tensor) return fromFlat(flatten(value, type === DTYPES.string), type, dims);
  current.slotOf(tensor);
  if (type) tensor = retype(tensor, type);
  return dims ? runOnTensors('Reshape', [tensor, toTensor(dims, DTYPES.int64)]) : tensor;
}
