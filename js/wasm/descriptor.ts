// Reads an op's descriptor, a `tl_op_def`, in place.
import * as at from '../generated/constants.js';
import { AttrKind } from '../generated/enums.js';
import type { Heap } from './heap.js';

/** A dtype attribute, such as T. */
export interface TypeAttr {
  readonly name: string;
  /** A bit for each dtype's code. */
  readonly allowed: number;
  /** A dtype's code, or 0. */
  readonly fallback: number;
}

export interface Attr {
  readonly name: string;
  readonly kind: AttrKind;
  readonly optional: boolean;
  /** The default of a scalar, or the index of the default choice. */
  readonly number: number;
  readonly choices: string;
}

export interface Argument {
  readonly name: string;
  /** A dtype's code, `FIRST_TYPE` plus the index of a type attribute, or `MIXED`. */
  readonly type: number;
  readonly isList: boolean;
}

export interface Descriptor {
  readonly name: string;
  readonly flags: number;
  readonly inputs: Argument[];
  readonly outputs: Argument[];
  readonly types: TypeAttr[];
  readonly attrs: Attr[];
  /** The attribute that the list of inputs determines, if any. */
  readonly listAttr: string;
}

export function readDescriptor(heap: Heap, op: number): Descriptor {
  const view = new DataView(heap.buffer);
  const word = (address: number): number => view.getUint32(address, true);
  const text = (address: number): string => (word(address) ? heap.text(word(address)) : '');
  const argumentsAt = (start: number): Argument[] => {
    const names = text(start + at.ARGS_NAMES);
    return (names ? names.split('|') : []).map((name, i) => {
      const type = view.getUint8(start + at.ARGS_TYPES + i);
      return { name, type: type & ~at.LIST, isList: !!(type & at.LIST) };
    });
  };
  const types: TypeAttr[] = [];
  for (let row = op + at.OP_TYPES; types.length < at.MAX_TYPES; row += at.TYPE_DEF_BYTES) {
    const name = text(row + at.TYPE_DEF_NAME);
    if (!name) break;
    const fallback = view.getUint8(row + at.TYPE_DEF_FALLBACK);
    types.push({ name, allowed: word(row + at.TYPE_DEF_ALLOWED), fallback });
  }
  const attrs: Attr[] = [];
  for (let row = word(op + at.OP_ATTRS); row; row += at.ATTR_DEF_BYTES) {
    const kind: AttrKind = view.getUint8(row + at.ATTR_DEF_KIND);
    if (kind === AttrKind.Unset) break;
    attrs.push({
      name: text(row + at.ATTR_DEF_NAME),
      kind,
      optional: !!view.getUint8(row + at.ATTR_DEF_OPTIONAL),
      number: view.getFloat32(row + at.ATTR_DEF_NUMBER, true),
      choices: text(row + at.ATTR_DEF_CHOICES),
    });
  }
  return {
    name: text(op + at.OP_NAME),
    flags: view.getUint16(op + at.OP_FLAGS, true),
    inputs: argumentsAt(op + at.OP_INPUTS),
    outputs: argumentsAt(op + at.OP_OUTPUTS),
    types,
    attrs,
    listAttr: text(op + at.OP_LIST_ATTR),
  };
}
