// Numbers and dates, as spreadsheets write them.

/** The conventions that a file may leave open. */
export interface Conventions {
  decimalMark?: '.' | ',';
  dateOrder?: 'day' | 'month';
}

const MISSING = /^(|-+|–|—|\?|\.|n\/?a|nan|nat|null|none|nil|[+-]?(inf|infinity|∞)|#[\w/!?]+)$/i;
const NUMBER =
  /^([+-]?)([$€£¥]?) ?([+-]?)([\d.,](?:[\d.,' ’]*\d)?\.?)(e[+-]?\d+)?(-?) ?([\p{L}%°$€£¥][\p{L}/°23]{0,7})?$/iu;
const DIGITS = {
  '.': /^(\d*|[1-9]\d{0,2}([,' ’]\d{2,3})*[,' ’]\d{3})(\.\d*)?$/,
  ',': /^(\d*|[1-9]\d{0,2}([.' ’]\d{3})+)(,\d*)?$/,
};

export const isMissing = (cell: string): boolean => MISSING.test(cell);

export interface Amount {
  value: number;
  /** A currency or a unit, if it has one. */
  unit: string;
}

export function parseAmount(cell: string, mark: '.' | ','): Amount | undefined {
  if (/^(true|false)$/i.test(cell)) return { value: Number(/^t/i.test(cell)), unit: '' };
  const match = NUMBER.exec(cell.replace('−', '-').replace(/^\((.*)\)$/, '-$1'));
  if (!match) return undefined;
  const [, sign, currency, innerSign, digits, exponent = '', lastSign, unit = ''] = match;
  if (!DIGITS[mark].test(digits) || !/\d/.test(digits)) return undefined;
  const plain = digits.replace(/\D/g, (character) => (character === mark ? '.' : ''));
  const isNegative = (sign + innerSign + lastSign).includes('-');
  return { value: Number(plain + exponent) * (isNegative ? -1 : 1), unit: currency + unit };
}

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const CLOCK =
  /(?:^|[T ,]+)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(?:Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?)?$/i;

/** Year, month and day. */
function partsOfDay(text: string, order: 'day' | 'month'): number[] | undefined {
  const parts = text.split(/[-/., ]+/).filter(Boolean);
  const named = parts.find((part) => /^[a-z]{3,9}$/i.test(part));
  const texts = parts.filter((part) => part !== named);
  if (!texts.length || !texts.every((part) => /^(\d\d?|\d{4})$/.test(part))) return undefined;
  const [a, b, c] = texts.map(Number);
  const startsWithYear = texts[0].length === 4;
  const year = (value: number): number => (value > 99 ? value : value + (value < 69 ? 2000 : 1900));
  if (named) {
    const month = MONTHS.indexOf(named.slice(0, 3).toLowerCase()) + 1;
    if (startsWithYear) return texts.length < 3 ? [a, month, b ?? 1] : undefined;
    return texts.length === 2 ? [year(b), month, a] : undefined;
  }
  if (/^\d{4}[-/]\d\d$/.test(text)) return [a, b, 1];
  if (texts.length !== 3 || !/^\d+([-/.]) ?\d+\1/.test(text)) return undefined;
  if (startsWithYear) return [a, b, c];
  return order === 'day' ? [year(c), b, a] : [year(c), a, b];
}

export const isClock = (cell: string): boolean => CLOCK.exec(cell)?.index === 0;

/** Milliseconds since 1970, or since midnight for a time of day. One with no zone counts as UTC. */
export function parseDate(cell: string, order: 'day' | 'month'): number | undefined {
  const clock = CLOCK.exec(cell);
  const parts = clock?.index === 0 ? [1970, 1, 1] : partsOfDay(cell.slice(0, clock?.index), order);
  if (!parts) return undefined;
  const [year, month, day] = parts;
  const midnight = Date.UTC(year, month - 1, day);
  if (new Date(midnight).getUTCMonth() !== month - 1) return undefined;
  if (!clock) return midnight;
  const [, hours, minutes, seconds = '0', half, zone = '+0', zoneMinutes = '0'] = clock;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const offset = 60 * Number(zone) + Number(zone[0] + zoneMinutes);
  const minute = 60 * hour + Number(minutes) - offset;
  return midnight + 60_000 * minute + 1000 * Number(seconds.replace(',', '.'));
}

export type Kind = 'missing' | 'number' | 'date' | 'text';

export function kindOf(cell = ''): Kind {
  if (isMissing(cell)) return 'missing';
  if ((parseDate(cell, 'day') ?? parseDate(cell, 'month')) !== undefined) return 'date';
  return (parseAmount(cell, '.') ?? parseAmount(cell, ',')) ? 'number' : 'text';
}
