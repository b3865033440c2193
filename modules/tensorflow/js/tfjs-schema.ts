// The parts of a TF.js model.json that are read.
import type { WeightGroup } from './weights.js';

/** Base64, or byte values in the oldest models. */
export type Bytes = string | number[];

/** A name such as DT_FLOAT, or its number in the oldest models. */
export type DataType = string | number;

export interface AttrValue {
  b?: boolean;
  i?: string | number;
  f?: string | number;
  s?: Bytes;
  type?: DataType;
  func?: { name: string };
  shape?: { unknownRank?: boolean; dim?: { size?: string | number }[] };
  list?: { i?: (string | number)[]; f?: (string | number)[]; type?: DataType[]; s?: Bytes[] };
}

export interface NodeDef {
  name: string;
  op: string;
  input?: string[];
  attr?: Record<string, AttrValue>;
}

export interface FunctionDef {
  signature: {
    name: string;
    inputArg?: { name: string; type: DataType }[];
    outputArg?: { name: string }[];
  };
  nodeDef?: NodeDef[];
  ret: Record<string, string>;
  controlRet?: Record<string, string>;
}

export type Ports = Record<string, { name?: string; resourceId?: number }>;

export interface GraphDef {
  node: NodeDef[];
  library?: { function?: FunctionDef[] };
}

export interface ModelJson {
  modelTopology: GraphDef;
  modelInitializer?: GraphDef;
  initializerSignature?: { outputs?: Ports };
  weightsManifest?: WeightGroup[];
  signature?: { inputs?: Ports; outputs?: Ports };
  userDefinedMetadata?: Pick<ModelJson, 'signature'> & { structuredOutputKeys?: unknown };
}

export const bytesOf = (text: Bytes): number[] =>
  Array.isArray(text) ? text : Array.from(atob(text), (letter) => letter.charCodeAt(0));

/** The node in `^node`, `node:1` or, within a function, `node:output:1`. */
export const nodeOf = (reference: string): string => reference.replace(/^\^|:.*/g, '');
