// Calling the exports that deal with graphs.
import type { Runtime } from '../../../js/lifetimes/runtime.js';

/** Calls an export that makes something, and gives its address. */
export const make = (rt: Runtime, attempt: () => number, request?: number[]): number =>
  8 * rt.call(attempt, request);

/** Calls an export with one or two C strings. */
export const callWithText = (
  rt: Runtime,
  attempt: (first: number, second: number) => number,
  first: string,
  second = '',
): number => rt.withText(first, (a) => rt.withText(second, (b) => rt.call(() => attempt(a, b))));
