// The rules of promotion.ts and widening.ts, as types. Where a dtype depends on the values, the type
// is the union of what it can be. A test holds these against what the functions really give.
import type { DefaultFloat, DType } from '../../base/dtypes.js';
import type { Tensor } from '../../tensor/tensor.js';
import type { AsDType, DTypeOf, KindOf, Settled, TensorLike } from '../../tensor/types.js';

type Complex = 'complex64' | 'complex128';
export type Inexact = 'float16' | 'float32' | 'float64' | Complex;
type Narrow = 'int8' | 'int16' | 'uint8' | 'uint16';

/** The dtypes that each one casts to safely. */
interface Fits {
  bool: 'bool' | Fits['int8'] | Fits['uint8'];
  int8: 'int8' | Fits['int16'] | Fits['float16'];
  uint8: 'uint8' | Fits['uint16'] | Fits['int16'] | Fits['float16'];
  int16: 'int16' | Fits['int32'] | Fits['float32'];
  uint16: 'uint16' | Fits['uint32'] | Fits['int32'] | Fits['float32'];
  int32: 'int32' | Fits['int64'];
  uint32: 'uint32' | Fits['uint64'] | Fits['int64'];
  int64: 'int64' | Fits['float64'];
  uint64: 'uint64' | Fits['float64'];
  float16: 'float16' | Fits['float32'];
  float32: 'float32' | 'float64' | Complex;
  float64: 'float64' | 'complex128';
  complex64: Complex;
  complex128: 'complex128';
  string: 'string';
}

type NarrowestFirst = [
  ...['bool', 'int8', 'uint8', 'int16', 'uint16', 'int32', 'uint32', 'int64', 'uint64'],
  ...['float16', 'float32', 'float64', 'complex64', 'complex128', 'string'],
];
type Narrowest<Among, Order = NarrowestFirst> = Order extends [infer First, ...infer Rest]
  ? First extends Among
    ? First
    : Narrowest<Among, Rest>
  : never;

/** NumPy's `promote_types`. */
type Promote<A, B> = A extends DType
  ? B extends DType
    ? Narrowest<Fits[A] & Fits[B]>
    : never
  : never;

/** What plain numbers make of the dtype beside them. */
interface WithNumbers<D, F> {
  arithmetic: D extends Inexact ? D : D extends 'int64' | 'uint64' ? D | F : F;
  picking: D extends Inexact ? D : D | F;
  joining: D extends Inexact ? D | Promote<D, F> : D | F;
}
type Use = keyof WithNumbers<never, never>;

type WithWeak<D, Weak, U extends Use, F> = Weak extends 'plain'
  ? WithNumbers<D, F>[U]
  : D extends 'bool'
    ? 'int64'
    : D | (U extends 'joining' ? Promote<D, 'int64'> : never);

/** The dtype in which two kinds of values meet. */
type Meet<A, B, U extends Use, F extends DefaultFloat> = A extends DType
  ? B extends DType
    ? Promote<A, B>
    : WithWeak<A, B, U, F>
  : B extends DType
    ? WithWeak<B, A, U, F>
    : Settled<A | B, F>;

/** Spares the compiler every pair of dtypes, where a tensor may have any. */
type UnlessAny<Kinds, Result> = DType extends Kinds ? DType : Result;

/** `To` is for 8- and 16-bit integers, and `OfBools` for two bools. */
type Widen<A, B, To, OfBools, F extends DefaultFloat> = A extends unknown
  ? B extends unknown
    ? [A | B] extends ['bool']
      ? OfBools
      : [A | B] extends [Narrow | 'bool']
        ? To
        : Meet<A, B, 'arithmetic', F>
    : never
  : never;

type OrFloat<D, Float> = D extends Inexact ? D : Float;
type PartOf<D> = D extends 'complex64' ? 'float32' : D extends 'complex128' ? 'float64' : D;
export type Instead<D, Of, To> = D extends Of ? To : D;

/** Of arithmetic that cannot overflow, such as `maximum`. */
export type Promoted<A, B, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<
    UnlessAny<
      KindOf<A> | KindOf<B>,
      Instead<Meet<KindOf<A>, KindOf<B>, 'arithmetic', F>, 'bool', 'bool' | 'int8'>
    >
  >
>;

/** Of arithmetic that widens 8- and 16-bit integers to one of `To`. */
export type Arithmetic<A, B, To, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<UnlessAny<KindOf<A> | KindOf<B>, Widen<KindOf<A>, KindOf<B>, To, 'bool' | 'int8', F>>>
>;

type Integer32Up = 'int32' | 'uint32' | 'int64';

/** Of sums of products, such as `matMul`. */
export type Product<A, B, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<
    UnlessAny<KindOf<A> | KindOf<B>, Widen<KindOf<A>, KindOf<B>, Integer32Up, Integer32Up, F>>
  >
>;

/** Of arithmetic that is done in floats, such as `div`. */
export type Quotient<A, B, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<OrFloat<Promoted<A, B, F>['dtype'], 'float64'>>
>;

/** An array of plain numbers may widen a float, and one number does not. */
type PickingUse<V> = [Extract<V, readonly unknown[]>] extends [never] ? 'picking' : 'joining';

/** Of `where` and `pad`. */
export type Picked<A, B, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<UnlessAny<KindOf<A> | KindOf<B>, Meet<KindOf<A>, KindOf<B>, PickingUse<A | B>, F>>>
>;

/** An argument that was left out is `'none'`. */
type KindIn<V> = V extends null | undefined ? 'none' : KindOf<V>;

/** A dtype prevails over weak kinds, which gather until there is one. */
type Stronger<A, K> = K extends 'none'
  ? A
  : K extends DType
    ? A extends DType
      ? Promote<A, K>
      : K
    : A extends DType
      ? A
      : Exclude<A, 'none'> | K;

type Strongest<Items extends readonly unknown[], A = 'none'> = Items extends readonly [
  infer First,
  ...infer Rest,
]
  ? Strongest<Rest, Stronger<A, KindIn<First>>>
  : A | Stronger<Stronger<A, KindIn<Items[number]>>, KindIn<Items[number]>>;

type Beside<D, K, U extends Use, F> = K extends 'plain' | 'bigint' ? WithWeak<D, K, U, F> : D;

type BesideAll<D, Items extends readonly unknown[], U extends Use, F> = Items extends readonly [
  infer First,
  ...infer Rest,
]
  ? BesideAll<Beside<D, KindIn<First>, U, F>, Rest, U, F>
  : D | Beside<D, KindIn<Items[number]>, U, F>;

/** As `commonType`: the dtypes of a tuple or an array meet first, and then its weak values. */
type Common<Items extends readonly unknown[], U extends Use, F extends DefaultFloat> =
  // Not `UnlessAny`, whose arguments are worked out even where it has no use for them.
  DType extends KindIn<Items[number]>
    ? DType
    : Exclude<Strongest<Items>, 'none'> extends infer Strong
      ? Strong extends DType
        ? BesideAll<Strong, Items, U, F>
        : Settled<Strong, F>
      : never;

/** The empty tuple makes the compiler keep the items of an array literal apart. */
export type Operands = readonly TensorLike[] | [];

/** Of `concat` and `stack`. */
export type Joined<
  Items extends readonly unknown[],
  F extends DefaultFloat = DefaultFloat,
> = Tensor<AsDType<Common<Items, 'joining', F>>>;

/** As `Picked`, for more than two. */
export type PickedAmong<
  Items extends readonly unknown[],
  F extends DefaultFloat = DefaultFloat,
> = Tensor<AsDType<Common<Items, PickingUse<Items[number]>, F>>>;

/** As `Product`, for any number. */
export type ProductOf<
  Items extends readonly unknown[],
  F extends DefaultFloat = DefaultFloat,
> = Tensor<
  AsDType<
    | Common<Items, 'arithmetic', F>
    | ([KindIn<Items[number]>] extends [Inexact | 'plain' | 'none']
        ? never
        : Product<Items[number], Items[number], F>['dtype'])
  >
>;

/** Of adding `U` onto `X`, which bigints leave as narrow as it is. */
export type AddedOnto<X, U, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<
    | Instead<Picked<X, U, F>['dtype'], Narrow, Integer32Up>
    | ('bigint' extends KindOf<X | U> ? Picked<X, U, F>['dtype'] : never)
  >
>;

/** Of arithmetic among floats and whatever else `Items` has. */
export type Blended<
  Items extends readonly unknown[],
  F extends DefaultFloat = DefaultFloat,
> = Tensor<AsDType<OrFloat<Common<Items, 'arithmetic', F>, F>>>;

/** Of `oneHot`, whose values are 1 and 0 unless given, and int32 if they are whole numbers. */
export type Marked<On, Off, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<
    [KindIn<On | Off>] extends ['none']
      ? 'int32'
      :
          | Picked<OrNumber<On>, OrNumber<Off>, F>['dtype']
          | ('plain' extends KindOf<OrNumber<On>> & KindOf<OrNumber<Off>> ? 'int32' : never)
  >
>;
type OrNumber<V> = V extends null | undefined ? number : V;

/** Of the float or complex dtype of `X`, or else of the default float. */
export type FloatLike<X, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<OrFloat<DTypeOf<X, F>, F>>
>;

/** Of the dtype of `X`, or of its parts if that is complex. */
export type RealLike<X, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<PartOf<DTypeOf<X, F>>>
>;

/** Of the narrowest complex dtype that holds `X`. */
export type ComplexLike<X, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<Promote<DTypeOf<X, F>, 'complex64'>>
>;

/** Of the parts of that. */
export type PartLike<X, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<PartOf<ComplexLike<X, F>['dtype']>>
>;

/** As `RealLike`, but the magnitudes of narrow signed integers are int32. */
export type Magnitude<X, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<Instead<PartOf<DTypeOf<X, F>>, 'int8' | 'int16', 'int32'>>
>;

export type Negated<X, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<Promote<Instead<DTypeOf<X, F>, 'int8' | 'int16', 'int32'>, 'int8'>>
>;

/** Of the dtype of `X` or, if that is a narrow integer, of one that holds its sums and squares. */
export type Widened<X, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<Instead<DTypeOf<X, F>, Narrow, Integer32Up>>
>;

/** Of operations on bits, where plain numbers alone are int32 or int64. */
export type Bits<A, B, F extends DefaultFloat = DefaultFloat> = Tensor<
  AsDType<
    [KindOf<A> | KindOf<B>] extends ['plain']
      ? 'int32' | 'int64'
      : Exclude<Picked<A, B, F>['dtype'], Inexact>
  >
>;
