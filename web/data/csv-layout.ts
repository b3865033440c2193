// Finds the table in a CSV file: its separator, its header under any titles, and its rows.
import Papa from 'papaparse';
import { type Kind, kindOf } from './cells.js';

export interface Row {
  /** As a spreadsheet numbers it. */
  line: number;
  cells: string[];
}

export interface Layout {
  delimiter: string;
  /** Empty where a column has none. */
  names: string[];
  kinds: Kind[];
  rows: Row[];
}

/** How far down a header may be. */
const TOP_ROWS = 50;
const SAMPLED_ROWS = 400;

export function mostCommon<T>(values: T[]): T | undefined {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/**
 * The comma comes after those, since it may be a decimal mark beside any of them. Spaces separate
 * only where most lines are several numbers and nothing else, as `numpy.savetxt` writes them.
 */
function delimiterOf(text: string): string {
  const mostRows = (delimiter: string, fits: (cells: string[]) => boolean): boolean => {
    const { data } = Papa.parse<string[]>(text, { delimiter, preview: 200, skipEmptyLines: true });
    return 2 * data.filter(fits).length > data.length;
  };
  const areNumbers = (cells: string[]): boolean =>
    cells.length > 1 &&
    cells.every((cell) => /^([+-]?[\d.]+(e[+-]?\d+)?|nan)$/i.test(cell)) &&
    // One number may have a space between its thousands.
    !/^-?\d{1,3}( \d{3})+(\.\d*)?$/.test(cells.join(' '));
  const found = ['\t', ';', '|'].find((it) => mostRows(it, (cells) => cells.length > 1));
  return found ?? (mostRows(' ', (cells) => areNumbers(cells.filter(Boolean))) ? ' ' : ',');
}

/** A spreadsheet's errors start with # too. */
const isComment = (cell: string): boolean => /^(#|```)/.test(cell) && kindOf(cell) !== 'missing';

function rowsOf(text: string, delimiter: string): Row[] {
  // The parser takes a quote for one only at the very start of a cell.
  let tight = text.replaceAll(`${delimiter} "`, `${delimiter}"`);
  if (delimiter === ' ') tight = tight.replace(/ +/g, ' ').replace(/^ | $/gm, '');
  const { data, errors } = Papa.parse<string[]>(tight, { delimiter, newline: '\n' });
  const open = errors.find(({ code }) => code === 'MissingQuotes');
  if (open) throw new Error(`row ${(open.row ?? 0) + 1} opens a quote that is never closed`);
  return data
    .map((cells, i) => ({ line: i + 1, cells: cells.map((it) => it.normalize('NFKC').trim()) }))
    .filter(({ cells }) => cells.some((cell) => /[^-=_ ]/.test(cell)) && !isComment(cells[0]));
}

function kindsOf(rows: Row[]): Kind[] {
  const stride = Math.ceil(rows.length / SAMPLED_ROWS);
  const sample = rows.filter((_, i) => i % stride === 0).reverse();
  const width = Math.max(...sample.map(({ cells }) => cells.length));
  return Array.from({ length: width }, (_, column) => {
    const kinds = sample.map(({ cells }) => kindOf(cells[column]));
    return mostCommon(kinds.filter((kind) => kind !== 'missing')) ?? 'missing';
  });
}

/** The rows of the header, which may be none, and the index of the row after them. */
function findHeader(rows: Row[]): [header: Row[], end: number] {
  const kinds = kindsOf(rows.slice(rows.length >> 1));
  const columns = [...kinds.keys()].filter((i) => kinds[i] === 'number' || kinds[i] === 'date');
  const count = ({ cells }: Row, kind: Kind): number =>
    columns.filter((i) => kindOf(cells[i]) === kind).length;
  const isAllText = (row: Row): boolean =>
    2 * count(row, 'text') >= columns.length && !count(row, 'number') && !count(row, 'date');
  const top = rows.slice(0, TOP_ROWS);
  const mostText = Math.max(...top.filter(isAllText).map((row) => count(row, 'text')));
  let last = top.findIndex((row) => isAllText(row) && count(row, 'text') === mostText);
  if (last < 0) {
    // Columns may be named by numbers, as years are, and as pandas names them.
    const [first] = rows;
    const isNumbered = first.cells.every((cell, i) => cell === (i ? String(i - 1) : ''));
    return isNumbered || kindOf(first.cells[columns[0]]) === 'text' ? [[first], 1] : [[], 0];
  }
  const isHeading = (row?: Row): boolean => !!row && !count(row, 'number') && !count(row, 'date');
  while (isHeading(top[last + 1]) && count(top[last + 1], 'text')) last++;
  const [above, header] = [top[last - 1], top[last]];
  const filled = ({ cells }: Row): number => cells.filter(Boolean).length;
  const hasTwoRows =
    isHeading(above) &&
    above.line === header.line - 1 &&
    filled(above) > Math.max(1, filled(header) / 2);
  return [hasTwoRows ? [above, header] : [header], last + 1];
}

export function findLayout(file: string): Layout {
  const text = file.replace(/\r\n?/g, '\n');
  const delimiter = delimiterOf(text);
  const all = rowsOf(text, delimiter);
  if (!all.length) throw new Error('it is empty');
  const [header, end] = findHeader(all);
  const rows = all.slice(end);
  if (!rows.length) throw new Error('it has no rows of numbers');
  const width = Math.max(...header.map(({ cells }) => cells.length));
  const wide = header.length && rows.find(({ cells }) => cells.slice(width).some(Boolean));
  if (wide) {
    throw new Error(
      `row ${wide.line} has ${wide.cells.length} cells, but the header has ${width}. Put quotes around a value that holds "${delimiter}"`,
    );
  }
  const kinds = kindsOf(rows);
  const names = kinds.map((_, i) =>
    header
      .map(({ cells }) => cells[i] ?? '')
      .join(' ')
      .trim(),
  );
  return { delimiter, names, kinds, rows };
}
