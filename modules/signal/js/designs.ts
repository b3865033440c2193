// What windows and filter designs share. They are worked out in float64 from plain numbers, so under
// a trace they are constants.

import { type FloatDType, isInexact, optionalType } from '../../../js/base/dtypes.js';
import { checkWhole, exhausted, invalid, mustBe, show } from '../../../js/base/errors.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { toTensor } from '../../../js/tensor/convert.js';
import type { Tensor } from '../../../js/tensor/tensor.js';

const MOST_COEFFICIENTS = 2 ** 26;

export function checkSize(what: string, count: number): void {
  checkWhole(what, count);
  if (count > MOST_COEFFICIENTS) exhausted(`${what} is ${count}, over ${MOST_COEFFICIENTS}`);
}

export function checkPositive(what: string, value: number): void {
  if (!(value > 0 && Number.isFinite(value))) mustBe(what, 'a finite number above 0', value);
}

const [MOST_KEPT, LARGEST_KEPT] = [8, 2 ** 15];
const kept = new Map<string, unknown>();

/** A loop asks for the same design in each turn, so the latest few of a small `size` are kept. */
export function remembered<T>(key: string, size: number, design: () => T): T {
  if (size > LARGEST_KEPT) return design();
  const values = (kept.get(key) as T | undefined) ?? design();
  kept.set(key, values);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value as string);
  return values;
}

export function asFloats(values: Float64Array, dtype?: FloatDType): Tensor<never> {
  const type = optionalType(dtype) ?? current.defaultFloat;
  if (!isInexact(type)) invalid(`dtype must be a float, not ${dtype}`);
  return toTensor(values, type) as Tensor<never>;
}

export type Band = 'lowpass' | 'highpass' | 'bandpass' | 'bandstop';

/** The cutoffs as fractions of half the sampling rate. A band may have up to `most` edges. */
export function edgesOf(
  cutoff: number | readonly number[],
  type: Band,
  fs: number,
  most: number,
): number[] {
  checkPositive('fs', fs);
  const given = typeof cutoff === 'number' ? [cutoff] : Array.from(cutoff);
  if (type.startsWith('band') ? given.length < 2 || given.length > most : given.length !== 1) {
    const wanted = type.startsWith('band') ? 'a low and a high cutoff' : 'one cutoff';
    invalid(`the type '${type}' takes ${wanted}, not ${show(cutoff)}`);
  }
  return given.map((edge, i) => {
    if (!(typeof edge === 'number' && edge > 0 && edge < fs / 2)) {
      mustBe('a cutoff', `above 0 and below fs / 2, which is ${fs / 2}`, edge);
    }
    if (edge <= given[i - 1]) invalid(`the cutoffs must rise, and ${show(cutoff)} do not`);
    return edge / (fs / 2);
  });
}
