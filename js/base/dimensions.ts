// The sizes of a traced tensor. One that is not a number must never pass for one: null would count
// as 0, and a name as NaN.
import { misuse } from './errors.js';

/** A number, a symbolic expression such as `'T-2'`, or null for unknown. */
export type Dimension = number | string | null;

export function refuseSize(what: string): never {
  misuse(
    `${what} is not known while tracing. For its value in each run, use the tensor that ` +
      "tl.op('Size', [x]) or tl.op('Shape', [x]) gives; x.staticShape says what is known now",
  );
}

/** A named size. It may be passed around and printed, but not computed with. */
export class SymbolicSize {
  constructor(private readonly text: string) {}

  valueOf(): never {
    refuseSize(`the size ${this.text}`);
  }

  toString(): string {
    return this.text;
  }

  toJSON(): string {
    return this.text;
  }

  get [Symbol.toStringTag](): string {
    return 'SymbolicSize';
  }
}

/** A shape in which it is an error to read a size that depends on data, or to use a named one. */
export function guardedShape(dims: readonly Dimension[]): readonly number[] {
  const shape = dims.map((dim) => (typeof dim === 'string' ? new SymbolicSize(dim) : dim));
  for (const [axis, dim] of dims.entries()) {
    if (dim !== null) continue;
    Object.defineProperty(shape, axis, { get: () => refuseSize(`the size of axis ${axis}`) });
  }
  return shape as number[];
}

export const shapeText = (dims: readonly Dimension[]): string =>
  `[${dims.map((dim) => dim ?? '?')}]`;
