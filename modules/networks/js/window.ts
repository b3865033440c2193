// TF.js's ways to describe a window, as the attributes of TensorFlow's ops.
import { invalid, mustBe, show, textOf } from '../../../js/base/errors.js';
import { integersOf } from '../../../js/base/values.js';

/** One number for both axes, or one for the height and one for the width. */
export type Pair = number | readonly number[];
/** A number pads every side; a list has `[before, after]` for each of the four axes. */
export type Padding = 'same' | 'valid' | number | readonly (readonly number[])[];
export type DataFormat = 'NHWC' | 'NCHW';
/** How the size of the output is rounded when the padding is given in numbers. */
export type RoundingMode = 'floor' | 'round' | 'ceil';

export function pairOf(value: Pair): number[] {
  const pair = integersOf('a window', typeof value === 'number' ? [value, value] : value);
  return pair.length === 2 ? pair : mustBe('a window or a step', 'one number or two', value);
}

/** A value for each of the four axes. */
export const perAxis = (value: Pair, format?: DataFormat): number[] =>
  format === 'NCHW' ? [1, 1, ...pairOf(value)] : [1, ...pairOf(value), 1];

/** With the `size` of a pool, rounding up adds no window that holds only padding. */
export function windowAttributes(
  strides: Pair,
  pad: Padding,
  rounding: RoundingMode = 'floor',
  format: DataFormat = 'NHWC',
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
    const most = size ? Math.max(perAxis(size)[i >> 1] - 1, amount) : Infinity;
    return Math.min(amount + Math.min(Math.floor(stride * share), stride - 1), most);
  });
  return attrs;
}
