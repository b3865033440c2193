// Undoes the rewrites of the TF.js converter that TensorFlow's ops would not run rightly.
//
// - It turns any Add after a matrix op into a BiasAdd, whatever the shape of the other term, and
//   then fuses that. TF.js broadcasts the term.
// - It writes NoOp for the bias of a depthwise convolution that has none.
// - Grappler fuses batch norms and activations that no epilogue has.
// - It puts a function's name before each of its constants, and before each input that merely starts
//   with a constant's name, but not before control inputs or results.
import { bytesOf, type FunctionDef, type NodeDef, nodeOf } from './tfjs-schema.js';
import type { Weights } from './weights.js';

const MATRIX_OPS = new Map([
  ['_FusedMatMul', 'MatMul'],
  ['_FusedConv2D', 'Conv2D'],
  ['FusedDepthwiseConv2dNative', 'DepthwiseConv2dNative'],
]);
/** The lists of `fused_ops` that modules/products/fusion.c takes. */
const EPILOGUE = /^BiasAdd(,(Prelu|Relu|Relu6|LeakyRelu|Elu|Sigmoid|Tanh))?$/;

const textOf = (bytes: string | number[] = ''): string => String.fromCharCode(...bytesOf(bytes));
const isChannelsFirst = (node: NodeDef): boolean => textOf(node.attr?.data_format?.s) === 'NCHW';
const fusedOpsOf = (node: NodeDef): string[] => (node.attr?.fused_ops?.list?.s ?? []).map(textOf);

/** Whether its bias is a constant with one value for each channel, and the rest is as usual. */
function isPlainFusion(node: NodeDef, weights: Weights): boolean {
  const [, filter, bias] = (node.input ?? []).map((it) => weights.get(nodeOf(it))?.[0].shape);
  if (!filter || !bias || !EPILOGUE.test(`${fusedOpsOf(node)}`) || isChannelsFirst(node)) {
    return false;
  }
  const channels =
    node.op === 'FusedDepthwiseConv2dNative'
      ? filter[2] * filter[3]
      : filter.at(node.attr?.transpose_b?.b ? 0 : -1);
  return bias.length === 1 && bias[0] === channels;
}

/** Spells a fused node out as plain ones, of which the last takes its name. */
function unfuse(node: NodeDef, weights: Weights): NodeDef[] {
  const { attr = {}, input = [] } = node;
  const controls = input.filter((it) => it[0] === '^');
  const args = input.filter((it) => it[0] !== '^');
  const nodes: NodeDef[] = [];
  const add = (op: string, inputs: string[], own?: NodeDef['attr']): string => {
    const name = `${node.name}/unfused_${nodes.length}`;
    nodes.push({ name, op, input: inputs, attr: { ...attr, ...own } });
    return name;
  };
  const constant = (value: number): string => {
    const name = add('Const', []);
    const bytes = new Uint8Array(Float32Array.of(value).buffer);
    weights.set(name, [{ name, shape: [], dtype: 'float32' }, bytes]);
    return name;
  };
  const times = (x: string, factor: number): string => add('Mul', [x, constant(factor)]);
  const plus = (x: string, term: number): string => add('AddV2', [x, constant(term)]);
  const gelu = (x: string, curve: string): string => add('Mul', [times(x, 0.5), plus(curve, 1)]);
  const apply = (x: string, op: string): string => {
    switch (op) {
      case 'NoOp':
        return x;
      case 'BiasAdd':
        return add(isChannelsFirst(node) ? op : 'AddV2', [x, ...args.splice(0, 1)]);
      case 'Add':
      case 'Mul':
      case 'Prelu':
        return add(op, [x, ...args.splice(0, 1)]);
      case 'FusedBatchNorm':
        return add(op, [x, ...args.splice(0, 4)], { is_training: { b: false } });
      case 'LeakyRelu':
        return add(op, [x], { alpha: attr.leakyrelu_alpha ?? { f: 0.2 } });
      case 'GeluExact':
        return gelu(x, add('Erf', [times(x, Math.SQRT1_2)]));
      case 'GeluApproximate': {
        const cubic = add('Mul', [x, plus(times(add('Square', [x]), 0.044715), 1)]);
        return gelu(x, add('Tanh', [times(cubic, Math.sqrt(2 / Math.PI))]));
      }
      case '_FusedHardSwish':
        return add('Mul', [x, times(add('Relu6', [plus(x, 3)]), 1 / 6)]);
      case '_MklSwish':
        return add('Mul', [x, add('Sigmoid', [x])]);
      default:
        return add(op, [x]);
    }
  };
  const product = add(MATRIX_OPS.get(node.op) as string, [...args.splice(0, 2), ...controls]);
  const result = fusedOpsOf(node).reduce(apply, product);
  return [...nodes, { name: node.name, op: 'Identity', input: [result] }];
}

/** The nodes as they must run. It adds to `weights` the constants that it needs. */
export function repairNodes(nodes: NodeDef[], weights: Weights): NodeDef[] {
  return nodes.flatMap((node) => {
    if (node.op === 'BiasAdd' && !isChannelsFirst(node)) {
      const bias = weights.get(nodeOf(node.input?.[1] ?? ''))?.[0].shape;
      return bias?.length === 1 && bias[0] > 1 ? node : { ...node, op: 'AddV2' };
    }
    return MATRIX_OPS.has(node.op) && !isPlainFusion(node, weights) ? unfuse(node, weights) : node;
  });
}

export function repairFunction(definition: FunctionDef, weights: Weights): FunctionDef {
  const { signature, nodeDef = [], ret } = definition;
  const prefix = `${signature.name}/`;
  const names = new Set([...nodeDef, ...(signature.inputArg ?? [])].map(({ name }) => name));
  const rename = (reference: string): string => {
    const name = nodeOf(reference);
    const candidates = [name, prefix + name, name.replace(prefix, '')];
    return reference.replace(name, () => candidates.find((it) => names.has(it)) ?? name);
  };
  const renamed = nodeDef.map((node) => ({ ...node, input: node.input?.map(rename) }));
  const repaired = repairNodes(renamed, weights);
  const untouched = new Set<NodeDef>(renamed);
  const replaced = new Set(repaired.filter((it) => !untouched.has(it)).map(({ name }) => name));
  // A reference names the output of the op that was there.
  const retarget = (reference: string): string =>
    replaced.has(nodeOf(reference)) ? reference.replace(/:.*/, '') : reference;
  return {
    ...definition,
    nodeDef: repaired.map((node) => ({ ...node, input: node.input?.map(retarget) })),
    ret: Object.fromEntries(Object.entries(ret).map(([key, it]) => [key, retarget(rename(it))])),
  };
}
