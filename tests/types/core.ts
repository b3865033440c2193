// The type of a context from `tensorlet/core` shows what `use` gives, and no more.
import type { Context as FullContext } from 'tensorlet';
import { type Context, type CoreContext, createContext, type Tensor } from 'tensorlet/core';
import { image, linalg, series, streams } from 'tensorlet/modules';
import { fromNpy } from 'tensorlet/npy';
import { typeOf } from './expect.js';

const bare = await createContext();
const x = bare.tensor([1, 2, 3]);
typeOf(bare.sum(x)).is<Tensor<'float64'>>(true);
fromNpy(bare, new Uint8Array());
// @ts-expect-error: it is in series
bare.rollingMean(x, 2);
// @ts-expect-error: it is in image
bare.image;

const tl = await createContext({ use: [series, streams], defaultFloat: 'float32' });
typeOf(tl.rollingMean([1, 2], 2)).is<Tensor<'float32'>>(true);
// Each module brings those that it needs.
tl.median([2, 1]);
const graph = tl.trace(({ a }) => a.cumsum(), { a: { shape: ['T'] } });
typeOf(graph.stream({ axes: { a: 0 } }).flush().output).is<Tensor<'float32'>>(true);
// @ts-expect-error: it is in products
tl.matMul(x, x);
// @ts-expect-error: it is in tensorflow
tl.loadGraph('model.pb');

const other = await createContext({ use: [image, linalg] });
other.linalg.bandPart(other.matMul(x, x), 0, 0);
other.image.flipLeftRight(x);

// A helper asks for the modules that it uses.
const smooth = (context: Context<'series'>) => context.ewm([1, 2], 0.5);
declare const full: FullContext<'float64'>;
smooth(tl);
smooth(full);
// @ts-expect-error: it lacks series
smooth(other);
export const any: (Context & CoreContext)[] = [bare, tl, other, full];

// @ts-expect-error: a name is no module
createContext({ use: ['series'] });
