import proto from 'onnx-proto';
import * as ort from 'onnxruntime-web';
import { permuted } from '../data.js';

const { ModelProto, AttributeProto } = proto.onnx;
const TYPES = {
  float32: 1,
  uint8: 2,
  int8: 3,
  uint16: 4,
  int16: 5,
  int32: 6,
  int64: 7,
  bool: 9,
  float64: 11,
};

function attribute([name, value]) {
  const { FLOAT, INT, INTS, STRING } = AttributeProto.AttributeType;
  if (Array.isArray(value)) return { name, type: INTS, ints: value };
  if (typeof value === 'string') return { name, type: STRING, s: new TextEncoder().encode(value) };
  return Number.isInteger(value) ? { name, type: INT, i: value } : { name, type: FLOAT, f: value };
}

const initializer = (name, { dtype, shape, data }) => ({
  name,
  dataType: TYPES[dtype],
  dims: shape,
  rawData: new Uint8Array(data.buffer),
});

/**
 * A node is [type, inputs, attributes]. An input is a letter for one of the case's inputs, a number
 * for an earlier node's output, '' for none, or a list of int64 constants.
 */
function modelOf(nodes, arrays) {
  const graph = {
    name: 'case',
    input: [],
    initializer: [],
    output: [{ name: `n${nodes.length - 1}` }],
  };
  for (const [i, array] of arrays.entries()) {
    const shape = { dim: array.shape.map((dimValue) => ({ dimValue })) };
    const type = { tensorType: { elemType: TYPES[array.dtype], shape } };
    if (array.constant) graph.initializer.push(initializer('abc'[i], array));
    else graph.input.push({ name: 'abc'[i], type });
  }
  const nameOf = (operand) => {
    if (!Array.isArray(operand)) return typeof operand === 'number' ? `n${operand}` : operand;
    const name = `k${graph.initializer.length}`;
    const data = BigInt64Array.from(operand, BigInt);
    graph.initializer.push(initializer(name, { dtype: 'int64', shape: [data.length], data }));
    return name;
  };
  graph.node = nodes.map(([opType, operands, attributes = {}], i) => ({
    opType,
    input: Array.from(operands, nameOf),
    output: opType === 'TopK' ? [`n${i}`, `indices${i}`] : [`n${i}`],
    attribute: Object.entries(attributes).map(attribute),
  }));
  return ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 18 }], graph }).finish();
}

export async function start() {
  ort.env.wasm.numThreads = 1;
  ort.env.logLevel = 'fatal';
  return {
    name: 'ORT',
    async prepare(testCase, given) {
      if (!testCase.onnx) return;
      const nodes = Array.isArray(testCase.onnx[0]) ? testCase.onnx : [testCase.onnx];
      const arrays = given.map((array, i) => permuted(array, testCase.channelsFirst?.inputs[i]));
      const session = await ort.InferenceSession.create(modelOf(nodes, arrays), {
        logSeverityLevel: 4,
      });
      // It leaves this behind, and jax-js would take it for a host with threads.
      if (globalThis.process) delete globalThis.Worker;
      const feeds = {};
      for (const [i, { dtype, data, shape, constant }] of arrays.entries()) {
        if (!constant) feeds['abc'[i]] = new ort.Tensor(dtype, data, shape);
      }
      const run = async () => (await session.run(feeds))[session.outputNames[0]].data;
      return {
        isAsync: true,
        channelsFirst: true,
        alwaysCopies: true,
        run,
        roundTrip: run,
        dispose: () => session.release(),
      };
    },
  };
}
