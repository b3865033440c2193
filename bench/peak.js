import { existsSync, readFileSync } from 'node:fs';
import { race } from './timing.js';

const STEPS = 100_000;
const FLOPS_A_STEP = 96;

/** Floating-point operations a millisecond, by dtype; undefined if the probe is not built. */
export async function measurePeaks(relaxedSimd) {
  const file = new URL(`../build/peak-${relaxedSimd ? 'relaxed' : 'simd'}.wasm`, import.meta.url);
  if (!existsSync(file)) return undefined;
  const { instance } = await WebAssembly.instantiate(readFileSync(file));
  const [time] = await race([{ run: () => instance.exports.spin(STEPS) }], 25);
  const float32 = (STEPS * FLOPS_A_STEP) / time;
  return { float32, float64: float32 / 2 };
}
