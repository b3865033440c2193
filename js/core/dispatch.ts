// The one way in to every op, eager or traced: a request in the mailbox, and one wasm call.
import { type Attributes, placeAttributes, writeAttributes } from './attributes.js';
import { type DType, type DTypeInfo, holds } from './dtypes.js';
import { rethrow } from './errors.js';
import { fixedType, Need, placeInputs, typeForNumbers } from './placing.js';
import { current, type Runtime } from './runtime.js';
import { FIRST_TYPE, inputType, MIXED, type Signature, signatureOf } from './signature.js';
import { Tensor } from './tensor.js';

/** Numbers and small arrays of them travel inside the request, and never become JS tensors. */
const MOST_CONSTANTS = 8;
const LARGEST_CONSTANT = 32;
/** With its dtype, its rank and two dimensions. */
const CONSTANT_ROOM = LARGEST_CONSTANT + 4;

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
function writeInputs(
  rt: Runtime,
  op: Signature,
  inputs: readonly unknown[],
  attrs: Attributes | undefined,
): number {
  rt.reserveMailbox(inputs.length + MOST_CONSTANTS * CONSTANT_ROOM + 2);
  const { f64 } = rt.heap;
  let at = rt.mailbox;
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
  return at - rt.mailbox;
}

function send(op: Signature, inputs: readonly unknown[], attrs?: Attributes, name = 0): number {
  const rt = current;
  try {
    const ready = op.takesTensor ? placeAttributes(op, attrs) : attrs;
    const end =
      writeInputs(rt, op, inputs, ready) ||
      writeInputs(rt, op, placeInputs(op, inputs, ready), ready);
    writeAttributes(rt, end, op, ready);
  } catch (error) {
    rethrow(name ? `${op.name} '${rt.heap.text(name)}'` : op.name, error);
  }
  return rt.exports.execute(op.id, name);
}

/** Apart from `execute`, where a closure would cost every call an allocation. */
const resend = (status: number, ...request: Parameters<typeof send>): number =>
  current.recover(status, () => send(...request));

/** No ticket is a multiple of this. */
const TICKET_STEP = 64;

/** The ticket of a single output, or else `TICKET_STEP` times the number in the mailbox. */
function execute(type: string, inputs: readonly unknown[], attrs?: Attributes, name = 0): number {
  const op = signatureOf(current, type);
  const status = send(op, inputs, attrs, name);
  return status < 0 ? resend(status, op, inputs, attrs, name) : status;
}

const executeNamed = (
  type: string,
  inputs: readonly unknown[],
  name: string,
  attrs?: Attributes,
): number => current.withText(name, (address) => execute(type, inputs, attrs, address));

/** Runs an op that has one output, inside a public call. Inputs are anything `TensorLike`. */
export function run<D extends DType = never>(
  type: string,
  inputs: readonly unknown[],
  attrs?: Attributes,
): Tensor<D> {
  return new Tensor(current, execute(type, inputs, attrs));
}

/** Runs an op with any number of outputs. */
export function runAll<D extends DType = never>(
  type: string,
  inputs: readonly unknown[],
  attrs?: Attributes,
  name?: string,
): Tensor<D>[] {
  const rt = current;
  const ticket =
    name === undefined ? execute(type, inputs, attrs) : executeNamed(type, inputs, name, attrs);
  return ticket % TICKET_STEP ? [new Tensor(rt, ticket)] : takeTensors(rt, ticket / TICKET_STEP);
}

/** The results whose tickets are in the mailbox. */
export function takeTensors<D extends DType = DType>(rt: Runtime, count: number): Tensor<D>[] {
  const start = rt.findMailbox();
  const tensors: Tensor<D>[] = [];
  for (let i = 0; i < count; i++) tensors.push(new Tensor(rt, rt.heap.f64[start + i] | 0));
  return tensors;
}
