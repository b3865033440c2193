// Windows. A periodic one suits spectra, since its copies add up evenly; a symmetric one suits the
// design of filters.

import type { DefaultFloat, FloatDType } from '../../../js/base/dtypes.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import { asFloats, checkSize } from './designs.js';
import { type WindowName, windowValues } from './window-shapes.js';

export interface WindowOptions<D extends FloatDType = FloatDType> {
  /** One period, for spectra; or else symmetric, for filters. */
  readonly periodic?: boolean;
  readonly dtype?: D;
}

/**
 * A window by name, periodic unless `periodic` is false.
 * @example
 * tl.signal.getWindow('bartlett', 4); // [0, 0.5, 1, 0.5]
 * tl.signal.getWindow(['tukey', 0.5], 5, { periodic: false }); // [0, 1, 1, 1, 0]
 */
export function getWindow<D extends FloatDType = DefaultFloat>(
  window: WindowName,
  length: number,
  options: WindowOptions<D> = {},
): Tensor<D> {
  return asFloats(windowValues(window, length, options.periodic ?? true), options.dtype);
}

function asInTensorFlow(name: WindowName, length: number, given?: FloatDType | WindowOptions) {
  checkSize('windowLength', length);
  const options = typeof given === 'object' ? given : { dtype: given };
  return asFloats(windowValues(name, length, options.periodic ?? length % 2 === 0), options.dtype);
}

/**
 * A Hann window. Unless `periodic` says, it is periodic at an even length and symmetric at an odd
 * one, as in TensorFlow and TF.js.
 * @example
 * tl.signal.hannWindow(4); // [0, 0.5, 1, 0.5]
 * tl.signal.hannWindow(4, { periodic: false }); // [0, 0.75, 0.75, 0]
 */
export function hannWindow<D extends FloatDType = DefaultFloat>(
  windowLength: number,
  options?: WindowOptions<D>,
): Tensor<D>;
export function hannWindow<D extends FloatDType = DefaultFloat>(
  windowLength: number,
  options?: D | WindowOptions<D>,
): Tensor<D>;
export function hannWindow(windowLength: number, options?: FloatDType | WindowOptions): Tensor {
  return asInTensorFlow('hann', windowLength, options);
}

/**
 * A Hamming window, periodic or symmetric as `hannWindow` is.
 * @example
 * tl.signal.hammingWindow(3); // [0.08, 1, 0.08]
 */
export function hammingWindow<D extends FloatDType = DefaultFloat>(
  windowLength: number,
  options?: WindowOptions<D>,
): Tensor<D>;
export function hammingWindow<D extends FloatDType = DefaultFloat>(
  windowLength: number,
  options?: D | WindowOptions<D>,
): Tensor<D>;
export function hammingWindow(windowLength: number, options?: FloatDType | WindowOptions): Tensor {
  return asInTensorFlow('hamming', windowLength, options);
}
