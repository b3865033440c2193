// Lays values out as NumPy's `str` does, with its default options.
import { shapeText } from '../base/dimensions.js';
import type { DTypeInfo } from '../base/dtypes.js';
import { itemAt, type Readable, readData } from './download.js';

const MOST_IN_FULL = 1000;
const EDGE_ITEMS = 3;
const LINE_WIDTH = 75;
const MOST_DECIMALS = 8;
const GAP = -1;

/** The fewest digits that still tell the value from its neighbours in the dtype. */
function shortest(value: number, bytes: number): number {
  for (let digits = 1; bytes < 8 && digits < 10; digits++) {
    const rounded = Number(value.toPrecision(digits));
    const halfStep = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(value))), -14) - 11);
    const same =
      bytes === 4 ? Math.fround(rounded) === value : Math.abs(rounded - value) < halfStep;
    if (same) return rounded;
  }
  return value;
}

const longest = (texts: string[]): number =>
  texts.reduce((most, text) => Math.max(most, text.length), 0);

function padAll(texts: string[]): string[] {
  const width = longest(texts);
  return texts.map((text) => text.padStart(width));
}

function floats(values: number[], bytes: number, plus = ''): string[] {
  const sizes = values.map(Math.abs).filter((size) => size > 0 && size < Infinity);
  const [least, most] = [Math.min(...sizes), Math.max(...sizes)];
  const scientific = most >= 1e8 || least < 1e-4 || most / least > 1000;
  const parts = values.map((value) => {
    const sign = value < 0 || Object.is(value, -0) ? '-' : plus;
    if (!Number.isFinite(value)) return [sign + (Number.isNaN(value) ? 'nan' : 'inf')];
    const size = shortest(Math.abs(value), bytes);
    const [mantissa, power = ''] = (
      scientific
        ? Number(size.toExponential(MOST_DECIMALS)).toExponential()
        : String(Number(size.toFixed(MOST_DECIMALS)))
    ).split('e');
    const [whole, decimals = ''] = mantissa.split('.');
    return [sign + whole, decimals, power && `e${power[0]}${power.slice(1).padStart(2, '0')}`];
  });
  const width = longest(parts.map((part) => part[1] ?? ''));
  return padAll(
    parts.map(([whole, decimals, power]) =>
      decimals === undefined
        ? whole
        : `${whole}.${decimals.padEnd(width, scientific ? '0' : ' ')}${power}`,
    ),
  );
}

/** Control characters are escaped, so that a string cannot drive a terminal. */
const quote = (text: string): string =>
  `'${JSON.stringify(text)
    .slice(1, -1)
    .replaceAll('\\"', '"')
    .replace(
      /[\p{Cc}\p{Bidi_C}]/gu,
      (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`,
    )}'`;

function words(items: unknown[], { kind, width }: DTypeInfo): string[] {
  if (kind === 'S') return (items as string[]).map(quote);
  if (kind === 'b') return items.map((item) => (item ? ' True' : 'False'));
  if (kind === 'f') return floats(items as number[], width);
  if (kind !== 'c') return padAll(items.map(String));
  const part = (index: number): number[] => (items as number[][]).map((item) => item[index]);
  const imaginary = floats(part(1), width / 2, '+');
  return floats(part(0), width / 2).map((re, i) => re + imaginary[i].replace(/ *$/, 'j$&'));
}

function layOut(rows: number[][], next: () => string, axis: number): string {
  const indent = ' '.repeat(axis + 1);
  const below = rows.length - axis - 1;
  const pieces = rows[axis].map((index) =>
    index === GAP ? '...' : below ? layOut(rows, next, axis + 1) : next(),
  );
  if (below) return `[${pieces.join('\n'.repeat(below) + indent)}]`;
  const lines = [pieces[0]];
  for (const piece of pieces.slice(1)) {
    const line = lines.pop() as string;
    const fits = 2 * indent.length + line.length + 1 + piece.length <= LINE_WIDTH;
    lines.push(...(fits ? [`${line} ${piece}`] : [line.trimEnd(), piece]));
  }
  return `[${lines.join(`\n${indent}`)}]`;
}

export function print(label: string, resource: Readable): string {
  const { type } = resource;
  if (resource.isDisposed) return `${label} ${type.name} (disposed)`;
  const title = `${label} ${type.name} ${shapeText(resource.staticShape)}`;
  if (resource.traced) return `${title} (traced)`;
  const { shape, size } = resource;
  if (!size) return `${title}\n[]`;
  const rows = shape.map((dim) =>
    size > MOST_IN_FULL && dim > 2 * EDGE_ITEMS
      ? [0, 1, 2, GAP, dim - 3, dim - 2, dim - 1]
      : [...Array(dim).keys()],
  );
  const offsets = rows.reduce(
    (starts, row, axis) =>
      starts.flatMap((start) => row.filter((i) => i !== GAP).map((i) => start * shape[axis] + i)),
    [0],
  );
  const texts = words(
    offsets.map((offset) => itemAt(readData(resource, offset, 1), type, 0)),
    type,
  );
  if (!shape.length) return `${title}\n${texts[0].trim().replace(/\.$/, '.0')}`;
  let index = 0;
  return `${title}\n${layOut(rows, () => texts[index++], 0)}`;
}
