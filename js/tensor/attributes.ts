// Writes attribute values in the form that src/exports/ops.c reads.
import { dtypeNamed, dtypeOfArray, isInt64 } from '../base/dtypes.js';
import { invalid, show } from '../base/errors.js';
import { encodeText } from '../base/text.js';
import { integersOf } from '../base/values.js';
import { AttrKind } from '../generated/enums.js';
import type { Instance } from '../wasm/instance.js';
import type { Signature } from '../wasm/signature.js';
import type { Tensor } from './tensor.js';
import type { Attributes } from './types.js';

const isString = (value: unknown): value is string => typeof value === 'string';

/** An attribute as numbers; text is its bytes, and a shape of unknown rank is -1. */
export type Encoded = number | bigint | ArrayLike<number | bigint>;

/** Undefined for a value of the wrong kind. */
function encode(kind: AttrKind, value: unknown): Encoded | undefined {
  const list = Array.isArray(value) ? (value as unknown[]) : undefined;
  switch (kind) {
    case AttrKind.Bool:
      return typeof value === 'boolean' ? Number(value) : undefined;
    case AttrKind.Int:
      return isInt64(value) ? value : undefined;
    case AttrKind.Float:
      return typeof value === 'number' ? value : undefined;
    case AttrKind.Type:
      return dtypeNamed(value).code;
    case AttrKind.Types:
      return list?.map((name) => dtypeNamed(name).code);
    case AttrKind.Strings:
      return list?.every(isString) ? encodeText(list.map((it) => `${it}\0`).join('')) : undefined;
    case AttrKind.Shape:
      return value === null ? -1 : integersOf('a shape', list?.map((dim) => dim ?? -1) ?? value);
    case AttrKind.Ints:
      return dtypeOfArray(value) || list ? integersOf('it', value) : undefined;
    case AttrKind.Floats:
      return list?.every((it) => typeof it === 'number') ? list : undefined;
    case AttrKind.Tensor:
      return (value as Tensor).slot;
    default:
      if (isString(value)) return encodeText(value);
      return value instanceof Uint8Array ? value : undefined;
  }
}

/** Writes a kind and a value from `start` in the argument buffer, and gives where they end. */
export function writeAttribute(
  rt: Instance,
  start: number,
  kind: AttrKind,
  value: Encoded,
): number {
  const isList = typeof value === 'object';
  const length = isList ? value.length : 0;
  rt.reserveArguments(start + 2 + length);
  const { heap } = rt;
  const { f64, u8 } = heap;
  const at = rt.argumentsAt + start;
  f64[at] = kind;
  if (kind < AttrKind.Float) heap.setInteger(at + 1, value as number);
  else f64[at + 1] = isList ? length : (value as number);
  for (let i = 0; i < length; i++) {
    const item = (value as number[])[i];
    if (kind < AttrKind.Ints) u8[8 * (at + 2) + i] = item;
    else if (kind === AttrKind.Floats) f64[at + 2 + i] = item;
    else heap.setInteger(at + 2 + i, item);
  }
  return start + 2 + length;
}

/** Writes the count of attributes, then each of them, from `start` in the argument buffer. */
export function writeAttributes(
  rt: Instance,
  start: number,
  op: Signature,
  attrs?: Attributes,
): void {
  let end = start + 1;
  let count = 0;
  for (const name in attrs) {
    const value = attrs[name];
    const attr = op.attrs.get(name);
    // TensorFlow's own annotations, such as _output_shapes, start with an underscore.
    if (
      value === undefined ||
      (value === null && attr?.kind !== AttrKind.Shape) ||
      (!attr && name[0] === '_')
    )
      continue;
    if (!attr) invalid(`no attribute ${show(name)} among [${[...op.attrs.keys()]}]`);
    const encoded =
      encode(attr.kind, value) ?? invalid(`attribute '${name}' cannot be ${show(value)}`);
    const next = writeAttribute(rt, end + 1, attr.kind, encoded);
    rt.heap.f64[rt.argumentsAt + end] = attr.index;
    end = next;
    count++;
  }
  rt.heap.f64[rt.argumentsAt + start] = count;
}
