// Plain numbers and arrays are weakly typed: they take the dtype that their place in an op calls for.
import {
  ALL_DTYPES,
  DTYPES,
  type DTypeInfo,
  dtypeNamed,
  dtypeWithCode,
  holds,
  isInteger,
  isNumeric,
} from '../base/dtypes.js';
import { flatten, naturalType } from '../base/values.js';
import { FIRST_TYPE } from '../generated/constants.js';
import { current } from '../lifetimes/runtime.js';
import type { TypeAttr } from '../wasm/descriptor.js';
import { inputType, type Signature } from '../wasm/signature.js';
import { Tensor } from './tensor.js';
import type { Attributes } from './types.js';

const { int32, int64, float32 } = DTYPES;

/** How much a dtype must hold, for numbers to fit. */
export const enum Need {
  Int32,
  Int64,
  Float,
}

const needOf = (value: number): Need =>
  (value | 0) === value ? Need.Int32 : holds(int64, value) ? Need.Int64 : Need.Float;

/** The dtype of a type attribute that only plain numbers have a say in. */
export function typeForNumbers({ allowed, fallback }: TypeAttr, need: Need): DTypeInfo {
  const usual = fallback ? dtypeWithCode(fallback) : undefined;
  if (usual && (need === Need.Int32 || !isInteger(usual))) return usual;
  const float = current.defaultFloat;
  if (allowed & (1 << float.code) && !(usual && need === Need.Int64)) return float;
  if (allowed & (1 << int32.code) && need === Need.Int32) return int32;
  return [int64, float32, ...ALL_DTYPES].find(({ code }) => allowed & (1 << code)) as DTypeInfo;
}

/** The dtype that attributes or typed inputs give to a place, if they do. */
export function fixedType(
  op: Signature,
  place: number,
  inputs: readonly unknown[],
  attrs?: Attributes,
): DTypeInfo | undefined {
  if (place < FIRST_TYPE) return dtypeWithCode(place);
  const given = attrs?.[op.types[place - FIRST_TYPE].name];
  if (given != null) return dtypeNamed(given);
  for (let i = 0; i < inputs.length; i++) {
    const input = inputs[i];
    if (input instanceof Tensor && inputType(op, i, inputs.length) === place) {
      return input.type;
    }
  }
  return undefined;
}

/** The same, where the inputs of that type are all weak `values`. */
export function typeForValues(attr: TypeAttr, values: unknown[]): DTypeInfo {
  let need = Need.Int32;
  for (const value of values) {
    const flat = flatten(value, false);
    const natural = naturalType(flat);
    if (natural && (natural !== int64 || attr.allowed & (1 << natural.code))) return natural;
    for (let i = 0; i < flat.items.length && need < Need.Float; i++) {
      const item = flat.items[i];
      if (item === null) need = Need.Float;
      else if (isNumeric(item)) need = Math.max(need, needOf(Number(item)));
    }
  }
  return typeForNumbers(attr, need);
}
