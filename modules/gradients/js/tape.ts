// The JS side of a tape. It is open for the length of one public call, in which nothing that the call
// has made is parked, so each tensor stays the one that the tape knows.

import { invalid, mustBe } from '../../../js/base/errors.js';
import { current, type Runtime } from '../../../js/lifetimes/runtime.js';
import type { Scope } from '../../../js/lifetimes/scope.js';
import { toTensor } from '../../../js/tensor/convert.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import { make } from '../../graphs/js/native.js';
import { tracesOf } from '../../graphs/js/tracing.js';

export interface CustomGradient {
  readonly inputs: readonly Tensor[];
  readonly output: Tensor;
  /** The tapes that follow a tensor which went into the value, but is not among the inputs. */
  readonly incompleteFor: readonly Tape[];
  derive(dy: Tensor): unknown;
}

/** What the open tapes of a runtime share. It ends with the outermost. */
export interface Recording {
  readonly scope: Scope;
  readonly tapes: Tape[];
  /** The tapes know each by its place here, counting from 1. */
  readonly customs: CustomGradient[];
}

export const recordings = new WeakMap<Runtime, Recording>();

export class Tape {
  private readonly rt: Runtime;
  private readonly address: number;

  constructor(rt: Runtime) {
    this.rt = rt;
    this.address = make(rt, () => rt.exports.newTape());
  }

  /** `x` anew. Only what is computed from the result counts towards its gradient. */
  watch(x: unknown): Tensor {
    const { rt, address } = this;
    const { slot } = toTensor(x);
    return new Tensor(
      rt,
      rt.call(() => rt.exports.watch(address, slot)),
    );
  }

  /** How far it has got. */
  get position(): number {
    return this.rt.exports.tapePosition(this.address);
  }

  /** Whether the custom gradient that just gave `output` used, since `start`, more than its inputs. */
  hidesTensor(output: Tensor, start: number): boolean {
    return Boolean(this.rt.exports.markHidesTensor(this.address, output.slot, start));
  }

  /** Of `sum(y * dy)`, for watched tensors. The tape records nothing after this. */
  gradients(y: Tensor, watched: readonly Tensor[], dy?: unknown): Tensor[] {
    const { rt, address } = this;
    const seed = dy == null ? 0 : toTensor(dy, y.type).slot;
    const slot = rt.slotOf(y);
    rt.call(() => rt.exports.seedTape(address, slot, seed));
    for (;;) {
      // It may have gone part of the way, so a failure is not tried again.
      const status = rt.exports.goBack(address);
      if (!rt.call(() => status)) return watched.map((x) => this.gradientOf(x));
      this.applyCustom((recordings.get(rt) as Recording).customs[status - 1]);
    }
  }

  private gradientOf(x: Tensor): Tensor {
    const { rt, address } = this;
    return new Tensor(
      rt,
      rt.call(() => rt.exports.gradientOf(address, rt.slotOf(x))),
    );
  }

  private applyCustom({ inputs, output, incompleteFor, derive }: CustomGradient): void {
    const { rt, address } = this;
    if (incompleteFor.includes(this)) {
      invalid(
        'the function given to customGrad uses a tensor that needs a gradient, but gradFunc gives ' +
          'only those of its arguments: pass that tensor as an argument, or through stopGradient',
      );
    }
    const result = derive(this.gradientOf(output));
    const gradients = Array.isArray(result) ? result : [result];
    if (gradients.length !== inputs.length) {
      invalid(
        `gradFunc must give ${inputs.length} gradients, one an input, not ${gradients.length}`,
      );
    }
    for (const [i, gradient] of gradients.entries()) {
      if (!(gradient instanceof Tensor)) mustBe('what gradFunc gives', 'tensors', gradient);
      const slot = rt.slotOf(gradient);
      rt.call(() => rt.exports.addGradient(address, inputs[i].slot, slot));
    }
  }

  close(): void {
    this.rt.exports.deleteTape(this.address);
  }
}

/** Lends `use` a new tape, inside a public call. */
export function withTape<R>(use: (tape: Tape) => R): R {
  const rt = current;
  const traces = tracesOf(rt);
  const tape = new Tape(rt);
  if (!traces.tapes++) recordings.set(rt, { scope: rt.scope, tapes: [], customs: [] });
  const { tapes } = recordings.get(rt) as Recording;
  tapes.push(tape);
  traces.varies = rt.exports.varies;
  try {
    return use(tape);
  } finally {
    tapes.pop();
    if (!--traces.tapes) recordings.delete(rt);
    tape.close();
  }
}

export const checkResult = (result: unknown): Tensor =>
  result instanceof Tensor ? result : mustBe('the result of the function', 'a tensor', result);
