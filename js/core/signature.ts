// What JS needs of an op's descriptor in C, read once for each op.
import { show, TensorletError } from './errors.js';
import type { Runtime } from './runtime.js';

/** `tl_attr_kind`. */
export const enum AttrKind {
  Bool = 1,
  Int,
  Type,
  Float,
  String,
  Strings,
  Func,
  Ints,
  Types,
  Shape,
  Tensor,
}

/** An argument's type is a dtype's code, or this plus the index of a type attribute. */
export const FIRST_TYPE = 32;
export const MIXED = FIRST_TYPE + 3;
/** Added to the type of an argument that is a list. */
const LIST = 64;
/** Attribute indices, as in src/ops/attrs.h. */
const FIRST_TYPE_ATTR = 12;
const LIST_ATTR = 15;

type TypeRow = [name: string, allowed: number, fallback: number];
type AttrRow = [name: string, kind: AttrKind, ...rest: unknown[]];
type Description = [string, string, number, string, number[], number[], TypeRow[], AttrRow[]];

export interface TypeAttr {
  readonly name: string;
  /** A bit for each dtype's code. */
  readonly allowed: number;
  /** A dtype's code, or 0. */
  readonly fallback: number;
}

export interface Signature {
  readonly name: string;
  /** The address of its descriptor. */
  readonly id: number;
  /** The type of each input; the one at `list`, if any, stands for as many as are left over. */
  readonly inputs: number[];
  readonly list: number;
  readonly types: TypeAttr[];
  readonly attrs: Map<string, { index: number; kind: AttrKind }>;
  readonly takesTensor: boolean;
}

function describe(rt: Runtime, name: string): Signature {
  const id = rt.withText(name, rt.exports.findOp);
  if (!id) throw new TensorletError('NOT_FOUND', `there is no op named ${show(name)}`);
  const [, listAttr, , , args, , typeRows, attrRows]: Description = JSON.parse(
    rt.heap.text(rt.exports.describeOp(id)),
  );
  const inputs = args.map((arg) => arg & ~LIST);
  const list = args.findIndex((arg) => arg & LIST);
  const attrs: Signature['attrs'] = new Map();
  const listKind = inputs[list] === MIXED ? AttrKind.Types : AttrKind.Int;
  if (listAttr) attrs.set(listAttr, { index: LIST_ATTR, kind: listKind });
  const types = typeRows.map(([key, allowed, fallback], i) => {
    attrs.set(key, { index: FIRST_TYPE_ATTR + i, kind: AttrKind.Type });
    return { name: key, allowed, fallback };
  });
  for (const [index, [key, kind]] of attrRows.entries()) attrs.set(key, { index, kind });
  const takesTensor = attrRows.some(([, kind]) => kind === AttrKind.Tensor);
  const signature = { name, id, inputs, list, types, attrs, takesTensor };
  rt.signatures.set(name, signature);
  return signature;
}

export const signatureOf = (rt: Runtime, name: string): Signature =>
  rt.signatures.get(name) ?? describe(rt, name);

/** The type of input `index` of `count`; MIXED for one that the op does not take. */
export function inputType({ inputs, list }: Signature, index: number, count: number): number {
  const place = list < 0 || index < list ? index : Math.max(list, index - count + inputs.length);
  return place < inputs.length ? inputs[place] : MIXED;
}
