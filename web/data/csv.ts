// Reads a CSV file as spreadsheets save it. Where it can be read in two ways, it asks.
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { plural } from '../shell/format.js';
import { type Conventions, isClock, isMissing, parseAmount, parseDate } from './cells.js';
import { findLayout, type Layout, mostCommon, type Row } from './csv-layout.js';
import { widen } from './long-table.js';
import { type Column, type Table, type TimeColumn, withTime } from './table.js';

/** The file does not tell which of some conventions it follows. */
export class Ambiguity extends Error {
  constructor(
    message: string,
    readonly answers: Record<string, Conventions>,
  ) {
    super(message);
  }
}

const SUMMARY = /^((grand |sub)?totals?|sum|mean|average)\b/i;

interface Cell {
  text: string;
  line: number;
}

const cellsOf = (rows: Row[], column: number): Cell[] =>
  rows.map(({ cells, line }) => ({ text: cells[column] ?? '', line }));

/**
 * Which of two conventions reads more of the cells. Where neither does, gives a cell that they
 * read differently, if there is one.
 */
function weigh<T extends string>(
  cells: Cell[],
  choices: [T, T],
  read: (text: string, choice: T) => number | undefined,
): { choice?: T; doubtful?: Cell } {
  let lead = 0;
  let doubtful: Cell | undefined;
  for (const cell of cells) {
    const [a, b] = choices.map((choice) => read(cell.text, choice));
    lead += Number(a !== undefined) - Number(b !== undefined);
    if (a !== b) doubtful ??= cell;
    if (Math.abs(lead) > 20) break;
  }
  return lead ? { choice: choices[lead > 0 ? 0 : 1] } : { doubtful };
}

const weighMarks = (cells: Cell[]) =>
  weigh(cells, ['.', ','], (text, mark) => parseAmount(text, mark)?.value);

/** Each column speaks for itself if it can, and else follows the others. */
function decimalMarks(columns: Cell[][], delimiter: string, given?: '.' | ','): ('.' | ',')[] {
  const votes = columns.map(weighMarks);
  const seen = new Set(votes.flatMap(({ choice }) => choice ?? []));
  const usual =
    given ?? (seen.size === 1 ? [...seen][0] : /[, ]/.test(delimiter) ? '.' : undefined);
  return votes.map(({ choice, doubtful }) => {
    if (!doubtful || usual) return choice ?? usual ?? '.';
    throw new Ambiguity(
      `is the mark in "${doubtful.text}", in row ${doubtful.line}, a decimal one?`,
      {
        'Decimals follow a point': { decimalMark: '.' },
        'Decimals follow a comma': { decimalMark: ',' },
      },
    );
  });
}

function noteUnread(cells: Cell[], values: Float64Array, name: string, notes: string[]): void {
  const unread = cells.filter(({ text }, i) => Number.isNaN(values[i]) && !isMissing(text));
  if (!unread.length) return;
  const [{ text, line }] = unread;
  notes.push(
    `${name} has ${plural(unread.length, 'unreadable cell')}, such as "${text}" in row ${line}.`,
  );
}

function readNumbers(cells: Cell[], name: string, mark: '.' | ',', notes: string[]): Column {
  const amounts = cells.map(({ text }) => parseAmount(text, mark));
  // 5 km is not 5 m, and 5k not 5: only a unit that most cells share is dropped.
  const present = amounts.filter((it) => it !== undefined);
  const unit = mostCommon(present.map((it) => it.unit));
  const isShared = 2 * present.filter((it) => it.unit === unit).length > present.length;
  const values = Float64Array.from(amounts, (it) =>
    it && (!it.unit || (isShared && it.unit === unit)) ? it.value : Number.NaN,
  );
  noteUnread(cells, values, name, notes);
  return { name, values };
}

/** The first column of days, with the time of day if that has a column of its own. */
function readDates(layout: Layout, given: Conventions, notes: string[]): TimeColumn | undefined {
  const { kinds, names, rows } = layout;
  const dated = [...kinds.keys()].filter((i) => kinds[i] === 'date');
  if (!dated.length) return undefined;
  const clock = dated.find((i) => isClock(rows[rows.length >> 1].cells[i] ?? ''));
  const column = dated.find((i) => i !== clock) ?? dated[0];
  const cells = cellsOf(rows, column);
  for (const [i, cell] of clock === undefined || clock === column ? [] : cells.entries()) {
    if (!cell.text.includes(':'))
      cell.text = `${cell.text} ${rows[i].cells[clock as number]}`.trim();
  }
  const { choice = given.dateOrder, doubtful } = weigh(cells, ['day', 'month'], parseDate);
  if (!choice && doubtful) {
    throw new Ambiguity(
      `which comes first in the date "${doubtful.text}", in row ${doubtful.line}?`,
      {
        'The day': { dateOrder: 'day' },
        'The month': { dateOrder: 'month' },
      },
    );
  }
  const name = names[column] || 'time';
  const values = Float64Array.from(cells, ({ text }) => parseDate(text, choice ?? 'day') ?? NaN);
  noteUnread(cells, values, name, notes);
  return { name, values, isDated: true };
}

export function readCsv(bytes: Uint8Array, given: Conventions = {}): Table {
  const text = legacyHookDecode(bytes);
  if (
    /^\s*[<{[]/.test(text) &&
    /^\s*(<(!doctype|html|\?xml)|\[?\s*\{\s*"|\[\s*[[\d])/i.test(text)
  ) {
    throw new Error('it is an HTML page, XML or JSON, and not a CSV table');
  }
  if (text.slice(0, 200).split('\0').length > 2) {
    throw new Error(
      'it is neither text nor a NumPy file. From a spreadsheet, save it as "CSV UTF-8"',
    );
  }
  const layout = findLayout(text);
  const { names, kinds, rows, delimiter } = layout;
  const notes = text.includes('\ufffd') ? ['It is not UTF-8, so some letters are lost.'] : [];
  while (rows.length > 1 && SUMMARY.test(rows[rows.length - 1].cells.find(Boolean) ?? '')) {
    notes.push(`Row ${rows.pop()?.line} is a summary, and is left out.`);
  }
  // pandas and R write the numbers of the rows first, under no name.
  const hasIndex = !names[0] && !!names[1] && /^[01]$/.test(rows[0].cells[0]);
  const numeric = [...kinds.keys()].filter((i) => kinds[i] === 'number' && (i || !hasIndex));
  if (!numeric.length) throw new Error('it has no column of numbers');
  const cells = numeric.map((i) => cellsOf(rows, i));
  const marks = decimalMarks(cells, delimiter, given.decimalMark);
  const columns = numeric.map((column, i) =>
    readNumbers(cells[i], names[column] || `column ${column + 1}`, marks[i], notes),
  );
  const table = withTime({ columns, time: readDates(layout, given, notes), notes });
  const texts = names.flatMap((name, i) =>
    name && kinds[i] === 'text' ? { name, cells: rows.map(({ cells }) => cells[i] ?? '') } : [],
  );
  const wide = widen(table, texts);
  const unused = texts.filter((it) => it !== wide?.key).map(({ name }) => name);
  if (unused.length) notes.push(`Text is left out: ${unused.join(', ')}.`);
  return wide?.table ?? table;
}
