/** Seeded random numbers for property tests. */
export function seeded(seed) {
  let state = (seed * 2654435761 + 1) >>> 0 || 1;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  for (let i = 0; i < 8; i++) next();
  /** From `least` to `most`, both included. */
  const integer = (least, most) => least + Math.floor(next() * (most - least + 1));
  return {
    next,
    integer,
    pick: (items) => items[integer(0, items.length - 1)],
    floats: (count, Type = Float32Array) => Type.from({ length: count }, () => 2 * next() - 1),
  };
}
