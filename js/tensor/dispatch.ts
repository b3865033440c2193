// The one way in to every op, eager or traced: a request in the argument buffer, and one wasm call.
import { type DType, type DTypeInfo, optionalType } from '../base/dtypes.js';
import { rethrow } from '../base/errors.js';
import { FIRST_TYPE, MIXED, TAG_BITS } from '../generated/constants.js';
import { AttrKind } from '../generated/enums.js';
import { current, type Runtime } from '../lifetimes/runtime.js';
import { inputType, type Signature } from '../wasm/signature.js';
import { writeAttributes } from './attributes.js';
import { isWeak, toTensor } from './convert.js';
import { fixedType, typeForValues } from './op-types.js';
import { signatureOf, writeInputs } from './request.js';
import { Tensor } from './tensor.js';
import type { Attributes } from './types.js';

/** A resident tensor for each input. */
function placeInputs(op: Signature, given: readonly unknown[], attrs?: Attributes): Tensor[] {
  const inputs = Array.from(given, (input) => (isWeak(input) ? input : toTensor(input)));
  const placeOf = (index: number): number => inputType(op, index, inputs.length);
  const types = new Map<number, DTypeInfo>();
  return inputs.map((input, index) => {
    const place = placeOf(index);
    if (!isWeak(input) || place === MIXED) return toTensor(input);
    const type =
      types.get(place) ??
      fixedType(op, place, inputs, attrs) ??
      typeForValues(
        op.types[place - FIRST_TYPE],
        inputs.filter((_, i) => placeOf(i) === place),
      );
    types.set(place, type);
    return toTensor(input, type);
  });
}

/** Makes tensors of the attributes that are tensors, which cannot be done while writing. */
function placeAttributes(op: Signature, attrs?: Attributes): Attributes {
  const placed = { ...attrs };
  for (const [name, { kind }] of op.attrs) {
    if (kind === AttrKind.Tensor && name in placed)
      placed[name] = toTensor(placed[name], optionalType(placed.dtype));
  }
  return placed;
}

function send(op: Signature, inputs: readonly unknown[], attrs?: Attributes, name = 0): number {
  const rt = current;
  let placed: Tensor[] | undefined;
  try {
    const ready = op.takesTensor ? placeAttributes(op, attrs) : attrs;
    let end = writeInputs(rt, op, inputs, ready);
    if (!end) {
      placed = placeInputs(op, inputs, ready);
      end = writeInputs(rt, op, placed, ready);
    }
    writeAttributes(rt, end, op, ready);
  } catch (error) {
    rethrow(name ? `${op.name} '${rt.heap.text(name)}'` : op.name, error);
  }
  const status = rt.exports.execute(op.id, name);
  // A second try makes them anew. These could lie in the middle of the room that it needs.
  if (status < 0 && placed) disposeMade(placed, inputs);
  return status;
}

function disposeMade(placed: readonly Tensor[], inputs: readonly unknown[]): void {
  for (const [i, tensor] of placed.entries()) if (isWeak(inputs[i])) tensor.dispose();
}

/** Apart from `execute`, where a closure would cost every call an allocation. */
const resend = (status: number, ...request: Parameters<typeof send>): number =>
  current.recover(status, () => send(...request));

/** No tagged handle is a multiple of this. */
const TAG_STEP = 1 << TAG_BITS;

/** The tagged handle of a single output, or else `TAG_STEP` times the number in the argument buffer. */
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
  const handle =
    name === undefined ? execute(type, inputs, attrs) : executeNamed(type, inputs, name, attrs);
  return handle % TAG_STEP ? [new Tensor(rt, handle)] : takeTensors(rt, handle / TAG_STEP);
}

/** The results whose tagged handles are in the argument buffer. */
export function takeTensors<D extends DType = DType>(rt: Runtime, count: number): Tensor<D>[] {
  const start = rt.findArguments();
  const tensors: Tensor<D>[] = [];
  for (let i = 0; i < count; i++) tensors.push(new Tensor(rt, rt.heap.f64[start + i] | 0));
  return tensors;
}
