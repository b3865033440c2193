import { textOf } from '../../../js/base/errors.js';

export type Seed = number | string;

/** Two seeds of 0 would mean none, so `seed2` tells a whole number from a hash of any other. */
export function seedsOf(seed?: Seed | null): { seed?: number; seed2?: number } {
  if (seed == null) return {};
  if (Number.isSafeInteger(seed)) return { seed: seed as number, seed2: 1 };
  let hash = 0;
  for (const letter of textOf(seed)) hash = (hash * 257 + letter.charCodeAt(0)) % (2 ** 44 - 17);
  return { seed: hash, seed2: 2 };
}
