import { DTYPES, type DType, isInexact, isInteger, promoteTypes } from '../../../js/base/dtypes.js';
import { invalid, misuse, rethrow } from '../../../js/base/errors.js';
import { castTo, isWeak, toTensor } from '../../../js/tensor/convert.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';
import type { Port } from './facts.js';

/** The dtype of each output of a graph, by name. */
export type OutputTypes = Readonly<Record<string, DType>>;

/** One of the names that a graph was traced with, or any tensor as `node:0`. */
export type TensorName<Known> = (Known & string) | `${string}:${number}`;

export type Feeds = Readonly<Record<string, TensorLike>>;

/** Feeds for some of the tensors of a graph whose inputs have these names. */
export type FeedsFor<Inputs extends string> = {
  readonly [Name in TensorName<Inputs>]?: TensorLike;
};

export type Fetches<Names extends string = string> = Names | readonly Names[];

/** Names that are spelled out must be the graph's. Those in a `string` are checked when it runs. */
export type Checked<Names extends string, Outputs> = string extends Names
  ? Names
  : Names extends TensorName<keyof Outputs>
    ? Names
    : TensorName<keyof Outputs>;

export type Fetched<Outputs extends OutputTypes, Names extends string> = {
  [Name in Names]: Tensor<Name extends keyof Outputs ? Outputs[Name] : DType>;
} & {};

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
  if (value instanceof Tensor && value.traced && !value.rt.tracer.tapes) {
    misuse(`input '${name}' is a traced tensor: run a graph or a stream outside compile and trace`);
  }
  try {
    return convert(value, dtype as DType);
  } catch (error) {
    rethrow(`input '${name}' of ${dtype}`, error);
  }
}
