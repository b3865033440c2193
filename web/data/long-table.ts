// A long table has a row for each time and series, such as a day and a city. It is drawn wide.
import type { Column, Table } from './table.js';

/** A column that may tell which series each row is of. */
export interface Key {
  name: string;
  cells: string[];
}

const ID_NAME = /(^|[ _])(id|sensor|channel|station|device)$/i;

const placesOf = <T>(values: Iterable<T>): Map<T, number> =>
  new Map(Array.from(new Set(values), (value, place) => [value, place]));

/**
 * Gives each series its own columns, if times repeat and one key tells their rows apart. At least
 * half of the new cells must be filled: else the rows are events, and not series.
 */
export function widen(table: Table, texts: Key[]): { table: Table; key: Key } | undefined {
  const { time, columns, notes } = table;
  const rowOf = placesOf(time?.values ?? []);
  if (!time || rowOf.size < 2 || rowOf.size === time.values.length) return undefined;
  const ids = columns
    .filter(({ name }) => ID_NAME.test(name) && columns.length > 1)
    .map(({ name, values }) => ({ name, cells: Array.from(values, (it) => `${name} ${it}`) }));
  for (const key of [...texts, ...ids]) {
    const seriesOf = placesOf(key.cells);
    if (seriesOf.size * rowOf.size > 2 * key.cells.length) continue;
    const places = key.cells.map(
      (cell, i) => Number(seriesOf.get(cell)) * rowOf.size + Number(rowOf.get(time.values[i])),
    );
    if (new Set(places).size < places.length) continue;
    const measures = columns.filter(({ name }) => name !== key.name);
    const spread = ({ name, values }: Column): Column[] => {
      const all = new Float64Array(seriesOf.size * rowOf.size).fill(Number.NaN);
      for (const [i, place] of places.entries()) all[place] = values[i];
      return Array.from(seriesOf, ([series, i]) => ({
        name: measures.length > 1 || !series ? `${series} ${name}`.trim() : series,
        values: all.subarray(i * rowOf.size, (i + 1) * rowOf.size),
      }));
    };
    notes.push(`Each ${key.name} is a series of its own.`);
    const times = { ...time, values: Float64Array.from(rowOf.keys()) };
    return { table: { columns: measures.flatMap(spread), time: times, notes }, key };
  }
  return undefined;
}
