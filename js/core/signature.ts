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
/** Attribute indices, as in src/ops/attrs.h. */
const FIRST_TYPE_ATTR = 12;
const LIST_ATTR = 15;

export type Argument = [name: string, type: number, list: 0 | 1];
export type TypeAttr = [name: string, allowed: number, fallback: number];
type Attr = [name: string, kind: AttrKind, ...rest: unknown[]];
type Description = [string, string, number, Argument[], Argument[], TypeAttr[], Attr[]];

export interface Signature {
  readonly name: string;
  /** The address of its descriptor. */
  readonly id: number;
  readonly inputs: Argument[];
  readonly types: TypeAttr[];
  readonly attrs: Map<string, [index: number, kind: AttrKind]>;
}

function describe(rt: Runtime, name: string): Signature {
  const id = rt.withText(name, rt.exports.findOp);
  if (!id) throw new TensorletError('NOT_FOUND', `there is no op named ${show(name)}`);
  const [, listAttr, , inputs, , types, others]: Description = JSON.parse(
    rt.heap.text(rt.exports.describeOp(id)),
  );
  const attrs: Signature['attrs'] = new Map();
  const isMixed = inputs.some(([, type, list]) => list && type === MIXED);
  if (listAttr) attrs.set(listAttr, [LIST_ATTR, isMixed ? AttrKind.Types : AttrKind.Int]);
  for (const [i, [key]] of types.entries()) attrs.set(key, [FIRST_TYPE_ATTR + i, AttrKind.Type]);
  for (const [i, [key, kind]] of others.entries()) attrs.set(key, [i, kind]);
  const signature = { name, id, inputs, types, attrs };
  rt.signatures.set(name, signature);
  return signature;
}

export const signatureOf = (rt: Runtime, name: string): Signature =>
  rt.signatures.get(name) ?? describe(rt, name);

/** The type of input `index` of `count`; MIXED for one that the op does not take. */
export function inputType({ inputs }: Signature, index: number, count: number): number {
  let end = 0;
  for (const [, type, list] of inputs) {
    end += list ? count - inputs.length + 1 : 1;
    if (index < end) return type;
  }
  return MIXED;
}
