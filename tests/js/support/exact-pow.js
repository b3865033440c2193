// x^y in 192-bit fixed point. Node 20's own is hundreds of ULP off for a base near 1.
const BITS = 192n;
const ONE = 1n << BITS;
const SCALE = 2 ** Number(BITS);

/** The logarithm of a fixed-point number near 1, as 2 atanh((m - 1) / (m + 1)). */
function logarithm(m) {
  const z = ((m - ONE) << BITS) / (m + ONE);
  const square = (z * z) >> BITS;
  let sum = 0n;
  for (let term = z, n = 1n; term; term = (term * square) / ONE, n += 2n) sum += term / n;
  return 2n * sum;
}

const LN2 = logarithm(2n * ONE);

/** Scales in two steps, since 2^power alone may not be a double. */
const scaled = (value, power) => value * 2 ** (power >> 1) * 2 ** (power - (power >> 1));

export function exactPow(x, y) {
  const rough = x ** y;
  if (!Number.isFinite(rough * y) || !Number.isFinite(x) || !rough || !x) return rough;
  const exponent = Math.round(Math.log2(Math.abs(x)));
  const log = logarithm(BigInt(scaled(Math.abs(x), -exponent) * SCALE)) + BigInt(exponent) * LN2;
  if (!log) return rough;
  const product = (log * BigInt(Math.round(y * SCALE))) >> BITS;
  const power = product / LN2;
  const rest = product - power * LN2;
  let sum = 0n;
  for (let term = ONE, n = 1n; term; term = (term * rest) / ONE / n++) sum += term;
  return Math.sign(rough) * scaled(Number(sum) / SCALE, Number(power));
}
