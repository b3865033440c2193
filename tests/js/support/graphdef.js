// Spells out GraphDefs field by field, in forms that TensorFlow's own writer never chooses too.
// Each function gives a Buffer; `message` joins them.

export const DATA_TYPE = {
  float32: 1,
  float64: 2,
  int32: 3,
  uint8: 4,
  int16: 5,
  int8: 6,
  string: 7,
  complex64: 8,
  int64: 9,
  bool: 10,
  bfloat16: 14,
  uint16: 17,
  complex128: 18,
  float16: 19,
  uint32: 22,
  uint64: 23,
};

export function varint(value) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Buffer.from([...bytes, Number(rest)]);
}

export const message = (...parts) => Buffer.concat(parts.flat().map((part) => Buffer.from(part)));
export const tag = (field, wireType) => varint(field * 8 + wireType);
export const number = (field, value) => message(tag(field, 0), varint(value));
export const raw = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);

export function delimited(field, ...parts) {
  const body = message(...parts);
  return message(tag(field, 2), varint(body.length), body);
}

const dimsOf = (dims) => dims.map((dim) => delimited(2, number(1, dim)));

/** AttrValues. */
export const typeAttr = (dtype) => number(6, DATA_TYPE[dtype] ?? dtype);
export const shapeAttr = (dims) => delimited(7, dimsOf(dims));
export const funcAttr = (name) => delimited(10, delimited(1, name));
export const listAttr = (...items) => delimited(1, ...items);

const nodeFields = (name, op, inputs = [], attrs = {}) => [
  delimited(1, name),
  delimited(2, op),
  ...inputs.map((input) => delimited(3, input)),
  ...Object.entries(attrs).map(([key, value]) =>
    delimited(5, delimited(1, key), delimited(2, value)),
  ),
];

export const node = (...description) => delimited(1, nodeFields(...description));

/** `values` are the TensorProto's fields that hold them. */
export function constant(name, dtype, dims, ...values) {
  const tensor = delimited(8, number(1, DATA_TYPE[dtype]), delimited(2, dimsOf(dims)), ...values);
  return node(name, 'Const', [], { dtype: typeAttr(dtype), value: tensor });
}

export const placeholder = (name, dtype, dims) =>
  node(name, 'Placeholder', [], {
    dtype: typeAttr(dtype),
    ...(dims && { shape: shapeAttr(dims) }),
  });

export const versions = (producer) => delimited(4, number(1, producer));

/** A library of one function. Arguments are [name, dtype]; `nodes` are arguments for `node`. */
export function library(name, inputs, outputs, nodes, results) {
  const args = (field, list) =>
    list.map(([arg, dtype]) => delimited(field, delimited(1, arg), number(3, DATA_TYPE[dtype])));
  const signature = delimited(1, delimited(1, name), args(2, inputs), args(3, outputs));
  const body = nodes.map((description) => delimited(3, nodeFields(...description)));
  const returns = Object.entries(results).map(([key, value]) =>
    delimited(4, delimited(1, key), delimited(2, value)),
  );
  return delimited(2, delimited(1, signature, body, returns));
}
