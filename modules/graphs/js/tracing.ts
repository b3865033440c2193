// While a trace is open, ops record nodes in it. Traces nest.

import { DTYPES, type DType, type DTypeInfo, VARIANT_CODE } from '../../../js/base/dtypes.js';
import { misuse } from '../../../js/base/errors.js';
import type { Resource, Tracer } from '../../../js/lifetimes/resource.js';
import { current, type Runtime } from '../../../js/lifetimes/runtime.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import { callWithFact, type Dimension, type Fact, type PartialFact, readFact } from './facts.js';
import { callWithText, make } from './native.js';

const VARIANT = { ...DTYPES.string, name: 'variant' as DType, code: VARIANT_CODE };

class Traces implements Tracer {
  /** The address of the innermost trace; 0 when ops run at once. */
  open = 0;
  functions = 0;
  /** How many tapes of the gradients module are open. They must see each op, so no plan may run. */
  tapes = 0;
  /** Whether one of those needs the gradient of a tensor. */
  varies: ((slot: number) => unknown) | undefined;
  private readonly rt: Runtime;

  constructor(rt: Runtime) {
    this.rt = rt;
  }

  factAt(slot: number): Fact {
    const code = this.rt.exports.tracedFact(slot);
    return code >= 0 ? readFact(this.rt, code) : misuse('the trace of this tensor has ended');
  }

  checkConstant(name: string, { traced, slot }: Resource): void {
    if (traced) misuse(`${name} must be known while tracing: pass a number, not a tensor`);
    if (slot && this.tapes && this.varies?.(slot)) {
      misuse(`${name} is read as a plain number, and has no gradient: use stopGradient on it`);
    }
  }

  dtypeAt(slot: number): DTypeInfo {
    return DTYPES[this.factAt(slot).dtype as DType] ?? VARIANT;
  }

  shapeAt(slot: number): Dimension[] {
    return this.factAt(slot).shape ?? misuse('the rank of this traced tensor is not known');
  }
}

export function tracesOf(rt: Runtime): Traces {
  rt.tracer ??= new Traces(rt);
  return rt.tracer as Traces;
}

/** An input of the open trace. */
export function traceInput(fact: PartialFact, name = ''): Tensor {
  const rt = current;
  const add = (text: number, dtype: number, shape: number): number =>
    rt.exports.traceInput(text, dtype || rt.defaultFloat.code, shape);
  return new Tensor(rt, callWithFact(rt, add, name, fact));
}

export function traceOutput(value: unknown, name = ''): void {
  const rt = current;
  const { slot } = toTensor(value);
  callWithText(rt, (text) => rt.exports.traceOutput(text, slot), name);
}

/**
 * Records what `body` does as a graph, whose address the caller then owns; or, given a name, as a
 * function of the open trace.
 */
export function record(body: () => void, name = ''): number {
  const rt = current;
  const api = rt.exports;
  const traces = tracesOf(rt);
  const outer = traces.open;
  traces.open = 8 * callWithText(rt, api.beginTrace, name);
  try {
    body();
    // A trace can be finished only once, so a failure is not tried again.
    const status = api.finishTrace();
    return make(rt, () => status);
  } finally {
    api.endTrace(outer);
    traces.open = outer;
  }
}

/**
 * Adds a function to the open trace. Gives the traced tensors that `body` used from outside, which
 * a call must pass after its arguments.
 */
export function defineFunction(
  name: string,
  parameters: readonly PartialFact[],
  body: (parameters: Tensor[]) => Tensor[],
): Tensor[] {
  const rt = current;
  const captured: Tensor[] = [];
  record(() => {
    for (const result of body(parameters.map((fact) => traceInput(fact)))) traceOutput(result);
    for (;;) {
      const handle = rt.call(() => rt.exports.traceCaptured(captured.length));
      if (!handle) break;
      captured.push(new Tensor(rt, handle));
    }
  }, name);
  return captured;
}
