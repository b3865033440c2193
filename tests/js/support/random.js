/** Seeded random numbers for property tests. */
export function seeded(seed) {
  let state = (Math.imul(seed, 2654435761) + 1) >>> 0 || 1;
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

/** The seeds of a mutation test: the first `usual`, or new ones for FUZZ_SECONDS if that is set. */
export function* seeds(usual) {
  const seconds = Number(process.env.FUZZ_SECONDS);
  const start = Date.now();
  const first = seconds ? start % 2 ** 20 : 0;
  for (let n = 0; seconds ? Date.now() - start < 1000 * seconds : n < usual; n++) {
    yield first * 2 ** 11 + n;
  }
}
