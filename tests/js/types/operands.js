// Every kind of value that will do for a tensor, and the TypeScript that spells a value.
import { Tensor } from 'tensorlet';

export const DTYPES = [
  ...['bool', 'int8', 'int16', 'int32', 'int64', 'uint8', 'uint16', 'uint32', 'uint64'],
  ...['float16', 'float32', 'float64', 'complex64', 'complex128', 'string'],
];

const mapNested = (value, change) =>
  Array.isArray(value) ? value.map((item) => mapNested(item, change)) : change(value);

/**
 * Values of every kind, with the shape and nearly the numbers of `example`. Plain numbers come whole,
 * fractional and large, since a dtype may depend on that.
 */
export function operandsLike(tl, example) {
  const given = tl.tensor(example);
  const x = given.dtype === 'string' ? tl.ones(given.shape) : tl.real(given).cast('float64');
  const numbers = x.array();
  const changes = [Number, (n) => n + 0.1, (n) => n + 2 ** 31 + 1, (n) => BigInt(n | 0)];
  return [
    ...DTYPES.map((it) => (it === 'string' ? tl.tensor(mapNested(numbers, String)) : x.cast(it))),
    ...[...changes, Boolean].flatMap((change) => [mapNested(numbers, change), change(1)]),
    ...['float32', 'uint8'].map((it) => x.cast(it).data()),
  ];
}

/** Whether it holds real floats, or plain numbers. */
export function isFloat(value) {
  if (value instanceof Tensor) return value.dtype.startsWith('float');
  if (Array.isArray(value)) return value.every(isFloat);
  return (
    typeof value === 'number' || value instanceof Float32Array || value instanceof Float64Array
  );
}

/** The names that `sourceOf` uses. */
export const DECLARATIONS = [
  ...DTYPES.map((it) => `declare const ${it}: Tensor<'${it}'>;`),
  'declare const fn: (...args: unknown[]) => never;',
];

/** An expression of the type of `value`. All numbers are alike to the types. */
export function sourceOf(value) {
  if (value instanceof Tensor) return value.dtype;
  if (Array.isArray(value)) return `[${value.map(sourceOf)}]`;
  if (ArrayBuffer.isView(value)) return `new ${value.constructor.name}()`;
  if (value && typeof value === 'object') {
    return `{${Object.entries(value).map(([key, item]) => `${key}: ${sourceOf(item)}`)}}`;
  }
  const fixed = { number: '1', bigint: '1n', boolean: 'true', function: 'fn' };
  return fixed[typeof value] ?? JSON.stringify(value) ?? 'undefined';
}
