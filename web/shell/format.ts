// Numbers as the page writes them.

export const formatTime = (ms: number): string =>
  ms < 1 ? `${Math.round(ms * 1000)} µs` : `${Number(ms.toPrecision(3))} ms`;

export const formatBytes = (bytes: number): string =>
  bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

export const formatCount = (count: number): string => count.toLocaleString('en');

export const plural = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export const formatValue = (value: number): string => String(Number(value.toPrecision(7)));

export const formatShape = (shape: readonly unknown[] | null): string =>
  shape ? `[${shape.map((dim) => dim ?? '?').join(', ')}]` : '[…]';

/** A tick's label, with the digits that tell it from the next, `step` away. */
export function formatTick(value: number, step: number): string {
  const place = Math.floor(Math.log10(step)) - 1;
  const digits = Math.floor(Math.log10(Math.abs(value))) - place + 1;
  if (!(digits > 0)) return '0';
  const rounded = Number(value.toPrecision(Math.min(digits, 17)));
  const isExtreme = Math.abs(rounded) < 1e-4 || (Math.abs(rounded) >= 1e9 && place > 4);
  return isExtreme
    ? rounded.toExponential()
    : rounded.toLocaleString('en', {
        maximumSignificantDigits: 17,
        useGrouping: Math.abs(rounded) >= 1e4,
      });
}
