// What a call needs of an op's descriptor, read once for each op.
import { show, TensorletError } from '../base/errors.js';
import { FIRST_TYPE_ATTR, LIST_ATTR, MIXED } from '../generated/constants.js';
import { AttrKind } from '../generated/enums.js';
import { readDescriptor, type TypeAttr } from './descriptor.js';
import type { Instance } from './instance.js';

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

function refuseOp(rt: Instance, name: string): never {
  const hint = rt.linker.isComplete
    ? ''
    : " in this context's modules: the op reference says which one has it";
  throw new TensorletError('NOT_FOUND', `there is no op named ${show(name)}${hint}`);
}

export function readSignature(rt: Instance, name: string): Signature {
  const id = rt.withText(name, rt.exports.findOp) >>> 0 || refuseOp(rt, name);
  const op = readDescriptor(rt.heap, id);
  const inputs = op.inputs.map(({ type }) => type);
  const list = op.inputs.findIndex(({ isList }) => isList);
  const attrs: Signature['attrs'] = new Map();
  const listKind = inputs[list] === MIXED ? AttrKind.Types : AttrKind.Int;
  if (op.listAttr) attrs.set(op.listAttr, { index: LIST_ATTR, kind: listKind });
  for (const [i, type] of op.types.entries()) {
    attrs.set(type.name, { index: FIRST_TYPE_ATTR + i, kind: AttrKind.Type });
  }
  for (const [index, attr] of op.attrs.entries()) attrs.set(attr.name, { index, kind: attr.kind });
  const takesTensor = op.attrs.some(({ kind }) => kind === AttrKind.Tensor);
  return { name, id, inputs, list, types: op.types, attrs, takesTensor };
}

/** The type of input `index` of `count`; MIXED for one that the op does not take. */
export function inputType({ inputs, list }: Signature, index: number, count: number): number {
  const place = list < 0 || index < list ? index : Math.max(list, index - count + inputs.length);
  return place < inputs.length ? inputs[place] : MIXED;
}
