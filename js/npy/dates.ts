// NumPy's dates, which are read as counts of a unit that only the file knows.
import type { CoreContext } from '../context/context.js';
import type { Tensor } from '../tensor/tensor.js';

const NOT_A_TIME = -(2n ** 63n);
const MONTHS = new Map([
  ['Y', 12],
  ['M', 1],
]);
const NANOSECONDS = new Map([
  ['W', 604_800e9],
  ['D', 86_400e9],
  ['h', 3600e9],
  ['m', 60e9],
  ['s', 1e9],
  ['ms', 1e6],
  ['us', 1e3],
  ['ns', 1],
]);

const origins = new WeakMap<Tensor, { tl: CoreContext; toDate: (count: bigint) => number }>();

/** Remembers that `x` holds dates, unless their unit is finer than a nanosecond. */
export function noteDates(tl: CoreContext, x: Tensor, unit: string): void {
  const [, digits, name] = /^(\d*)(.*)$/.exec(unit) as string[];
  const [step, months, nanoseconds] = [
    BigInt(digits || 1),
    MONTHS.get(name),
    NANOSECONDS.get(name),
  ];
  if (months) {
    origins.set(x, { tl, toDate: (count) => Date.UTC(1970, Number(count * step) * months) });
  } else if (nanoseconds) {
    const toDate = (count: bigint): number => {
      // Whole milliseconds stay exact, as they would not through a float of nanoseconds.
      const time = count * step * BigInt(nanoseconds);
      return Number(time / 1_000_000n) + Number(time % 1_000_000n) / 1e6;
    };
    origins.set(x, { tl, toDate });
  }
}

/**
 * Of a tensor that was read from a `datetime64` array, its dates as float64 milliseconds since 1970,
 * with NaN for NaT. Of any other, undefined.
 * @example
 * datesOf(fromNpy(tl, toNpy(tl.tensor([1n])))) === undefined; // true
 */
export function datesOf(x: Tensor): Tensor<'float64'> | undefined {
  const origin = origins.get(x);
  if (!origin) return undefined;
  const dates = Float64Array.from(x.data() as BigInt64Array, (count) =>
    count === NOT_A_TIME ? Number.NaN : origin.toDate(count),
  );
  return origin.tl.tensor(dates, x.shape);
}
