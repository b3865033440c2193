// Walks the GraphDef that a TF.js model.json spells out, and hands it to the importer in C.

import {
  DTYPES,
  type DType,
  dtypeNamed,
  dtypeWithCode,
  isInt64,
  VARIANT_CODE,
} from '../../../js/base/dtypes.js';
import { invalid } from '../../../js/base/errors.js';
import { encodeText } from '../../../js/base/text.js';
import { AttrKind, PortKind } from '../../../js/generated/enums.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { type Encoded, writeAttribute } from '../../../js/tensor/attributes.js';
import { callWithText, make } from '../../graphs/js/native.js';
import { withInitializer } from './tfjs-initializer.js';
import { repairFunction, repairNodes } from './tfjs-rewrites.js';
import {
  type AttrValue,
  bytesOf,
  type DataType,
  type FunctionDef,
  type ModelJson,
  type NodeDef,
} from './tfjs-schema.js';
import { toWeight, type Weights } from './weights.js';

const RENAMED: Record<string, DType> = { half: 'float16', float: 'float32', double: 'float64' };

/** 0 for a dtype that we lack, which marks the node. */
function dtypeCode(dataType: DataType): number {
  if (typeof dataType === 'number') return current.exports.dtypeNumbered(dataType);
  const name = dataType.replace(/^DT_|_REF$/g, '').toLowerCase();
  return /^(variant|resource)$/.test(name)
    ? VARIANT_CODE
    : (DTYPES[RENAMED[name] ?? name]?.code ?? 0);
}

/** JSON spells 64-bit integers as text, so that they keep their digits. */
function int64(text: string | number = 0): bigint {
  const value = BigInt(text);
  return isInt64(value) ? value : invalid(`the attribute value ${text} is no int64`);
}

function encode({ b, i, f, s, type, func, shape, list }: AttrValue): [AttrKind, Encoded] {
  if (b !== undefined) return [AttrKind.Bool, b ? 1 : 0];
  if (i !== undefined) return [AttrKind.Int, int64(i)];
  if (f !== undefined) return [AttrKind.Float, Number(f)];
  if (s !== undefined) return [AttrKind.String, bytesOf(s)];
  if (type) return [AttrKind.Type, dtypeCode(type)];
  if (func) return [AttrKind.Func, encodeText(`${func.name}`)];
  if (shape?.unknownRank) return [AttrKind.Shape, -1];
  if (shape) return [AttrKind.Shape, (shape.dim ?? []).map((dim) => int64(dim.size))];
  if (list?.type?.length) return [AttrKind.Types, list.type.map(dtypeCode)];
  if (list?.f?.length) return [AttrKind.Floats, list.f.map(Number)];
  if (list?.s?.length) return [AttrKind.Strings, list.s.flatMap((it) => [...bytesOf(it), 0])];
  return [AttrKind.Ints, (list?.i ?? []).map((it) => int64(it))];
}

function addNode(importer: number, node: NodeDef, weights: Weights): void {
  const rt = current;
  const { importNode, importInput, importAttr } = rt.exports;
  const { name, op, attr = {} } = node;
  const setAttr = (key: string, kind: AttrKind, value: Encoded): void => {
    const attempt = (text: number): number => {
      writeAttribute(rt, 0, kind, value);
      return importAttr(importer, text);
    };
    callWithText(rt, attempt, key);
  };
  callWithText(rt, importNode.bind(null, importer), name, op);
  for (const input of node.input ?? []) callWithText(rt, importInput.bind(null, importer), input);
  for (const [key, value] of Object.entries(attr)) {
    if (key !== 'value') setAttr(key, ...encode(value));
  }
  const weight = op === 'Const' && weights.get(name);
  const declared = attr.dtype?.type;
  const type =
    weight && (declared ? dtypeWithCode(dtypeCode(declared)) : dtypeNamed(weight[0].dtype));
  if (type) setAttr('value', AttrKind.Tensor, toWeight(...weight, type).slot);
}

function addPort(importer: number, kind: PortKind, name: string, tensor: string): void {
  callWithText(current, current.exports.importPort.bind(null, importer, kind), name, tensor);
}

/** Each in a call of its own, so that a weight's stored form is freed before the next arrives. */
function addNodes(importer: number, nodes: NodeDef[], weights: Weights): void {
  for (const node of nodes) current.enter(addNode, importer, node, weights);
}

function addFunction(importer: number, definition: FunctionDef, weights: Weights): void {
  const { signature, nodeDef = [], ret, controlRet = {} } = definition;
  const body = current.withText(signature.name, (name) =>
    make(current, () => current.exports.importFunction(importer, name)),
  );
  for (const { name, type } of signature.inputArg ?? []) {
    addNode(body, { name, op: 'Placeholder', attr: { dtype: { type } } }, weights);
    addPort(body, PortKind.Input, name, name);
  }
  addNodes(body, nodeDef, weights);
  for (const { name } of signature.outputArg ?? []) addPort(body, PortKind.Output, name, ret[name]);
  // The converter may prune a node and leave its name here.
  const names = new Set(nodeDef.map((node) => node.name));
  for (const [name, node] of Object.entries(controlRet)) {
    if (names.has(node)) addPort(body, PortKind.Required, name, node);
  }
}

/** The signature's names, each with its tensor. */
function portsOf(model: ModelJson, names: Set<string>): [name: string, tensor: string][][] {
  const { inputs, outputs } = model.userDefinedMetadata?.signature ?? model.signature ?? {};
  return [inputs, outputs].map((ports) =>
    Object.entries(ports ?? {})
      .map(([key, { name = key }]): [string, string] => [key, name])
      // The signature may list a tensor that the converter has pruned.
      .filter(([, tensor]) => names.has(tensor.replace(/:\d+$/, ''))),
  );
}

/**
 * For each output, its key in the dictionary that the model returned; none if those are not given,
 * or are the signature's already. The keys are in the order of TensorFlow's Identity, Identity_1 and
 * so on, which a signature may not keep.
 */
function structuredNames(keys: unknown, outputs: [string, string][]): string[] {
  if (!Array.isArray(keys) || keys.length !== outputs.length) return [];
  if (outputs.every(([name]) => keys.includes(name))) return [];
  const numberOf = ([, tensor]: [string, string]): number =>
    Number(tensor.match(/^Identity_(\d+)(:0)?$/)?.[1] ?? 0);
  const inOrder = outputs.toSorted((a, b) => numberOf(a) - numberOf(b));
  return outputs.map((output) => `${keys[inOrder.indexOf(output)]}`);
}

function addModel(importer: number, model: ModelJson, weights: Weights): void {
  const { node: nodes, library } = model.modelTopology;
  addNodes(importer, repairNodes(nodes, weights), weights);
  for (const definition of library?.function ?? []) {
    addFunction(importer, repairFunction(definition, weights), weights);
  }
  const names = new Set(nodes.map((node) => node.name));
  const [inputs, outputs] = portsOf(model, names);
  for (const [name, tensor] of inputs) addPort(importer, PortKind.Input, name, tensor);
  const structured = structuredNames(model.userDefinedMetadata?.structuredOutputKeys, outputs);
  for (const [i, [name, tensor]] of outputs.entries()) {
    addPort(importer, PortKind.Output, structured[i] ?? name, tensor);
    if (structured.length && !structured.includes(name) && !names.has(name.split(':')[0])) {
      // The signature's own name stays one that can be fetched.
      addNode(importer, { name, op: 'Identity', input: [tensor] }, weights);
    }
  }
}

/** Gives the address of a sealed graph. It runs inside a public call. */
export function importModel(model: ModelJson, weights: Weights): number {
  const rt = current;
  const joined = withInitializer(model, weights);
  const importer = make(rt, () => rt.exports.newImporter(!!joined));
  try {
    addModel(importer, joined ?? model, weights);
    if (!joined) return make(rt, () => rt.exports.finishImport(importer));
    const added = joined.modelInitializer?.node ?? [];
    addNodes(importer, added, weights);
    return make(rt, () => rt.exports.freezeImport(importer, added.length));
  } finally {
    rt.exports.deleteImporter(importer);
  }
}
