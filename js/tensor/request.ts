// Writes an op's inputs into the argument buffer, in the form that src/exports/ops.c reads.
import { type DTypeInfo, holds } from '../base/dtypes.js';
import { CONSTANT_CELLS, FIRST_TYPE, MIXED, MOST_CONSTANTS } from '../generated/constants.js';
import { current, type Runtime } from '../lifetimes/runtime.js';
import { inputType, readSignature, type Signature } from '../wasm/signature.js';
import { writeAttributes } from './attributes.js';
import { fixedType, Need, typeForNumbers } from './op-types.js';
import { Tensor } from './tensor.js';
import type { Attributes } from './types.js';

/**
 * Numbers and small arrays of them travel inside the request, and never become JS tensors. Each has
 * a dtype, a rank and up to two dimensions before its values.
 */
const LARGEST_CONSTANT = CONSTANT_CELLS - 4;

export function signatureOf(rt: Runtime, name: string): Signature {
  let signature = rt.signatures.get(name);
  if (!signature) {
    signature = readSignature(rt, name);
    rt.signatures.set(name, signature);
  }
  return signature;
}

/** Writes a number and gives the place after it, or 0 if `type` does not hold it. */
function writeItem(f64: Float64Array, at: number, item: unknown, type: DTypeInfo): number {
  if (typeof item !== 'number') return 0;
  f64[at] = item;
  return (item | 0) === item || type.kind === 'f' || holds(type, item) ? at + 1 : 0;
}

/** Writes a number, a list or a matrix, and gives where it ends; 0 if it cannot be one of `type`. */
function writeConstant(f64: Float64Array, start: number, value: unknown, type: DTypeInfo): number {
  if (type.width < 4 || (type.kind !== 'f' && type.kind !== 'i')) return 0;
  const rank = !Array.isArray(value) ? 0 : Array.isArray(value[0]) ? 2 : 1;
  let at = start + 2 + rank;
  f64[start] = -type.code;
  f64[start + 1] = rank;
  if (!rank) return writeItem(f64, at, value, type);
  const rows = value as unknown[][];
  const width = rank > 1 ? rows[0].length : 1;
  if (rows.length * (width || 1) > LARGEST_CONSTANT) return 0;
  f64[start + 2] = rows.length;
  f64[start + 3] = width;
  for (let i = 0; at && i < rows.length; i++) {
    const row = rows[i];
    if (rank < 2) at = writeItem(f64, at, row, type);
    else if (!Array.isArray(row) || row.length !== width) return 0;
    else for (let k = 0; at && k < width; k++) at = writeItem(f64, at, row[k], type);
  }
  return at;
}

/** Writes the inputs and gives where they end, or 0 if any must first be made a tensor. */
export function writeInputs(
  rt: Runtime,
  op: Signature,
  inputs: readonly unknown[],
  attrs: Attributes | undefined,
): number {
  rt.reserveArguments(inputs.length + MOST_CONSTANTS * CONSTANT_CELLS + 2);
  const { f64 } = rt.heap;
  let at = rt.argumentsAt;
  let constants = 0;
  f64[at++] = inputs.length;
  for (let i = 0; i < inputs.length; i++) {
    const input = inputs[i];
    if (input instanceof Tensor) {
      if (!input.slot || input.rt !== rt) return 0;
      input.touch();
      f64[at++] = input.slot;
      continue;
    }
    const place = inputType(op, i, inputs.length);
    if (place === MIXED || constants++ === MOST_CONSTANTS) return 0;
    // Numbers that need a wider dtype than this take the long way.
    const type =
      fixedType(op, place, inputs, attrs) ??
      typeForNumbers(op.types[place - FIRST_TYPE], Need.Int32);
    at = writeConstant(f64, at, input, type);
    if (!at) return 0;
  }
  return at - rt.argumentsAt;
}

/** Runs an op of one output on inputs that need no converting. */
export function runOnTensors(type: string, inputs: readonly Tensor[], attrs?: Attributes): Tensor {
  const rt = current;
  const op = signatureOf(rt, type);
  for (const input of inputs) rt.slotOf(input);
  const attempt = (): number => {
    writeAttributes(rt, writeInputs(rt, op, inputs, attrs), op, attrs);
    return rt.exports.execute(op.id, 0);
  };
  return new Tensor(rt, rt.call(attempt));
}
