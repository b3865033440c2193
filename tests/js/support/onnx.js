// Writes ONNX models for tests.
import { DTYPES, encode } from '../../onnx/protobuf.js';

/** A number is an int, a list ints, a string a string, and `{ graph }` a subgraph. */
function attribute([name, value]) {
  if (value.graph) return { 1: name, 6: value.graph, 20: 5 };
  if (Array.isArray(value)) return { 1: name, 8: value, 20: 7 };
  return typeof value === 'string' ? { 1: name, 4: value, 20: 3 } : { 1: name, 3: value, 20: 2 };
}

/** Names are separated by spaces, and a type may have a domain and a dot before it. */
export function node(type, inputs, outputs, attributes = {}) {
  const [, domain, name] = type.match(/^(?:(.*)\.)?(.*)$/);
  const names = (text) => text.split(' ').filter(Boolean);
  return {
    1: names(inputs),
    2: names(outputs),
    4: name,
    5: Object.entries(attributes).map(attribute),
    7: domain,
  };
}

/** `dtype` may be ONNX's number for one. */
export function input(name, shape, dtype = 'float32') {
  const dims = shape.map((size) => (typeof size === 'number' ? { 1: size } : { 2: size }));
  return {
    1: name,
    2: { 1: { 1: typeof dtype === 'number' ? dtype : DTYPES.indexOf(dtype), 2: { 1: dims } } },
  };
}

export function constant(name, shape, elements) {
  const type = elements instanceof BigInt64Array ? 7 : 1;
  return { 1: shape, 2: type, 8: name, 9: new Uint8Array(elements.buffer) };
}

export function external(name, shape, entries) {
  return {
    1: shape,
    2: 1,
    8: name,
    13: Object.entries(entries).map(([key, value]) => ({ 1: key, 2: String(value) })),
    14: 1,
  };
}

export const graph = (nodes, { inputs = [], constants = [], outputs = ['y'] } = {}) => ({
  1: nodes,
  5: constants,
  11: inputs,
  12: outputs.map((it) => (typeof it === 'string' ? { 1: it } : it)),
});

export const model = (
  nodes,
  { opset = 18, functions = [], inputs = [input('x', ['N'])], ...rest } = {},
) => encode({ 1: 10, 7: graph(nodes, { inputs, ...rest }), 8: { 2: opset }, 25: functions });

/** From `a` to `b`, in the domain `local`. */
export const localFunction = (name, nodes) => ({ 1: name, 4: 'a', 5: 'b', 7: nodes, 10: 'local' });
