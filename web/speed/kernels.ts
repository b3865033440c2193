// Each kernel twice: on tensors, and as the loop that one would write by hand.
import type { Tensor } from 'tensorlet/core';
import type { Context } from './context.js';

export interface Kernel {
  name: string;
  shape: [rows: number, columns: number];
  /** Gives the function that is timed. */
  prepare(tl: Context): (x: Tensor) => Tensor;
  loop(x: Float32Array, rows: number, columns: number): Float32Array;
}

export const KERNELS: Kernel[] = [
  {
    name: 'Sum of a million values',
    shape: [1000, 1000],
    prepare: () => (x) => x.sum(),
    loop(x) {
      let sum = 0;
      for (let i = 0; i < x.length; i++) sum += x[i];
      return Float32Array.of(sum);
    },
  },
  {
    name: 'exp of a million values',
    shape: [1000, 1000],
    prepare: () => (x) => x.exp(),
    loop(x) {
      const out = new Float32Array(x.length);
      for (let i = 0; i < x.length; i++) out[i] = Math.exp(x[i]);
      return out;
    },
  },
  {
    name: 'An eager chain: x.mul(3).add(1).square().add(x).sqrt()',
    shape: [1000, 1000],
    prepare: () => (x) => x.mul(3).add(1).square().add(x).sqrt(),
    loop(x) {
      const out = new Float32Array(x.length);
      for (let i = 0; i < x.length; i++) {
        const line = 3 * x[i] + 1;
        out[i] = Math.sqrt(line * line + x[i]);
      }
      return out;
    },
  },
  {
    name: 'A compiled scan: a fading peak, over a million steps',
    shape: [1000, 1000],
    prepare: (tl) =>
      tl.compile((x: Tensor) =>
        tl.scan((peak, value) => peak.mul(0.99).maximum(value), x.flatten(), 0),
      ),
    loop(x) {
      const out = new Float32Array(x.length);
      let peak = 0;
      for (let i = 0; i < x.length; i++) {
        peak = Math.max(0.99 * peak, x[i]);
        out[i] = peak;
      }
      return out;
    },
  },
  {
    name: 'Transpose, 1000 × 1000',
    shape: [1000, 1000],
    prepare: () => (x) => x.transpose(),
    loop(x, rows, columns) {
      const out = new Float32Array(x.length);
      for (let j = 0; j < columns; j++) {
        for (let i = 0; i < rows; i++) out[j * rows + i] = x[i * columns + j];
      }
      return out;
    },
  },
  {
    name: 'Sort 200,000 values',
    shape: [1, 200_000],
    prepare: () => (x) => x.sort(),
    loop: (x) => x.toSorted(),
  },
  {
    name: 'Matrix product, 300 × 300',
    shape: [300, 300],
    prepare: () => (x) => x.matMul(x),
    loop(x, n) {
      const out = new Float32Array(x.length);
      for (let i = 0; i < n; i++) {
        for (let k = 0; k < n; k++) {
          const left = x[i * n + k];
          for (let j = 0; j < n; j++) out[i * n + j] += left * x[k * n + j];
        }
      }
      return out;
    },
  },
];
