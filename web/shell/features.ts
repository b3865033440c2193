import type { CoreContext } from 'tensorlet/core';
import { setText } from './dom.js';
import { plural } from './format.js';

export function showFeatures({ features: { relaxedSimd, threads } }: CoreContext): void {
  const simd = relaxedSimd ? 'relaxed SIMD' : 'SIMD';
  setText('features', `WebAssembly ${simd}, ${plural(threads, 'thread')}`);
}
