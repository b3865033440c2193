// Every function whose first argument is a tensor is also a method: x.sub(m).div(s).
import type { TensorLike } from './core/convert.js';
import type { DType } from './core/dtypes.js';
import { Tensor } from './core/tensor.js';
import * as functions from './functions/index.js';

const NOT_METHODS = [
  'addN',
  'broadcastArgs',
  'buffer',
  'compile',
  'complex',
  'concat',
  'einsum',
  'eye',
  'fill',
  'fromImageData',
  'linspace',
  'loadGraph',
  'meshgrid',
  'ones',
  'op',
  'randomNormal',
  'randomStandardNormal',
  'randomUniform',
  'randomUniformInt',
  'range',
  'scalar',
  'scan',
  'stack',
  'tensor',
  'tensor1d',
  'tensor2d',
  'tensor3d',
  'tensor4d',
  'tensor5d',
  'tensor6d',
  'trace',
  'where',
  'zeros',
] as const;

type Functions = typeof functions;

/** The dtypes that `F` may give for these arguments: those that it cannot do without. */
type ResultDType<F, Args extends unknown[]> = {
  [D in DType]: F extends (...args: Args) => OneOrMore<Tensor<Exclude<DType, D>>> ? never : D;
}[DType];

type OneOrMore<T> = T | T[];

/** `F` with its first argument as `this`. Inference forgets type parameters, so ask again. */
type Method<F> = F extends (first: never, ...rest: infer Rest) => infer Result
  ? <D extends DType, const Given extends Rest>(
      this: Tensor<D>,
      ...rest: Given
    ) => Result extends { dtype: DType }
      ? Tensor<ResultDType<F, [Tensor<D>, ...Given]>>
      : Result extends { dtype: DType }[]
        ? Tensor<ResultDType<F, [Tensor<D>, ...Given]>>[]
        : Result
  : never;

type MethodName = {
  [K in keyof Functions]: Functions[K] extends (...args: never[]) => unknown ? K : never;
}[Exclude<keyof Functions, (typeof NOT_METHODS)[number] | 'clone'>];

export type Methods = { [K in keyof Pick<Functions, MethodName>]: Method<Functions[K]> };

declare module './core/tensor.js' {
  interface Tensor<out D extends DType> extends Methods {
    /** `tl.concat([this, ...others], axis)`. */
    concat(others: Tensor | readonly Tensor[], axis?: number): Tensor;
    /** `tl.stack([this, ...others], axis)`. */
    stack(others: Tensor | readonly Tensor[], axis?: number): Tensor;
    /** `tl.where(condition, this, otherwise)`. */
    where(condition: TensorLike, otherwise: TensorLike): Tensor;
  }
}

type AnyFunction = (...args: never[]) => unknown;

const listOf = (x: Tensor, others: unknown): Tensor[] =>
  Array.isArray(others) && others[0] instanceof Tensor ? [x, ...others] : [x, others as Tensor];

/** Where TF.js's method does not take the tensor as the function's first argument. */
const REORDERED = {
  concat: (x: Tensor, others: unknown, axis?: number) => functions.concat(listOf(x, others), axis),
  stack: (x: Tensor, others: unknown, axis?: number) => functions.stack(listOf(x, others), axis),
  where: (x: Tensor, condition: TensorLike, otherwise: TensorLike) =>
    functions.where(condition, x, otherwise),
};

export function installMethods(): void {
  const prototype = Tensor.prototype as unknown as Record<string, AnyFunction>;
  const members: Record<string, unknown> = { ...functions };
  for (const name of NOT_METHODS) members[name] = REORDERED[name as keyof typeof REORDERED];
  for (const [name, member] of Object.entries(members)) {
    if (typeof member !== 'function' || name in prototype) continue;
    prototype[name] = function (this: Tensor, ...args: unknown[]) {
      return this.rt.enter(member as (...args: unknown[]) => unknown, this, ...args);
    };
  }
}
