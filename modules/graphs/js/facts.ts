// Dtypes and shapes that may be symbolic or unknown, on their way to and from C.
import { type Dimension, SymbolicSize } from '../../../js/base/dimensions.js';
import { type DType, dtypeNamed, dtypeWithCode, VARIANT_CODE } from '../../../js/base/dtypes.js';
import { checkOptions, mustBe, textOf } from '../../../js/base/errors.js';
import { classOf } from '../../../js/base/host.js';
import type { Runtime } from '../../../js/lifetimes/runtime.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import { callWithText } from './native.js';

export type { Dimension };

/** What is known of a tensor; null where nothing is. A tensor list is a `'variant'`. */
export interface Fact {
  dtype: DType | 'variant' | null;
  shape: Dimension[] | null;
}

/** An integer `q` stands for the real number `scale * (q - zeroPoint)`. */
export interface Quantization {
  scale: number;
  zeroPoint: number;
}

/** An input or an output of a graph. */
export interface Port extends Fact {
  name: string;
  quantization?: Quantization;
}

/** Any part of a fact. */
export interface PartialFact {
  readonly dtype?: Fact['dtype'];
  readonly shape?: readonly Dimension[] | null;
}

/** The fact whose dtype an export gave, and whose shape it left as text. */
export function readFact(rt: Runtime, code: number): Fact {
  const text = rt.heap.text(rt.exports.describedShape());
  const shape: Dimension[] = [];
  // A comma also parts the two arguments of max.
  let dim = '';
  for (const piece of text.slice(1, -1).split(',')) {
    dim += dim ? `,${piece}` : piece;
    if (!dim || dim.split('(').length > dim.split(')').length) continue;
    shape.push(dim === '?' ? null : /^\d+$/.test(dim) ? Number(dim) : dim);
    dim = '';
  }
  const dtype = code === VARIANT_CODE ? 'variant' : (dtypeWithCode(code)?.name ?? null);
  return { dtype, shape: text === '[...]' ? null : shape };
}

/** What is known of a tensor, traced or not. */
export const factOf = (x: Tensor): PartialFact =>
  x.traced ? x.rt.tracer.factAt(x.slot) : { dtype: x.dtype, shape: x.shape };

/** The keys of a record that came from a user. */
export const namesOf = (what: string, record: object): string[] =>
  isRecord(record) ? Object.keys(record) : mustBe(what, 'an object of names', record);

export const entriesOf = <T>(what: string, record: Readonly<Record<string, T>>): [string, T][] =>
  namesOf(what, record).map((name) => [name, record[name]]);

export function zip<T>(names: readonly string[], values: readonly T[]): Record<string, T> {
  const record: Record<string, T> = {};
  for (let i = 0; i < names.length; i++) record[names[i]] = values[i];
  return record;
}

/** Whether a value is a plain object, of any realm. */
export const isRecord = (value: unknown): boolean =>
  typeof value === 'object' &&
  !!value &&
  !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value);

const dimensionText = (dim: unknown): string =>
  dim === -1 ? '?' : dim instanceof SymbolicSize ? `${dim}` : textOf(dim ?? '?');

/** Calls an export that takes a name, a dtype and a shape. */
export function callWithFact(
  rt: Runtime,
  attempt: (name: number, dtype: number, shape: number) => number,
  name: string,
  fact: PartialFact,
): number {
  if (fact instanceof Tensor) return callWithFact(rt, attempt, name, factOf(fact));
  if (classOf(fact) !== 'Object' || !Array.isArray(fact.shape ?? [])) {
    mustBe(`'${name}'`, '{ dtype, shape }', fact);
  }
  checkOptions(`'${name}'`, fact, ['dtype', 'shape', 'name', 'quantization']);
  const { dtype, shape } = fact;
  const code = dtype === 'variant' ? VARIANT_CODE : dtype == null ? 0 : dtypeNamed(dtype).code;
  const text = shape ? `[${Array.from(shape, dimensionText)}]` : '';
  return callWithText(rt, (a, b) => attempt(a, code, b), name, text);
}
