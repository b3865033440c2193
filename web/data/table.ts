// A table of numbers, from whichever kind of file.

export interface Column {
  name: string;
  /** NaN is a gap. */
  values: Float64Array;
}

export interface TimeColumn extends Column {
  /** Whether the values are milliseconds since 1970. */
  isDated: boolean;
}

export interface Table {
  columns: Column[];
  time?: TimeColumn;
  /** What the visitor should know of how the file was read. */
  notes: string[];
}

const TIME_NAME =
  /^(t|ts|(unix|epoch|elapsed)?[ _]?(date|time|date[ _]?time|time[ _]?stamp)s?|epoch|unix|seconds|year)([ _]*[([].*|[ _](s|sec|ms|us|ns|utc))?$/i;

const DAY = 86_400_000;
/** 1970, as a spreadsheet counts days. */
const SERIAL_OF_1970 = 25_569;

/** Tells the unit from the size: seconds to nanoseconds since 1970, or a spreadsheet's days. */
function asTime({ name, values }: Column): TimeColumn {
  const first = values.find(Number.isFinite) ?? 0;
  const perSecond = [1, 1e3, 1e6, 1e9].find((unit) => first > 1e8 * unit && first < 1e10 * unit);
  if (perSecond) return { name, values: values.map((t) => t * (1000 / perSecond)), isDated: true };
  if (/date/i.test(name) && first > 10_000 && first < 80_000) {
    return {
      name,
      values: values.map((t) => Math.round((t - SERIAL_OF_1970) * DAY)),
      isDated: true,
    };
  }
  return { name, values, isDated: false };
}

/** Where there are no dates, a column of numbers may be the time by its name. */
export function withTime(table: Table): Table {
  const { columns, time } = table;
  // A `T` that goes up and down is a temperature, and a `Time` that does a duration.
  const isSteady = ({ values }: Column): boolean => {
    const steps = values.subarray(1).map((value, i) => Math.sign(value - values[i]) || 0);
    return !(steps.includes(1) && steps.includes(-1));
  };
  const found = columns.find(
    (it) => TIME_NAME.test(it.name) && (isSteady(it) || asTime(it).isDated),
  );
  if (time || !found || columns.length < 2) return table;
  return { ...table, time: asTime(found), columns: columns.filter((it) => it !== found) };
}
