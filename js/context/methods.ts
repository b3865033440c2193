// Every function whose first argument is a tensor is also a method: x.sub(m).div(s). Contexts share
// the class, so a module's methods are there from the first context that has the module.
import type { DType } from '../base/dtypes.js';
import { invalid } from '../base/errors.js';
import { refuseMissing } from '../base/missing.js';
import type { Joined, Picked } from '../functions/elementwise/result-types.js';
import { Resource } from '../lifetimes/resource.js';
import { bufferOf, type TensorBuffer } from '../tensor/buffer.js';
import { Tensor } from '../tensor/tensor.js';
import type { TensorLike } from '../tensor/types.js';
import { PublicFunction } from './arguments.js';
import type { ModuleCode } from './module.js';

interface ReorderedMethods {
  /** `tl.concat([this, ...others], axis)`. */
  concat<X extends TensorLike, Y extends TensorLike>(
    this: X,
    others: Y | readonly Y[],
    axis?: number,
  ): Joined<[X, Y, ...Y[]]>;
  /** `tl.stack([this, ...others], axis)`. */
  stack<X extends TensorLike, Y extends TensorLike>(
    this: X,
    others: Y | readonly Y[],
    axis?: number,
  ): Joined<[X, Y, ...Y[]]>;
  /** `tl.where(condition, this, otherwise)`. */
  where<X extends TensorLike, Y extends TensorLike>(
    this: X,
    condition: TensorLike,
    otherwise: Y,
  ): Picked<X, Y>;
}

declare module '../tensor/tensor.js' {
  interface Tensor<out D extends DType> extends ReorderedMethods {
    /** A buffer with these values. Writing to it never shows in the tensor. */
    toBuffer(): TensorBuffer<D>;
    /** The slices along axis 0, each a new tensor. */
    [Symbol.iterator](): IterableIterator<Tensor<D>>;
  }
}

const depthOf = (value: unknown): number => {
  if (value instanceof Tensor) return value.rank;
  return Array.isArray(value) || ArrayBuffer.isView(value) ? 1 + depthOf((value as never)[0]) : 0;
};

/** An array is a list of values, unless it is one plain value with the rank of `x`. */
const listOf = (x: Tensor, others: unknown): unknown[] =>
  Array.isArray(others) && (others[0] instanceof Tensor || depthOf(others) > x.rank)
    ? [x, ...others]
    : [x, others];

/** Where TF.js's method does not take the tensor as the function's first argument. */
const REORDERED: Record<string, (x: Tensor, ...args: unknown[]) => unknown[]> = {
  concat: (x, others, ...rest) => [listOf(x, others), ...rest],
  stack: (x, others, ...rest) => [listOf(x, others), ...rest],
  where: (x, condition, ...rest) => [condition, x, ...rest],
};

/** What tensors inherit. It is filled first, since V8 adds to a prototype in quadratic time. */
const methods: Record<string, unknown> = /* @__PURE__ */ Object.create(Resource.prototype);
const installed = new Set<ModuleCode>();

function addMethods(code: ModuleCode): void {
  if (installed.has(code)) return;
  installed.add(code);
  const { name } = code;
  for (const entry of code.functions) {
    const [path, , , isFunctionOnly] = entry;
    const reorder = REORDERED[path];
    if (isFunctionOnly && !reorder) continue;
    const fn = new PublicFunction(entry);
    methods[fn.name] = function (this: Tensor, ...args: unknown[]) {
      if (name && !this.rt.disposed && !this.rt.linker.has(name)) refuseMissing(fn.name, name);
      return reorder
        ? fn.call(this.rt, ...reorder(this, ...args))
        : fn.call(this.rt, this, ...args);
    };
  }
  code.install?.();
}

export function installMethods(modules: readonly ModuleCode[]): void {
  modules.forEach(addMethods);
  Object.setPrototypeOf(Tensor.prototype, methods);
  Tensor.prototype.toBuffer ??= function (this: Tensor) {
    return bufferOf(this);
  };
  Tensor.prototype[Symbol.iterator] ??= function* (this: Tensor) {
    if (!this.rank) invalid('a scalar has no rows to go through: use item()');
    for (let i = 0; i < this.dim(0); i++) yield this.at(i);
  };
}

/** Until its module is installed, the method says where to find it. */
export function installMissingMethod(name: string, module: string): void {
  methods[name] ??= () => refuseMissing(name, module);
}
