// Tensors and contexts in a strict program with no casts.
import {
  type Context,
  createContext,
  type DType,
  type Tensor,
  type TensorBuffer,
  type TensorLike,
} from 'tensorlet';
import { fromNpy, toNpy } from 'tensorlet/npy';
import { typeOf } from './expect.js';

const tl = await createContext();
const single = await createContext({ defaultFloat: 'float32' });
const f = tl.tensor(Float32Array.of(1, 2));
const x = tl.tensor([[1, 2]]);

// Plain numbers are the context's default float.
typeOf(x).is<Tensor<'float64'>>(true);
typeOf(single.tensor([1, 2])).is<Tensor<'float32'>>(true);
typeOf(single.zeros([2]).data()).is<Float32Array<ArrayBuffer>>(true);
typeOf(tl.tensor([1, null])).is<Tensor<'float64'>>(true);
typeOf(f.where(f.less(1), 0).stack(f).toBuffer()).is<TensorBuffer<'float32'>>(true);
typeOf(tl.buffer([2], 'int16')).is<TensorBuffer<'int16'>>(true);
typeOf(tl.randomUniform([2], 0, 1, undefined, 7)).is<Tensor<'float64'>>(true);
typeOf(tl.range(0, 4, undefined, 'int32')).is<Tensor<'int32'>>(true);
typeOf(tl.oneHot([1], 3)).is<Tensor<'int32'>>(true);
typeOf(tl.concat([f, f].map(tl.neg))).is<Tensor<'float32'>>(true);
typeOf(tl.stack([x, ...f.unstack()])).is<Tensor<'float64'>>(true);
typeOf(f.resample([0, 1], 1, 'count')).is<Tensor<'int32'>>(true);
// @ts-expect-error: the expected type does not choose the dtype
export const wishful: Tensor<'int32'> = tl.zeros([2]);
// @ts-expect-error: nor the default float
export const hopeful: Context<'float32'> = await createContext();

// Floats give numbers.
export const items: number[] = [
  tl.dot(f, f).item(),
  tl.matMul(x, x, true).item(),
  tl.einsum('i,i->', f, f).item(),
  tl.conv1d(f, f, 1, 'same').item(),
  tl.concat([f, x]).item(),
  f.concat(f).item(),
  f.mul(2).add([1, 2]).sqrt().mean().item(),
  tl
    .compile((a: Tensor<'float32'>) => a.sum())(f)
    .item(),
];
typeOf(f.greater(0).all().item()).is<boolean>(true);
typeOf(f.cast('int32').sum().item()).is<bigint>(true);
typeOf(f.rfft().item()).is<[number, number]>(true);

// A variable keeps its type through a loop.
let w = tl.zeros([2, 1]);
for (let i = 0; i < 3; i++) w = w.sub(x.matMul(w).mul(0.1));
let total = single.scalar(0);
for (const row of f.unstack()) total = total.add(row.square().div(2));

// `array()` has the rank that is asked for.
export const rows: number[][] = x.array();
export const flags: boolean[] = f.less(1).array();
export const cells = x.array<number[][]>().map((row) => row[0].toFixed());
// @ts-expect-error: floats are no strings
export const words: string[] = x.array();

// Helpers take any context and any tensor, or keep what they are given.
const ramp = (context: Context, length: number) => context.range(0, length).div(length);
export const ramps: number[] = [ramp(tl, 3).item(), ramp(single, 3).item()];
export const contexts: Context[] = [tl, single];
const zerosOf = <F extends 'float32' | 'float64'>(context: Context<F>): Tensor<F> =>
  context.zeros([2]);
typeOf(zerosOf(single)).is<Tensor<'float32'>>(true);

const standardise = (values: Tensor): Tensor => values.sub(values.mean()).div(values.std());
export const tensors: Tensor[] = [standardise(f), standardise(x.cast('uint8')), f, x];
const meanOf = (values: TensorLike): Tensor => tl.mean(values);
meanOf([1, 2]);
const average = (values: Tensor<'float32' | 'float64'>): number => values.mul(2).mean().item();
average(f);

function firstRow<D extends DType>(values: Tensor<D>): Tensor<D> {
  return values.slice(0, 1).reshape([-1]).clone();
}
function flipped<D extends DType>(values: Tensor<D>): Tensor<D> {
  return tl.reverse(tl.transpose(values));
}
function halves<D extends DType>(values: Tensor<D>): Tensor<D>[] {
  return values.split(2);
}
function doubled<D extends 'float32' | 'float64'>(values: Tensor<D>): Tensor {
  return values.mul(2).add(values).exp();
}
function converted<D extends DType>(values: TensorLike, dtype: D): Tensor<D> {
  return tl.tidy(() => tl.cast(values, dtype));
}
function made<D extends DType>(dtype: D): Tensor<D>[] {
  return [
    tl.zeros([1], dtype),
    tl.range(0, 2, 1, dtype),
    tl.randomNormal([1], 0, 1, dtype),
    tl.tensor([1], [1], dtype),
    tl.buffer([1], dtype).freeze(),
  ];
}
function sized<T extends Tensor>(values: T): Tensor {
  return values.reshape([values.size]).add(tl.abs(values));
}
typeOf(firstRow(flipped(f))).is<Tensor<'float32'>>(true);
export const helpers = [halves, doubled, converted, made, sized];

// Values of no known type give tensors of any dtype.
const parsed = JSON.parse('[1]');
typeOf(tl.tensor(parsed)).is<Tensor>(true);
typeOf(tl.add(parsed, f)).is<Tensor>(true);
export const listed: Tensor[] = [[1], [2]].map((it) => tl.tensor(it));
export const summed: Tensor = tensors.reduce((a, b) => a.add(b));
export const magnitudes: Tensor<'float32'>[] = [f, f].map(tl.abs);

// Lifetimes and files.
typeOf(tl.tidy(() => ({ sum: f.sum() }))).is<{ sum: Tensor<'float32'> }>(true);
export const lent: number = tl.borrow([f, x], ([a, b]) => a[0] + b[0]);
export const reread: Tensor = fromNpy(single, toNpy(f));
{
  using temporary = f.add(1);
  temporary.dispose();
}

// @ts-expect-error: no such dtype
tl.zeros([1], 'float');
// @ts-expect-error: the window is missing
tl.rollingMean(f);
// @ts-expect-error: no such option
f.rollingMean(3, { min_periods: 1 });
// @ts-expect-error: the tensors come in an array
tl.concat(f, f);
// @ts-expect-error: a buffer is no tensor
tl.add(tl.buffer([1]), 1);
// @ts-expect-error: float32 data is no Int32Array
export const wrong: Int32Array = f.transpose().data();
