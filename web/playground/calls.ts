// Calls a function by its name, with arguments typed in by the user. Nothing is evaluated as code.
import type { Context } from 'tensorlet';
import { Tensor } from 'tensorlet/core';

type AnyFunction = (...args: unknown[]) => unknown;

/** Strings, in either kind of quotes, and words, which may be keys. */
const TOKEN = /"(?:\\.|[^"\\])*"|'([^']*)'|(?<![\w.])(-?[A-Za-z]\w*)(\s*:)?/g;

/** JSON as JS writes it, where `x` is a tensor. */
function parseArguments(text: string, x: Tensor): unknown[] {
  const words = new Map<string, unknown>(
    Object.entries({ x, NaN: Number.NaN, Infinity: Infinity, '-Infinity': -Infinity }),
  );
  const json = text.replace(TOKEN, (token, quoted, word, colon) => {
    if (quoted !== undefined) return JSON.stringify(quoted);
    if (colon) return `"${word}":`;
    return words.has(word) ? `{"$word":"${word}"}` : token;
  });
  try {
    return JSON.parse(`[${json}]`, (_, value) => words.get(value?.$word) ?? value);
  } catch {
    throw new Error(
      `The arguments must be plain values or x, with commas between them, not: ${text}`,
    );
  }
}

export function call(tl: Context, name: string, text: string, x: Tensor): unknown {
  const member = name
    .split('.')
    .reduce((group: unknown, key) => Reflect.get(group as object, key), tl);
  return (member as AnyFunction)(...parseArguments(text, x));
}

/** Every tensor in a result, by where it is there. */
export function outputsOf(result: unknown, path = ''): [name: string, value: Tensor][] {
  if (result instanceof Tensor) return [[path, result]];
  if (!Array.isArray(result) && result?.constructor !== Object) return [];
  return Object.entries(result as object).flatMap(([key, value]) =>
    outputsOf(value, path ? `${path}.${key}` : key),
  );
}

/** Any value of an example, as its comment would write it. */
export function describe(value: unknown): string {
  if (value instanceof Tensor) return value.toString();
  if (ArrayBuffer.isView(value)) return describe([...(value as Uint8Array)]);
  if (Array.isArray(value)) return `[${value.map(describe).join(', ')}]`;
  if (value?.constructor !== Object) return String(value);
  const members = Object.entries(value as object).map(([key, it]) => `${key}: ${describe(it)}`);
  return `{ ${members.join(', ')} }`;
}
