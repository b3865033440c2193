// What will do in place of a tensor, and how the types follow dtypes.
import type { ArrowVector } from '../base/arrow.js';
import type { DefaultFloat, DType } from '../base/dtypes.js';
import type { Tensor } from './tensor.js';

export type AnyTypedArray =
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint8ClampedArray
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** As the `ndarray` package makes. Strides and the offset count elements. */
export interface StridedArray {
  readonly data: AnyTypedArray | readonly (number | bigint | boolean | string)[];
  readonly shape: readonly number[];
  readonly stride: readonly number[];
  readonly offset?: number;
}

export type Scalar = number | bigint | boolean | string | Date;
export type NestedValues = readonly (
  | Scalar
  | null
  | AnyTypedArray
  | Tensor
  | ArrowVector
  | NestedValues
)[];

/** Whatever will do in place of a tensor. */
export type TensorLike =
  Tensor | Scalar | AnyTypedArray | NestedValues | StridedArray | ArrowVector;

/** By `NodeDef` name. Dtypes are their names; an undefined value is left out. */
export type Attributes = Readonly<Record<string, TensorLike | null | undefined>>;

// In these types, and in those of the functions' results, a last parameter `F` is the default float.
// scripts/generate/types.mjs passes a context's own for it.

type Item<V> = V extends readonly (infer Element)[] ? Element : V;
/** The elements of nested arrays, or the arrays that lie deeper than the types look. */
type Leaf<V> = Item<Item<Item<Item<Item<Item<V extends StridedArray ? V['data'] : V>>>>>>;

interface ArrayDTypes {
  Int8Array: 'int8';
  Int16Array: 'int16';
  Int32Array: 'int32';
  BigInt64Array: 'int64';
  Uint8Array: 'uint8';
  Uint8ClampedArray: 'uint8';
  Uint16Array: 'uint16';
  Uint32Array: 'uint32';
  BigUint64Array: 'uint64';
  Float32Array: 'float32';
  Float64Array: 'float64';
}

/** The dtype of a leaf; `'plain'` or `'bigint'` for a number, which has none of its own. */
type KindOfLeaf<V> = V extends { readonly dtype: infer D extends DType }
  ? D
  : V extends { readonly [Symbol.toStringTag]: infer Name extends keyof ArrayDTypes }
    ? ArrayDTypes[Name]
    : V extends bigint
      ? 'bigint'
      : V extends boolean
        ? 'bool'
        : V extends string
          ? 'string'
          : V extends number | null
            ? 'plain'
            : V extends Date
              ? 'float64'
              : DType | 'plain';

/** Tells the compiler that a result is a dtype, which would take it long to prove. */
export type AsDType<D> = [D] extends [infer Known extends DType] ? Known : never;

export type KindOf<V> = [Leaf<V>] extends [never] ? 'plain' : KindOfLeaf<Leaf<V>>;
export type Settled<K, F extends DefaultFloat> = K extends DType
  ? K
  : K extends 'bigint'
    ? 'int64'
    : F;

/** The dtype that a value has by itself. Asking for a tensor first lets a generic D stay D. */
export type DTypeOf<V, F extends DefaultFloat = DefaultFloat> = V extends {
  readonly dtype: infer D extends DType;
}
  ? D
  : AsDType<Settled<KindOf<V>, F>>;

/** The typed arrays whose dtype is one of `D`. */
export type ArrayOf<D, Arrays = AnyTypedArray> = Arrays extends unknown
  ? KindOfLeaf<Arrays> extends D
    ? Arrays
    : never
  : never;

/** The dtype `D` of an argument, or `Otherwise` if it is undefined. The wrapper lets a generic D stay D. */
export type Chosen<D, Otherwise extends DType> = { dtype: D } extends {
  dtype: infer Given extends DType;
}
  ? Given
  : AsDType<Exclude<D, undefined> | Otherwise>;

/** An operand that may be left out. */
export type Optional = TensorLike | null | undefined;

/** A tensor of the dtype of `V`. */
export type Like<V, F extends DefaultFloat = DefaultFloat> = Tensor<DTypeOf<V, F>>;
