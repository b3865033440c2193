// Text for a terminal. Names come from files, so they may hold anything.
import type { Dimension } from './options.js';

const spelledOut = (character: string): string =>
  character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');

/** Spells out what a terminal would act on: escapes, line ends and changes of direction. */
export const inert = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, spelledOut);

/** A bigint or a number that JSON lacks, such as NaN, becomes a string. */
export function toJson(data: unknown): string {
  const plain = (_: string, value: unknown): unknown =>
    typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))
      ? String(value)
      : value;
  return inert(JSON.stringify(data, plain));
}

export function describe(fact: {
  dtype?: string | null;
  shape?: readonly Dimension[] | null;
  quantization?: { scale: number; zeroPoint: number };
}): string {
  const dims = fact.shape?.map((dim) => dim ?? '?') ?? '...';
  const { scale, zeroPoint } = fact.quantization ?? {};
  const levels = scale ? `, scale ${Number(scale.toPrecision(7))}, zero point ${zeroPoint}` : '';
  return `${fact.dtype ?? 'unknown'} [${dims}]${levels}`;
}

/** A titled table with its columns lined up, after an empty line; nothing if it has no rows. */
export function section(title: string, rows: (string | number)[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => inert(String(cell))));
  const widths = cells[0]?.map((_, i) =>
    cells.reduce((most, row) => Math.max(most, row[i].length), 0),
  );
  const line = (row: string[]): string =>
    `  ${row.map((cell, i) => cell.padEnd(Math.min(widths[i], 100))).join('  ')}`.trimEnd();
  return rows.length ? ['', title, ...cells.map(line)] : [];
}

/** The total of each key's amounts, largest first. */
export function totals(amounts: [key: string, amount: number][]): [string, number][] {
  const sums = new Map<string, number>();
  for (const [key, amount] of amounts) sums.set(key, (sums.get(key) ?? 0) + amount);
  return [...sums].sort((a, b) => b[1] - a[1]);
}
