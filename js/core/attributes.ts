// Writes attribute values in the form that src/api/exports/ops.c reads.
import { type TensorLike, toTensor } from './convert.js';
import { dtypeNamed, dtypeOfArray } from './dtypes.js';
import { invalid, show } from './errors.js';
import { AttrKind, type Signature } from './signature.js';
import { encodeText } from './text.js';
import { integersOf } from './values.js';

/** By `NodeDef` name. Dtypes are their names; an undefined value is left out. */
export type Attributes = Readonly<Record<string, TensorLike | null | undefined>>;

const isString = (value: unknown): value is string => typeof value === 'string';

/** A scalar's number, or a list's; undefined for a value of the wrong kind. */
function encode(kind: AttrKind, value: unknown): number | ArrayLike<number> | undefined {
  const list = Array.isArray(value) ? (value as unknown[]) : undefined;
  switch (kind) {
    case AttrKind.Bool:
      return typeof value === 'boolean' ? Number(value) : undefined;
    case AttrKind.Int:
      return Number.isInteger(value) || typeof value === 'bigint' ? Number(value) : undefined;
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
      if (list?.every(Number.isSafeInteger)) return list as number[];
      return dtypeOfArray(value) || list ? integersOf('it', value) : undefined;
    case AttrKind.Tensor:
      return toTensor(value).slot;
    default:
      if (isString(value)) return encodeText(value);
      return value instanceof Uint8Array ? value : undefined;
  }
}

/** Appends the count of attributes, then each of them. */
export function appendAttributes(request: number[], op: Signature, attrs?: Attributes): void {
  const counter = request.push(0) - 1;
  for (const name in attrs) {
    const value = attrs[name];
    const attr = op.attrs.get(name);
    // TensorFlow's own annotations, such as _output_shapes, start with an underscore.
    if (value === undefined || (!attr && name[0] === '_')) continue;
    if (!attr) invalid(`no attribute ${show(name)} among [${[...op.attrs.keys()]}]`);
    const encoded =
      encode(attr[1], value) ?? invalid(`attribute '${name}' cannot be ${show(value)}`);
    request[counter]++;
    request.push(attr[0], attr[1]);
    if (typeof encoded === 'number') {
      request.push(encoded);
    } else {
      request.push(encoded.length);
      for (let i = 0; i < encoded.length; i++) request.push(encoded[i]);
    }
  }
}
