import { createContext } from 'tensorlet';
import { fromNpy } from 'tensorlet/npy';

const tl = await createContext();
const x = tl.tensor(new Float32Array(4), [2, 2]);

export const own: Float32Array = x.data();
export const given: BigInt64Array = tl.tensor([1], [1], 'int64').data();
export const words: string[] = tl.tensor([['a']]).data();
export const chained: Float32Array = x.reshape([4]).mul(2).exp().data();
export const cast: Int32Array = x.cast('int32').data();
export const flag: boolean = x.less(1).all().item();
export const block: Int16Array = tl.buffer([2], 'int16').get([]);
export const lent: number = tl.borrow([x], ([view]) => view[0]);
export const rank: number = fromNpy(tl, new Uint8Array()).rank;
// @ts-expect-error: float32 data is no Int32Array
export const wrong: Int32Array = x.transpose().data();
// @ts-expect-error: no such dtype
tl.zeros([1], 'float');
