// Filters of finite impulse response, by the window method.

import type { DefaultFloat, FloatDType } from '../../../js/base/dtypes.js';
import { invalid } from '../../../js/base/errors.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import { asFloats, type Band, checkSize, edgesOf } from './designs.js';
import { type WindowName, windowValues } from './window-shapes.js';

export interface FirwinOptions<D extends FloatDType = FloatDType> {
  /** `'lowpass'` for one cutoff and `'bandstop'` for more, unless given. */
  readonly type?: Band;
  /** The sampling rate, in the cutoff's unit; 2 unless given. */
  readonly fs?: number;
  /** Taken as symmetric; `'hamming'` unless given. */
  readonly window?: WindowName;
  /** Whether the gain is made exactly 1 in the first pass band, as it is unless this is false. */
  readonly scale?: boolean;
  readonly dtype?: D;
}

/** `edges` are those of the pass bands, in pairs, from 0 to 1 at half the sampling rate. */
export function windowedSinc(
  taps: number,
  edges: readonly number[],
  window: WindowName,
  scale = true,
): Float64Array {
  const [low, high] = edges;
  const reference = low === 0 ? 0 : high === 1 ? 1 : (low + high) / 2;
  let gain = 0;
  const values = windowValues(window, taps, false).map((weight, i) => {
    const angle = Math.PI * (i - (taps - 1) / 2);
    const lowpass = (edge: number): number => (angle ? Math.sin(edge * angle) / angle : edge);
    const tap = weight * edges.reduce((sum, edge, k) => sum + (k % 2 ? 1 : -1) * lowpass(edge), 0);
    gain += tap * Math.cos(reference * angle);
    return tap;
  });
  return scale ? values.map((tap) => tap / gain) : values;
}

/**
 * The taps of a linear-phase filter, whose gain is a half at each cutoff. It delays a signal by
 * `(taps - 1) / 2` samples.
 * @example
 * tl.signal.firwin(3, 0.1); // [0.0679902, 0.8640197, 0.0679902]
 * tl.signal.firwin(101, [300, 3400], { type: 'bandpass', fs: 16000 }).shape; // [101]
 */
export function firwin<D extends FloatDType = DefaultFloat>(
  taps: number,
  cutoff: number | readonly number[],
  options: FirwinOptions<D> = {},
): Tensor<D> {
  checkSize('taps', taps);
  const isBand = typeof cutoff !== 'number' && cutoff.length > 1;
  const { type = isBand ? 'bandstop' : 'lowpass', fs = 2, window = 'hamming' } = options;
  const edges = edgesOf(cutoff, type, fs, Number.POSITIVE_INFINITY);
  if (type === 'lowpass' || type === 'bandstop') edges.unshift(0);
  if (edges.length % 2) {
    if (taps % 2 === 0)
      invalid(`a filter that passes fs / 2 needs an odd number of taps, not ${taps}`);
    edges.push(1);
  }
  return asFloats(windowedSinc(taps, edges, window, options.scale), options.dtype);
}
