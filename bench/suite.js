import { readdirSync } from 'node:fs';
import { randomFrom } from './data.js';

/**
 * Gives `size(n)`, through which cases state their dimensions: n itself or, with a seed, a fresh
 * draw from 0.6 n to 1.4 n.
 */
function sizesFrom(seed) {
  if (seed === undefined) return (n) => n;
  const random = randomFrom(Number(seed));
  return (n) => Math.max(1, Math.round(n * (0.6 + 0.8 * random())));
}

/** Every case in cases/, each with its family. A seed draws fresh shapes. */
export async function allCases(seed) {
  const size = sizesFrom(seed);
  const all = [];
  for (const file of readdirSync(new URL('cases/', import.meta.url))) {
    const { family, cases } = await import(`./cases/${file}`);
    all.push(...cases(size).map((testCase) => ({ ...testCase, family })));
  }
  return all;
}
