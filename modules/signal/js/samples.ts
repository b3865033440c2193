// How filters read a signal, and the parts of a complex one.

import { DTYPES } from '../../../js/base/dtypes.js';
import { invalid } from '../../../js/base/errors.js';
import { describe } from '../../../js/functions/axes.js';
import { measurable } from '../../../js/functions/reductions/arguments.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';

/** float32 or float64, which integers become. */
export function realSignal(value: unknown, name = 'x'): Tensor {
  const x = measurable(value);
  if (x.type.kind !== 'f') invalid(`${name} must be real numbers, not ${x.dtype}`);
  return x;
}

export function checkVector(name: string, value: Tensor): void {
  if (value.rank !== 1 || value.staticShape[0] === 0) {
    invalid(`${name} must be a vector of at least one number, not ${describe(value)}`);
  }
}

/** Applies a linear filter of real signals to any: to each part of a complex one. */
export function byParts(x: Tensor, filter: (part: Tensor) => Tensor): Tensor<never> {
  if (x.type.kind !== 'c') return filter(realSignal(x)) as Tensor<never>;
  const [real, imaginary] = partsOf(x).map(filter);
  return complexOf(real, imaginary);
}

export function partsOf(x: Tensor): Tensor[] {
  const Tout = x.type === DTYPES.complex64 ? 'float32' : 'float64';
  return [run('Real', [x], { Tout }), run('Imag', [x], { Tout })];
}

export const complexOf = (real: Tensor, imaginary: Tensor): Tensor<never> =>
  run('Complex', [real, imaginary], {
    Tout: real.type === DTYPES.float32 ? 'complex64' : 'complex128',
  });
