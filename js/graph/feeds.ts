import { castTo, isWeak, toTensor } from '../core/convert.js';
import { DTYPES, type DType, isInexact, isInteger } from '../core/dtypes.js';
import { invalid, rethrow } from '../core/errors.js';
import { Tensor } from '../core/tensor.js';
import { promoteTypes } from '../functions/maps/promotion.js';
import type { Port } from './graph.js';

function convert(value: unknown, dtype: DType): Tensor {
  const type = DTYPES[dtype];
  if (value instanceof Tensor && value.type === type) return value;
  if (!type || isInteger(type) || type.kind === 'S' || (isWeak(value) && type.kind !== 'b')) {
    return toTensor(value, type);
  }
  const given = toTensor(value);
  const feed = toTensor(given, type);
  const from = given.type;
  if (isInexact(from) ? isInexact(type) : from.width < 8 && promoteTypes(from, type) === type) {
    return feed;
  }
  const before = given.data();
  const after = castTo(feed, DTYPES.float64).data() as Float64Array;
  // biome-ignore lint/suspicious/noDoubleEquals: it compares a bigint with a number exactly.
  const changed = after.findIndex((item, i) => item != before[i]);
  return changed < 0 ? feed : invalid(`the value ${before[changed]} is no ${dtype}`);
}

/** Converts a feed to its input's dtype from one float to another, or where no value changes. */
export function toFeed({ name, dtype }: Port, value: unknown): Tensor {
  try {
    return convert(value, dtype as DType);
  } catch (error) {
    rethrow(`input '${name}' of ${dtype}`, error);
  }
}
