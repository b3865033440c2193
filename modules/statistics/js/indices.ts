import { DTYPES, isInexact } from '../../../js/base/dtypes.js';
import { typed } from '../../../js/functions/elementwise/promotion.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { Tensor } from '../../../js/tensor/tensor.js';

/** Whole numbers as int32. A value that it cannot hold is an error. */
export function indicesOf(value: unknown): Tensor {
  const x = typed(value);
  const fits = x instanceof Tensor && x.type.width < 4 && !isInexact(x.type);
  return fits ? castTo(x, DTYPES.int32) : toTensor(x, DTYPES.int32);
}
