// Between real values and the integers that a quantised model takes and gives.

import { DTYPES, type DType, optionalType } from '../../../js/base/dtypes.js';
import { invalid, show } from '../../../js/base/errors.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

/** An input or an output of a model: a real value is `(stored - zeroPoint) * scale`. */
export interface Stored<D = DType | 'variant' | null> {
  name?: string;
  dtype?: D;
  shape?: unknown;
  quantization?: { scale: number; zeroPoint: number };
}

function checked({ scale, zeroPoint }: NonNullable<Stored['quantization']>): [number, number] {
  if (!(scale > 0 && scale < Infinity && Number.isInteger(zeroPoint))) {
    throw invalid(
      `the scale must be above 0 and the zero point whole, not ${show(scale)} and ${show(zeroPoint)}`,
    );
  }
  return [scale, zeroPoint];
}

/**
 * Real values as a model's input stores them, rounded to the nearest and saturated. An input with
 * no `quantization` takes them as they are, in its dtype.
 * @example
 * tl.quantize([-1, 0.26, 99], { dtype: 'int8', quantization: { scale: 0.1, zeroPoint: 5 } }); // [-5, 8, 127]
 */
export function quantize<const D extends DType | 'variant' | null>(
  x: TensorLike,
  input: Stored<D>,
): Tensor<Extract<D, DType>> {
  const type = optionalType(input.dtype);
  if (!type) throw invalid('the input must have a dtype');
  if (!input.quantization) return castTo(toTensor(x), type) as Tensor<never>;
  const reals = castTo(toTensor(x), DTYPES.float32);
  return run('QuantizeLinear', [reals, ...checked(input.quantization)], {
    T: type.name,
  }) as Tensor<never>;
}

/**
 * The float32 values that a model's output stands for. With no `quantization`, they are its own.
 * @example
 * tl.dequantize(Uint8Array.of(0, 192), { quantization: { scale: 0.5, zeroPoint: 128 } }); // [-64, 32]
 */
export function dequantize(y: TensorLike, output: Stored): Tensor<'float32'> {
  const stored = castTo(toTensor(y), DTYPES.float32);
  if (!output.quantization) return stored as Tensor<'float32'>;
  const [scale, zeroPoint] = checked(output.quantization);
  return run('Mul', [run('Sub', [stored, zeroPoint]), scale]) as Tensor<'float32'>;
}
