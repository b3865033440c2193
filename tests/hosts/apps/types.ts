import { createContext } from 'tensorlet';
import { createContext as createCore } from 'tensorlet/core';
import coreWasm from 'tensorlet/core.wasm';
import { series } from 'tensorlet/modules';
import { fromNpy } from 'tensorlet/npy';
import wasm from 'tensorlet/tensorlet.wasm';

const tl = await createContext({ wasm });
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

const core = await createCore({ use: [series], wasm: coreWasm });
export const smooth: number = core.rollingMean([1, 2, 3], 2).rank;
export const loaded: number = fromNpy(core, new Uint8Array()).rank;
// @ts-expect-error: its module is not in use
core.conv2d;
