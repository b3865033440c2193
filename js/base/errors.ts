import { Code, ERROR_CODES } from '../generated/enums.js';

/** TensorFlow's status names. */
export type ErrorCode = (typeof ERROR_CODES)[keyof typeof ERROR_CODES];

/** Every failure that a caller can cause. The context carries on after one. */
export class TensorletError extends Error {
  override readonly name = 'TensorletError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** What a wasm export returns when memory runs out. */
export const OUT_OF_MEMORY = -Code.ResourceExhausted;

/** The name of the negative status that a wasm export returned. */
export const codeOf = (status: number): ErrorCode =>
  (ERROR_CODES as Record<number, ErrorCode>)[-status];

export function invalid(message: string): never {
  throw new TensorletError('INVALID_ARGUMENT', message);
}

export function misuse(message: string): never {
  throw new TensorletError('FAILED_PRECONDITION', message);
}

export function exhausted(message: string): never {
  throw new TensorletError('RESOURCE_EXHAUSTED', message);
}

/** Throws a caught error again, with `place` in front of its message if it is ours. */
export function rethrow(place: string, error: unknown): never {
  throw error instanceof TensorletError
    ? new TensorletError(error.code, `${place}: ${error.message}`)
    : error;
}

/** Refuses an argument that is not of the kind `wanted`. */
export function mustBe(what: string, wanted: string, value: unknown): never {
  invalid(`${what} must be ${wanted}, not ${show(value)}`);
}

export function checkFunction(caller: string, fn: unknown): void {
  if (typeof fn !== 'function') mustBe(`the callback of ${caller}`, 'a function', fn);
}

export function checkArray(what: string, list: unknown): void {
  if (!Array.isArray(list)) mustBe(what, 'an array', list);
}

/** Options may be left out, but none may go unread. */
export function checkOptions(caller: string, options: unknown, known: readonly string[]): void {
  if (options == null) return;
  if (typeof options !== 'object' || Array.isArray(options)) {
    mustBe(`the options of ${caller}`, 'an object', options);
  }
  for (const name in options) {
    if (known.includes(name)) continue;
    invalid(`${caller} has no option named ${show(name)}, only ${known.join(', ')}`);
  }
}

export function checkChoice(what: string, value: unknown, ...choices: unknown[]): void {
  if (!choices.includes(value)) mustBe(what, choices.join(' or '), value);
}

export function checkWhole(what: string, value: unknown, least = 1): void {
  if (!Number.isInteger(value) || (value as number) < least) {
    mustBe(what, `a whole number from ${least}`, value);
  }
}

/** Any value, short enough for a message. */
export function show(value: unknown, depth = 0): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 60));
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || !value) return String(value);
  const tag = (value as { [Symbol.toStringTag]?: unknown })[Symbol.toStringTag];
  // It refuses to be used, and says what to do instead.
  if (tag === 'SymbolicSize') value.valueOf();
  if (tag === 'Tensor') return 'a tensor';
  const kind = tag ?? value.constructor?.name ?? 'Object';
  if (kind === 'Object') return `{${`${Object.keys(value)}`.slice(0, 60)}}`;
  if (!Array.isArray(value)) return `an instance of ${kind}`;
  if (depth > 1) return '[...]';
  const items = value.slice(0, 9).map((item) => show(item, depth + 1));
  return `[${items}${value.length > 9 ? ',...' : ''}]`;
}

/** A string as it is. Anything else is shown, since `String` may throw a TypeError. */
export const textOf = (value: unknown): string => (typeof value === 'string' ? value : show(value));
