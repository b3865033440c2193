// The one way in to every op, eager or traced: a request in the mailbox, and one wasm call.
import { type Attributes, placeAttributes, writeAttributes } from './attributes.js';
import { DTYPES, type DType, type DTypeInfo } from './dtypes.js';
import { TensorletError } from './errors.js';
import { fixedType, Need, needOf, placeInputs, typeForNumbers } from './placing.js';
import { current, type Runtime } from './runtime.js';
import { FIRST_TYPE, inputType, MIXED, type Signature, signatureOf } from './signature.js';
import { Tensor } from './tensor.js';

/** Numbers and short lists travel inside the request, and never become JS tensors. */
const MOST_CONSTANTS = 8;
const LONGEST_CONSTANT = 32;
const { int32, int64, float32, float64 } = DTYPES;

/** What a number or a short list of them needs; undefined for anything else. */
function constantNeed(value: unknown): Need | undefined {
  if (typeof value === 'number') return needOf(value);
  if (!Array.isArray(value) || value.length > LONGEST_CONSTANT) return undefined;
  let need = Need.Int32;
  for (let i = 0; i < value.length; i++) {
    if (typeof value[i] !== 'number') return undefined;
    need = Math.max(need, needOf(value[i]));
  }
  return need;
}

/** The dtype of input `index` as a constant in the request; undefined if it cannot be one. */
function constantType(
  op: Signature,
  inputs: readonly unknown[],
  index: number,
  attrs?: Attributes,
): DTypeInfo | undefined {
  const place = inputType(op, index, inputs.length);
  let need = constantNeed(inputs[index]);
  if (need === undefined || place === MIXED) return undefined;
  let type = fixedType(op, place, inputs, attrs);
  if (!type) {
    for (let i = 0; i < inputs.length; i++) {
      if (i === index || inputType(op, i, inputs.length) !== place) continue;
      const other = constantNeed(inputs[i]);
      if (other === undefined) return undefined;
      need = Math.max(need, other);
    }
    type = typeForNumbers(op.types[place - FIRST_TYPE], need);
  }
  const fits = type === int32 ? need === Need.Int32 : type === int64 && need < Need.Float;
  return fits || type === float32 || type === float64 ? type : undefined;
}

/** Writes the inputs and gives where they end, or 0 if any must first be made a tensor. */
function writeInputs(
  rt: Runtime,
  op: Signature,
  inputs: readonly unknown[],
  attrs: Attributes | undefined,
  placed: boolean,
): number {
  rt.reserveMailbox(inputs.length + MOST_CONSTANTS * (LONGEST_CONSTANT + 2) + 2);
  const { f64 } = rt.heap;
  let at = rt.mailbox;
  let constants = 0;
  f64[at++] = inputs.length;
  for (let i = 0; i < inputs.length; i++) {
    const input = inputs[i];
    if (input instanceof Tensor) {
      if (!input.slot || input.rt !== rt || (input.weak && !placed)) return 0;
      input.used = rt.clock;
      f64[at++] = input.slot;
      continue;
    }
    const type = constants++ < MOST_CONSTANTS && constantType(op, inputs, i, attrs);
    if (!type) return 0;
    f64[at++] = -type.code;
    if (typeof input === 'number') {
      f64[at++] = 0;
      f64[at++] = input;
    } else {
      const list = input as number[];
      f64[at++] = 1;
      f64[at++] = list.length;
      for (let k = 0; k < list.length; k++) f64[at++] = list[k];
    }
  }
  return at - rt.mailbox;
}

function send(op: Signature, inputs: readonly unknown[], attrs?: Attributes, name = 0): number {
  const rt = current;
  try {
    const ready = op.takesTensor ? placeAttributes(op, attrs) : attrs;
    const end =
      writeInputs(rt, op, inputs, ready, false) ||
      writeInputs(rt, op, placeInputs(op, inputs, ready), ready, true);
    writeAttributes(rt, end, op, ready);
  } catch (error) {
    if (!(error instanceof TensorletError)) throw error;
    const label = name ? `${op.name} '${rt.heap.text(name)}'` : op.name;
    throw new TensorletError(error.code, `${label}: ${error.message}`);
  }
  return rt.exports.execute(op.id, name);
}

/** Apart from `execute`, where a closure would cost every call an allocation. */
const resend = (status: number, ...request: Parameters<typeof send>): number =>
  current.recover(status, () => send(...request));

/** The ticket of a single output, or 0 with several in the mailbox. */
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
  if (ticket) return [new Tensor(rt, ticket)];
  const start = rt.findMailbox() + 1;
  const outputs: Tensor<D>[] = [];
  // Making a traced tensor may use the mailbox.
  for (const each of rt.heap.f64.slice(start, start + rt.heap.f64[start - 1])) {
    outputs.push(new Tensor(rt, each));
  }
  return outputs;
}
