// Products of vectors, matrices and tensors.
import type { TensorLike } from '../../core/convert.js';
import { run } from '../../core/dispatch.js';
import { invalid, show, textOf } from '../../core/errors.js';
import type { Tensor } from '../../core/tensor.js';
import { promote } from '../maps/promotion.js';

/**
 * The product of two matrices, or of batches of them, which broadcast.
 * @example
 * tl.matMul([[1, 2]], [[1, 2], [3, 4]]); // [[7, 10]]
 */
export function matMul(
  a: TensorLike,
  b: TensorLike,
  transposeA = false,
  transposeB = false,
): Tensor {
  const [x, y] = promote([a, b]);
  if (x.rank === 2 && y.rank === 2) {
    return run(
      'MatMul',
      [x, y],
      transposeA || transposeB ? { transpose_a: transposeA, transpose_b: transposeB } : undefined,
    );
  }
  // The batched op conjugates what it transposes.
  const undo = (z: Tensor, flips: boolean): Tensor =>
    flips && z.type.kind === 'c' ? run('Conj', [z]) : z;
  return run('BatchMatMulV2', [undo(x, transposeA), undo(y, transposeB)], {
    adj_x: transposeA,
    adj_y: transposeB,
  });
}

/**
 * The product of two vectors or matrices, in which a vector loses its axis.
 * @example
 * tl.dot([1, 2], [3, 4]); // 11
 */
export function dot(a: TensorLike, b: TensorLike): Tensor {
  const [x, y] = promote([a, b]);
  const [row, column] = [x.rank === 1 ? '' : 'i', y.rank === 1 ? '' : 'k'];
  return run('Einsum', [x, y], { equation: `${row}j,j${column}->${row}${column}` });
}

/**
 * Each element of one vector times each of another.
 * @example
 * tl.outerProduct([1, 2], [3, 4]); // [[3, 4], [6, 8]]
 */
export function outerProduct(a: TensorLike, b: TensorLike): Tensor {
  return einsum('i,j->ij', a, b);
}

/**
 * Sums of products in Einstein's notation, as in NumPy, taken from left to right.
 * @example
 * tl.einsum('ij,j->i', [[1, 2], [3, 4]], [1, 1]); // [3, 7]
 */
export function einsum(equation: string, ...tensors: TensorLike[]): Tensor {
  const [left, right, extra] = textOf(equation).replace(/\s/g, '').split('->');
  const terms = left.split(',');
  if (terms.length !== tensors.length || extra !== undefined) {
    invalid(`einsum: ${show(equation)} does not fit ${tensors.length} tensors`);
  }
  const labelsOf = (text: string): string[] => [...new Set(text.match(/\.{3}|\w/g))];
  const isFree = (label: string): boolean => label === '...' || left.split(label).length < 3;
  const output = right ?? labelsOf(left).filter(isFree).sort().join('');
  let inputs = promote(tensors);
  while (inputs.length > 2) {
    const pair = `${terms.splice(0, 2)}`;
    const kept = labelsOf(pair).filter(
      (label) => label === '...' || (terms + output).includes(label),
    );
    terms.unshift(kept.join(''));
    inputs = [einsum(`${pair}->${terms[0]}`, inputs[0], inputs[1]), ...inputs.slice(2)];
  }
  return run('Einsum', inputs, { equation: `${terms}->${output}` });
}
