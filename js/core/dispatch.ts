// The one way in to every op, eager or traced: a request in the mailbox, and one wasm call.
import { type Attributes, appendAttributes } from './attributes.js';
import { castTo, isWeak, toTensor } from './convert.js';
import {
  ALL_DTYPES,
  DTYPES,
  type DType,
  type DTypeInfo,
  dtypeNamed,
  dtypeWithCode,
  holds,
  isInteger,
} from './dtypes.js';
import { TensorletError } from './errors.js';
import { current, type Runtime } from './runtime.js';
import { FIRST_TYPE, inputType, MIXED, type Signature, signatureOf } from './signature.js';
import { Tensor } from './tensor.js';
import { flatten, naturalType } from './values.js';

/** Numbers and short lists travel inside the request, and never become JS tensors. */
const MOST_CONSTANTS = 8;
const LONGEST_CONSTANT = 32;
const { int32, int64, float32, float64 } = DTYPES;

/** The dtype of a type attribute that only plain values have a say in. */
function chooseType([, allowed, fallback]: Signature['types'][0], values: unknown[]): DTypeInfo {
  let small = true;
  let whole = true;
  const allows = (type: DTypeInfo): boolean => (allowed & (1 << type.code)) !== 0;
  for (const value of values) {
    if (value instanceof Tensor) continue;
    const flat = flatten(value, false);
    const natural = naturalType(flat);
    if (natural && (allows(natural) || natural !== int64)) return natural;
    for (let i = 0; i < flat.items.length && whole; i++) {
      small &&= holds(int32, flat.items[i] as number);
      whole = small || holds(int64, flat.items[i] as number);
    }
  }
  const usual = dtypeWithCode(fallback);
  if (usual && (!isInteger(usual) || small)) return usual;
  if (allows(current.defaultFloat) && !(usual && whole)) return current.defaultFloat;
  if (small && allows(int32)) return int32;
  return [int64, float32, ...ALL_DTYPES].find(allows) as DTypeInfo;
}

/** The dtype that the place of input `index` calls for; undefined where any will do. */
function typeAt(
  op: Signature,
  inputs: readonly unknown[],
  index: number,
  attrs?: Attributes,
): DTypeInfo | undefined {
  const type = inputType(op, index, inputs.length);
  if (type === MIXED) return undefined;
  if (type < FIRST_TYPE) return dtypeWithCode(type);
  const attr = op.types[type - FIRST_TYPE];
  const given = attrs?.[attr[0]];
  if (given !== undefined) return dtypeNamed(given);
  const plain: unknown[] = [];
  for (let i = 0; i < inputs.length; i++) {
    if (inputType(op, i, inputs.length) !== type) continue;
    if (!isWeak(inputs[i])) return (inputs[i] as Tensor).type;
    plain.push(inputs[i]);
  }
  return chooseType(attr, plain);
}

function isConstant(value: unknown, type: DTypeInfo): boolean {
  if (typeof value !== 'number') return false;
  return type === float32 || type === float64 || (isIndex(type) && holds(type, value));
}

const isIndex = (type: DTypeInfo): boolean => type === int32 || type === int64;

function appendConstant(request: number[], value: unknown, type: DTypeInfo): boolean {
  if (isConstant(value, type)) {
    request.push(-type.code, 0, value as number);
    return true;
  }
  if (!Array.isArray(value) || value.length > LONGEST_CONSTANT) return false;
  if (!value.length && !isConstant(0, type)) return false;
  for (const item of value) if (!isConstant(item, type)) return false;
  request.push(-type.code, 1, value.length);
  for (const item of value) request.push(item);
  return true;
}

function buildRequest(op: Signature, given: readonly unknown[], attrs?: Attributes): number[] {
  const isTyped = (input: unknown): boolean => input instanceof Tensor || isWeak(input);
  const inputs = given.every(isTyped)
    ? given
    : given.map((it) => (isTyped(it) ? it : toTensor(it)));
  const request = [inputs.length];
  let constants = 0;
  let place = -1;
  let type: DTypeInfo | undefined;
  for (let i = 0; i < inputs.length; i++) {
    let input = inputs[i];
    if (isWeak(input)) {
      // The inputs of a long list share one look at the others.
      const here = inputType(op, i, inputs.length);
      if (here !== place) type = typeAt(op, inputs, i, attrs);
      place = here;
      if (type && constants < MOST_CONSTANTS && appendConstant(request, input, type)) {
        constants++;
        continue;
      }
      input = input instanceof Tensor ? castTo(input, type ?? input.type) : toTensor(input, type);
    }
    request.push(current.slotOf(input as Tensor));
  }
  appendAttributes(request, op, attrs);
  return request;
}

function send(rt: Runtime, op: Signature, request: number[], name: number): number {
  rt.post(request);
  return rt.exports.execute(op.id, name);
}

/** The ticket of a single output, or 0 with several in the mailbox. */
function execute(type: string, inputs: readonly unknown[], attrs?: Attributes, name = 0): number {
  const rt = current;
  const op = signatureOf(rt, type);
  let request: number[];
  try {
    request = buildRequest(op, inputs, attrs);
  } catch (error) {
    if (!(error instanceof TensorletError)) throw error;
    const label = name ? `${type} '${rt.heap.text(name)}'` : type;
    throw new TensorletError(error.code, `${label}: ${error.message}`);
  }
  const status = send(rt, op, request, name);
  return status < 0 ? rt.recover(status, () => send(rt, op, request, name)) : status;
}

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
    name === undefined
      ? execute(type, inputs, attrs)
      : rt.withText(name, (address) => execute(type, inputs, attrs, address));
  if (ticket) return [new Tensor(rt, ticket)];
  const start = rt.findMailbox() + 1;
  const tickets = rt.heap.f64.slice(start, start + rt.heap.f64[start - 1]);
  return Array.from(tickets, (each) => new Tensor(rt, each));
}
