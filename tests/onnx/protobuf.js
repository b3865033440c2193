// Just enough of ONNX's messages for tests: reading tensors, and writing models.

/** By TensorProto.DataType. */
export const DTYPES = [
  undefined,
  'float32',
  'uint8',
  'int8',
  'uint16',
  'int16',
  'int32',
  'int64',
  'string',
  'bool',
  'float16',
  'float64',
  'uint32',
  'uint64',
  'complex64',
  'complex128',
];

/** The values of each field, by number: a bigint, or bytes. */
export function decode(bytes) {
  const fields = [];
  let at = 0;
  const varint = () => {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      value |= BigInt(bytes[at] & 127) << shift;
      if (bytes[at++] < 128) return value;
    }
  };
  const take = (length) => {
    at += length;
    return bytes.subarray(at - length, at);
  };
  while (at < bytes.length) {
    const key = Number(varint());
    const type = key & 7;
    fields[key >> 3] ??= [];
    fields[key >> 3].push(
      type === 0 ? varint() : take(type === 2 ? Number(varint()) : type === 5 ? 4 : 8),
    );
  }
  return fields;
}

export const textOf = (bytes) => new TextDecoder().decode(bytes);

/** A TensorProto of raw bytes, strings or small integers, as a tensor. */
export function readTensor(tl, bytes) {
  const {
    1: dims = [],
    2: type,
    5: packed,
    6: strings = [],
    9: raw = [new Uint8Array()],
  } = decode(bytes);
  const shape = dims.map(Number);
  const dtype = DTYPES[Number(type[0])];
  if (dtype === 'string') return tl.tensor(strings.map(textOf), shape, dtype);
  if (packed) {
    // With a key before each, they read as a repeated field.
    const keyed = [...packed[0]].flatMap((byte, i, all) =>
      i && all[i - 1] > 127 ? byte : [8, byte],
    );
    return tl.tensor(
      decode(keyed)[1].map((it) => Number(BigInt.asIntN(32, it))),
      shape,
      dtype,
    );
  }
  const flat = tl.tensor(Uint8Array.from(raw[0]), [raw[0].length], 'uint8');
  if (dtype === 'bool') return flat.cast(dtype).reshape(shape);
  const width = Number(dtype.match(/\d+/)[0]) / 8;
  return tl.op('Bitcast', [flat.reshape(width > 1 ? [...shape, width] : shape)], {
    type: dtype,
  })[0];
}

function varintOf(number) {
  const bytes = [];
  let value = BigInt.asUintN(64, BigInt(number));
  for (; value > 127n; value >>= 7n) bytes.push(Number(value & 127n) | 128);
  return [...bytes, Number(value)];
}

/** A message from its fields by number. A list repeats a field, and an object is a message. */
export function encode(message) {
  const parts = Object.entries(message).flatMap(([number, values]) =>
    [values ?? []].flat().flatMap((value) => {
      const key = (type) => Uint8Array.from(varintOf((number << 3) | type));
      if (typeof value === 'number') return [key(0), Uint8Array.from(varintOf(value))];
      const bytes =
        typeof value === 'string'
          ? Buffer.from(value)
          : value instanceof Uint8Array
            ? value
            : encode(value);
      return [key(2), Uint8Array.from(varintOf(bytes.length)), bytes];
    }),
  );
  return new Uint8Array(Buffer.concat(parts));
}
