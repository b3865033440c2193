// Chains of elementwise ops, eager and compiled, against a loop that is fused by hand.
import { input } from '../data.js';

export const family = 'chains';

function chainsOf(dtype, n, columns) {
  const vector = input(dtype, [n]);
  const table = input(dtype, [Math.round(n / columns), columns]);
  const row = input(dtype, [columns], { low: 1, high: 2 });
  return [
    {
      name: 'sum of abs((a - b) * 2 + a) * b',
      inputs: [vector, vector],
      tl: (_, a, b) => a.sub(b).mul(2).add(a).abs().mul(b).sum(),
      np: (np, a, b) =>
        np.sum(np.multiply(np.abs(np.add(np.multiply(np.subtract(a.ref, b.ref), 2), a)), b)),
      loop(a, b) {
        let sum = 0;
        for (let i = 0; i < a.length; i++) sum += Math.abs((a[i] - b[i]) * 2 + a[i]) * b[i];
        return [sum];
      },
    },
    {
      name: '(a * a - b) * 3 * a + 1',
      inputs: [vector, vector],
      tl: (_, a, b) => a.mul(a).sub(b).mul(3).mul(a).add(1),
      np: (np, a, b) =>
        np.add(np.multiply(np.multiply(np.subtract(np.multiply(a.ref, a.ref), b), 3), a), 1),
      loop(a, b) {
        const out = new a.constructor(a.length);
        for (let i = 0; i < a.length; i++) out[i] = (a[i] * a[i] - b[i]) * 3 * a[i] + 1;
        return out;
      },
    },
    {
      name: 'row sums of ((a - m) * s)^2',
      inputs: [table, row, row],
      tl: (_, a, m, s) => a.sub(m).mul(s).square().sum(1),
      np: (np, a, m, s) => np.sum(np.square(np.multiply(np.subtract(a, m), s)), 1),
      loop(a, m, s) {
        const out = new a.constructor(a.length / m.length);
        for (let r = 0, at = 0; r < out.length; r++) {
          let sum = 0;
          for (let j = 0; j < m.length; j++) {
            const z = (a[at++] - m[j]) * s[j];
            sum += z * z;
          }
          out[r] = sum;
        }
        return out;
      },
    },
    {
      name: 'count of abs((a - 0.1) / 0.3) > 3',
      inputs: [vector],
      tl: (_, a) => a.sub(0.1).div(0.3).abs().greater(3).sum(),
      loop(a) {
        let count = 0;
        for (let i = 0; i < a.length; i++) if (Math.abs((a[i] - 0.1) / 0.3) > 3) count++;
        return [count];
      },
    },
  ];
}

/** A copy that the engine optimises afresh, for one kind of array. */
const copyOf = (loop, dtype) => new Function(`return { ${loop} }.loop; // ${dtype}`)();

export function cases(size) {
  const sizes = [
    ['float64', size(3000017)],
    ['float64', size(100003)],
    ['float32', size(1000003)],
  ];
  return sizes.flatMap(([dtype, n]) =>
    chainsOf(dtype, n, size(37)).flatMap(({ name, np, loop, ...chain }) => [
      { ...chain, loop: copyOf(loop, dtype), name: `eager ${name}, ${dtype} ${n}`, tidy: true },
      {
        ...chain,
        loop: copyOf(loop, dtype),
        name: `compiled ${name}, ${dtype} ${n}`,
        compiled: true,
        jax: np,
      },
    ]),
  );
}
