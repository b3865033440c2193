// Makes tensors of the columns of a table.

import { type DefaultFloat, DTYPES, type DType } from '../../../js/base/dtypes.js';
import { invalid, mustBe, rethrow, show } from '../../../js/base/errors.js';
import { toTensor } from '../../../js/tensor/convert.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { AsDType, DTypeOf } from '../../../js/tensor/types.js';

/** A table, or a record batch, as `apache-arrow` has it. */
interface ArrowTable {
  readonly schema: { readonly fields: readonly { readonly name: string }[] };
  getChild(name: never): unknown;
}

type Gap = null | undefined;
/** Gaps make floats of bools and bigints. */
export type CellDType<Cell, F extends DefaultFloat = DefaultFloat> = unknown extends Cell
  ? DType
  : AsDType<
      | DTypeOf<Exclude<Cell, Gap>, F>
      | (Extract<Cell, Gap> extends never
          ? never
          : Cell extends boolean | bigint
            ? 'float64'
            : never)
    >;

type RowColumns<Row, Name extends string, F extends DefaultFloat> = {
  -readonly [K in string extends Name ? keyof Row : Name]-?: Tensor<
    K extends keyof Row ? CellDType<Row[K], F> : DType
  >;
};

/** What a row of an object of columns would be. Only a plain array tells its cells' type. */
type RowOf<Table> = {
  [K in keyof Table]: Table[K] extends readonly (infer Cell)[] ? Cell : unknown;
};

/** A tensor for each column of a table, or for those that are named. */
export type Columns<
  Table,
  Name extends string,
  F extends DefaultFloat = DefaultFloat,
> = unknown extends Table
  ? Record<Name, Tensor>
  : Table extends readonly (infer Row)[]
    ? RowColumns<Row, Name, F>
    : Table extends ArrowTable
      ? Record<Name, Tensor>
      : RowColumns<RowOf<Table>, Name, F>;

type Row = Readonly<Record<string, unknown>>;

/** Every name that any row has, in the order that they first appear. */
function namesIn(rows: readonly Row[]): string[] {
  const names = new Set<string>();
  // Most rows are like the one before.
  const latest: string[] = [];
  for (const row of rows) {
    let place = 0;
    for (const name in row) {
      if (name !== latest[place]) names.add(name);
      latest[place++] = name;
    }
  }
  return [...names];
}

function columnOf(length: number, cellAt: (row: number) => unknown): Tensor {
  const cells: unknown[] = new Array(length);
  let sample: unknown;
  let hasGaps = false;
  for (let i = 0; i < length; i++) {
    const cell = cellAt(i);
    const isGap = cell == null || cell === '';
    if (isGap) hasGaps = true;
    if (cell != null && (sample === undefined || sample === '')) sample = cell;
    cells[i] = isGap ? null : cell;
  }
  if (typeof sample === 'string') return toTensor(hasGaps ? cells.map((it) => it ?? '') : cells);
  return toTensor(cells, hasGaps && typeof sample !== 'number' ? DTYPES.float64 : undefined);
}

function columnOfRows(rows: readonly Row[], name: string): Tensor {
  const isInherited = name in Object.prototype;
  return columnOf(rows.length, (i) =>
    isInherited && !Object.hasOwn(rows[i], name) ? null : rows[i][name],
  );
}

function readerOfColumns(table: Row): (name: string) => Tensor {
  let first: Tensor | undefined;
  return (name) => {
    const cells = table[name];
    const column = Array.isArray(cells) ? columnOf(cells.length, (i) => cells[i]) : toTensor(cells);
    if (!column.rank) mustBe('it', 'a list of cells', cells);
    first ??= column;
    if (column.dim(0) !== first.dim(0)) {
      invalid(`it has ${column.dim(0)} rows, and those before it ${first.dim(0)}`);
    }
    return column;
  };
}

/** The names of a table's columns, and how to read one. */
function readerOf(table: object): [names: string[], read: (name: string) => Tensor] {
  if (Array.isArray(table)) {
    const bad = table.findIndex((row) => typeof row !== 'object' || !row);
    if (bad >= 0) mustBe(`row ${bad}`, 'an object', table[bad]);
    return [namesIn(table), (name) => columnOfRows(table, name)];
  }
  if (!('getChild' in table)) {
    if (Symbol.toStringTag in table || !Object.keys(table).length) {
      mustBe('table', 'an array of objects, an object of columns or an Arrow table', table);
    }
    return [Object.keys(table), readerOfColumns(table as Row)];
  }
  const arrow = table as ArrowTable;
  return [
    arrow.schema.fields.map(({ name }) => name),
    (name) => toTensor(arrow.getChild(name as never)),
  ];
}

/**
 * A tensor for each column of an array of row objects, an object of columns or an Arrow table, or for
 * those in `names`. Dates are float64 milliseconds. A missing number or date is NaN, and a missing
 * string is empty.
 * @example
 * const rows = [{ city: 'Oslo', rain: 3 }, { city: 'Lima', rain: null }];
 * tl.columns(rows).city; // ["Oslo", "Lima"]
 * tl.columns(rows, ['rain']).rain; // [3, NaN]
 */
export function columns<Table extends readonly object[] | object, Name extends string = string>(
  table: Table,
  names?: readonly Name[],
): Columns<Table, Name> {
  const [known, read] = readerOf(table);
  const entries = Array.from(names ?? known, (name) => {
    if (typeof name !== 'string') mustBe('a name', 'a string', name);
    // With no rows, there is no telling which columns there are.
    if (known.length && !known.includes(name)) {
      invalid(`there is no column named ${show(name)}, only ${known.map(show).join(', ')}`);
    }
    try {
      return [name, read(name)];
    } catch (error) {
      return rethrow(`column ${show(name)}`, error);
    }
  });
  return Object.fromEntries(entries);
}
