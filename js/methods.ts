// Every function whose first argument is a tensor is also a method: x.sub(m).div(s).
import { PublicFunction } from './core/arguments.js';
import type { TensorLike } from './core/convert.js';
import type { DType } from './core/dtypes.js';
import { Tensor } from './core/tensor.js';
import type * as functions from './functions/index.js';
import { publicFunctions } from './public.js';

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

const listOf = (x: Tensor, others: unknown): Tensor[] =>
  Array.isArray(others) && others[0] instanceof Tensor ? [x, ...others] : [x, others as Tensor];

/** Where TF.js's method does not take the tensor as the function's first argument. */
const REORDERED: Record<string, (x: Tensor, args: unknown[]) => unknown[]> = {
  concat: (x, [others, ...rest]) => [listOf(x, others), ...rest],
  stack: (x, [others, ...rest]) => [listOf(x, others), ...rest],
  where: (x, [condition, ...rest]) => [condition, x, ...rest],
};

export function installMethods(): void {
  const prototype = Tensor.prototype as unknown as Record<string, unknown>;
  const excluded: readonly string[] = NOT_METHODS;
  for (const [name, fn] of Object.entries(publicFunctions())) {
    if (!(fn instanceof PublicFunction) || name in prototype) continue;
    const reorder = REORDERED[name];
    if (reorder) {
      prototype[name] = function (this: Tensor, ...args: unknown[]) {
        return this.rt.invoke(fn, reorder(this, args));
      };
    } else if (!excluded.includes(name)) {
      prototype[name] = function (this: Tensor, ...args: unknown[]) {
        return this.rt.invoke(fn, [this, ...args]);
      };
    }
  }
}
