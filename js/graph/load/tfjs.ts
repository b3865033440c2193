// Walks the GraphDef that a TF.js model.json spells out, and calls the graph builder in C.
import { DTYPES, type DType, dtypeNamed, dtypeWithCode } from '../../core/dtypes.js';
import { current } from '../../core/runtime.js';
import { AttrKind } from '../../core/signature.js';
import { encodeText } from '../../core/text.js';
import { callWithText, make } from '../native.js';
import { formatsOf } from './exports.js';
import { toWeight, type WeightGroup, type Weights } from './weights.js';

/** Base64, or byte values in the oldest models. */
type Bytes = string | number[];

/** A name such as DT_FLOAT, or its number in the oldest models. */
type DataType = string | number;

interface AttrValue {
  b?: boolean;
  i?: string | number;
  f?: string | number;
  s?: Bytes;
  type?: DataType;
  func?: { name: string };
  shape?: { unknownRank?: boolean; dim?: { size?: string | number }[] };
  list?: { i?: (string | number)[]; type?: DataType[]; s?: Bytes[] };
}

interface NodeDef {
  name: string;
  op: string;
  input?: string[];
  attr?: Record<string, AttrValue>;
}

interface FunctionDef {
  signature: {
    name: string;
    inputArg?: { name: string; type: DataType }[];
    outputArg?: { name: string }[];
  };
  nodeDef?: NodeDef[];
  ret: Record<string, string>;
  controlRet?: Record<string, string>;
}

type Ports = Record<string, { name?: string }>;

export interface ModelJson {
  modelTopology: { node: NodeDef[]; library?: { function?: FunctionDef[] } };
  weightsManifest?: WeightGroup[];
  signature?: { inputs?: Ports; outputs?: Ports };
  userDefinedMetadata?: Pick<ModelJson, 'signature'>;
}

/** `tl_port_kind`. */
const enum Port {
  Input,
  Output,
  Required,
}

/** `TL_VARIANT`, which no tensor in JS has. */
const VARIANT = 16;
const RENAMED: Record<string, DType> = { half: 'float16', float: 'float32', double: 'float64' };

/** 0 for a dtype that we lack, which marks the node. */
function dtypeCode(dataType: DataType): number {
  if (typeof dataType === 'number') return formatsOf(current).dtypeNumbered(dataType);
  const name = dataType.replace(/^DT_|_REF$/g, '').toLowerCase();
  return /^(variant|resource)$/.test(name) ? VARIANT : (DTYPES[RENAMED[name] ?? name]?.code ?? 0);
}

const bytesOf = (text: Bytes): number[] =>
  Array.isArray(text) ? text : Array.from(atob(text), (letter) => letter.charCodeAt(0));

const counted = (kind: AttrKind, items: unknown[]): unknown[] => [kind, items.length, ...items];

/** A kind and a value, in the form that src/api/exports/ops.c reads. */
function encode({ b, i, f, s, type, func, shape, list }: AttrValue): unknown[] {
  if (b !== undefined) return [AttrKind.Bool, b];
  if (i !== undefined) return [AttrKind.Int, i];
  if (f !== undefined) return [AttrKind.Float, f];
  if (s !== undefined) return counted(AttrKind.String, bytesOf(s));
  if (type) return [AttrKind.Type, dtypeCode(type)];
  if (func) return counted(AttrKind.Func, [...encodeText(`${func.name}`)]);
  if (shape?.unknownRank) return [AttrKind.Shape, -1];
  if (shape)
    return counted(
      AttrKind.Shape,
      [...(shape.dim ?? [])].map((dim) => dim.size ?? 0),
    );
  if (list?.type?.length) return counted(AttrKind.Types, [...list.type].map(dtypeCode));
  if (list?.s?.length)
    return counted(
      AttrKind.Strings,
      [...list.s].flatMap((it) => [...bytesOf(it), 0]),
    );
  return counted(AttrKind.Ints, [...(list?.i ?? [])]);
}

function addNode(graph: number, node: NodeDef, weights: Weights): void {
  const rt = current;
  const { buildNode, buildInput, buildAttr } = formatsOf(rt);
  const { name, op, attr = {} } = node;
  const setAttr = (key: string, value: unknown[]): void => {
    const attempt = (text: number): number => {
      rt.post(value as number[]);
      return buildAttr(graph, text);
    };
    callWithText(rt, attempt, key);
  };
  callWithText(rt, buildNode.bind(null, graph), name, op);
  for (const input of node.input ?? []) callWithText(rt, buildInput.bind(null, graph), input);
  for (const [key, value] of Object.entries(attr)) {
    if (key !== 'value') setAttr(key, encode(value));
  }
  const weight = op === 'Const' && weights.get(name);
  const declared = attr.dtype?.type;
  const type =
    weight && (declared ? dtypeWithCode(dtypeCode(declared)) : dtypeNamed(weight[0].dtype));
  if (type) setAttr('value', [AttrKind.Tensor, toWeight(...weight, type).slot]);
}

function addPort(graph: number, kind: Port, name: string, tensor: string): void {
  callWithText(current, formatsOf(current).buildPort.bind(null, graph, kind), name, tensor);
}

/** Each in a call of its own, so that a weight's stored form is freed before the next arrives. */
function addNodes(graph: number, nodes: NodeDef[], weights: Weights): void {
  for (const node of nodes) current.enter(addNode, graph, node, weights);
}

function addFunction(graph: number, definition: FunctionDef, weights: Weights): void {
  const { signature, nodeDef = [], ret, controlRet = {} } = definition;
  const body = current.withText(signature.name, (name) =>
    make(current, () => formatsOf(current).buildFunction(graph, name)),
  );
  for (const { name, type } of signature.inputArg ?? []) {
    addNode(body, { name, op: 'Placeholder', attr: { dtype: { type } } }, weights);
    addPort(body, Port.Input, name, name);
  }
  addNodes(body, nodeDef, weights);
  for (const { name } of signature.outputArg ?? []) addPort(body, Port.Output, name, ret[name]);
  // The converter may prune a node and leave its name here.
  const names = new Set(nodeDef.map((node) => node.name));
  for (const [name, node] of Object.entries(controlRet)) {
    if (names.has(node)) addPort(body, Port.Required, name, node);
  }
}

/** Fills and seals an empty graph, inside a public call. An initializer graph is left out. */
export function buildModel(graph: number, model: ModelJson, weights: Weights): void {
  const { node: nodes, library } = model.modelTopology;
  const { inputs, outputs } = model.signature ?? model.userDefinedMetadata?.signature ?? {};
  addNodes(graph, nodes, weights);
  for (const definition of library?.function ?? []) addFunction(graph, definition, weights);
  // The signature may list a tensor that the converter has pruned.
  const names = new Set(nodes.map((node) => node.name));
  for (const [kind, ports] of [inputs, outputs].entries()) {
    for (const [key, { name = key }] of Object.entries(ports ?? {})) {
      if (names.has(name.replace(/:\d+$/, ''))) addPort(graph, kind, key, name);
    }
  }
  current.call(() => formatsOf(current).sealGraph(graph));
}
