// TF.js's ways to describe a window, as the attributes of TensorFlow's ops.
import { invalid, mustBe, show, textOf } from '../../../js/base/errors.js';
import { integersOf } from '../../../js/base/values.js';
import { batched, checkRank, withAxis } from '../../../js/functions/ranks.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';

/** One number for every spatial axis, or one for each: the depth if any, the height, the width. */
export type Pair = number | readonly number[];
/** A number pads every side; a list has `[before, after]` for each axis, the batch's too. */
export type Padding = 'same' | 'valid' | number | readonly (readonly number[])[];
export type DataFormat = 'NHWC' | 'NCHW';
export type VolumeFormat = 'NDHWC' | 'NCDHW';
type Format = DataFormat | VolumeFormat;
/** How the size of the output is rounded when the padding is given in numbers. */
export type RoundingMode = 'floor' | 'round' | 'ceil';

export function pairOf(value: Pair, count = 2): number[] {
  const pair = integersOf('a window', typeof value === 'number' ? Array(count).fill(value) : value);
  if (pair.length === count) return pair;
  return mustBe('a window or a step', `one number or ${count === 2 ? 'two' : 'three'}`, value);
}

/** A value for each axis, with 1 for the batch and the channels. */
export function perAxis(value: Pair, format: Format = 'NHWC'): number[] {
  const spatial = pairOf(value, format.length - 2);
  return format[1] === 'C' ? [1, 1, ...spatial] : [1, ...spatial, 1];
}

/** Lets one image, or one volume, stand for a batch of one. */
export function batchedAs(
  format: Format,
  x: Tensor,
  body: (batch: Tensor) => Tensor,
): Tensor<never> {
  if (format.length === 4) return batched(x, body);
  checkRank('x', x, [4, 5], 'a volume of [depth, height, width, channels], or a batch of them');
  return x.rank === 5 ? (body(x) as Tensor<never>) : withAxis(x, 0, body);
}

/** Puts `value` around `x`, as much as `sides` says before and after each axis. */
export const padded = (x: Tensor, sides: number[], value: number | bigint): Tensor =>
  run('PadV2', [x, toTensor(Int32Array.from(sides), undefined, [sides.length / 2, 2]), value]);

/** With the `size` of a pool, rounding up adds no window that holds only padding. */
export function windowAttributes(
  strides: Pair,
  pad: Padding,
  rounding: RoundingMode = 'floor',
  format: Format = 'NHWC',
  size?: Pair,
) {
  const share = { floor: 0, round: 0.5, ceil: 1 }[textOf(rounding) as RoundingMode];
  const named = pad === 'same' || pad === 'valid';
  if (!(share >= 0) || (named && share))
    invalid(`cannot round by ${show(rounding)} with padding ${show(pad)}`);
  const steps = perAxis(strides, format);
  const attrs = {
    strides: steps,
    data_format: format,
    padding: named ? pad.toUpperCase() : 'EXPLICIT',
    explicit_paddings: undefined as number[] | undefined,
  };
  if (named) return attrs;
  const given = Array.isArray(pad)
    ? pad.flat()
    : perAxis(2, format).flatMap((n) => (n > 1 ? [pad, pad] : [0, 0]));
  attrs.explicit_paddings = integersOf('pad', given).map((amount, i) => {
    const stride = i % 2 ? steps[i >> 1] : 1;
    const most = size ? Math.max(perAxis(size, format)[i >> 1] - 1, amount) : Infinity;
    return Math.min(amount + Math.min(Math.floor(stride * share), stride - 1), most);
  });
  return attrs;
}
