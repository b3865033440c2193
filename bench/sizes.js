import { randomFrom } from './data.js';

/**
 * Gives `size(n)`, through which cases state their dimensions: n itself or, with a seed, a fresh
 * draw from 0.6 n to 1.4 n.
 */
export function sizesFrom(seed) {
  if (seed === undefined) return (n) => n;
  const random = randomFrom(Number(seed));
  return (n) => Math.max(1, Math.round(n * (0.6 + 0.8 * random())));
}
