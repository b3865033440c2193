// Graphs, streams and compiled functions in a strict program with no casts.
import {
  type Compiled,
  createContext,
  type Feeds,
  type Frames,
  type Graph,
  type InputSpec,
  type Stream,
  type StreamOptions,
  type Tensor,
} from 'tensorlet';
import { typeOf } from './expect.js';

const tl = await createContext();
const f = tl.tensor(Float32Array.of(1, 2));

// A trace knows its names and dtypes.
const graph = tl.trace(
  ({ x, gain }) => {
    typeOf(gain).is<Tensor<'float64'>>(true);
    return { level: x.rollingMean(3), high: x.greater(gain) };
  },
  { x: { dtype: 'float32', shape: ['T'] }, gain: { shape: [] } },
);
const feeds = { x: [1, 2, 3], gain: 2 };
typeOf(graph.run(feeds)).is<{ level: Tensor<'float32'>; high: Tensor<'bool'> }>(true);
typeOf(graph.run(feeds, 'high')).is<{ high: Tensor<'bool'> }>(true);
typeOf(graph.run(feeds, ['level', 'Greater:0'])['Greater:0']).is<Tensor>(true);
typeOf(graph.run(feeds, graph.nodes[0].name).anything).is<Tensor>(true);
typeOf(tl.trace(({ x }) => x.neg(), { x: {} }).run({ x: 1 }).output).is<Tensor<'float64'>>(true);
// @ts-expect-error: no such input
graph.run({ y: 1 });
// @ts-expect-error: no such output
graph.run(feeds, 'low');
// @ts-expect-error: it was not fetched
graph.run(feeds, ['high']).level;
// @ts-expect-error: no such input
tl.trace(({ y }) => y, { x: {} });

// So does its stream.
const stream = graph.stream({ axes: { x: 0 }, fixed: { gain: 2 } });
export const level: number = stream.push({ x: f }).level.item();
typeOf(stream.flush().high).is<Tensor<'bool'>>(true);
const levels = graph.stream({ axes: { x: 0 }, fetches: ['level'] });
typeOf(levels.push({ x: [1, null] })).is<{ level: Tensor<'float32'> }>(true);
export const piped: ReadableStream<{ level: Tensor<'float32'> }> = new ReadableStream<{
  x: number[];
}>().pipeThrough(levels.toTransformStream());
// @ts-expect-error: no such output
stream.push({ x: f }).typo;
// @ts-expect-error: each streamed input needs a chunk
stream.push({});
// @ts-expect-error: it does not stream
stream.push({ x: f, gain: 1 });
// @ts-expect-error: no such input
graph.stream({ axes: { y: 0 } });
// @ts-expect-error: no such output
graph.stream({ axes: { x: 0 }, fetches: ['low'] });

// The plain types take any graph and any stream.
export const graphs: Graph[] = [graph, tl.trace(() => f)];
export const streams: Stream[] = [stream, levels];
export const frames: Frames = stream.flush();
function runAny(any: Graph, given: Feeds, options: StreamOptions): Tensor[] {
  return [...Object.values(any.run(given)), any.stream(options).push({ x: 1 }).y];
}
runAny(graph, feeds, { axes: { x: 0 } });
const specs: Record<string, InputSpec> = { x: { dtype: 'int32' } };
export const loose: Tensor = tl.trace(({ x }) => ({ y: x.abs() }), specs).run({ x: 1 }).y;
const chunks: Record<string, number[]> = { x: [1] };
graph.run(chunks);
typeOf(levels.push(chunks).level).is<Tensor<'float32'>>(true);
export const relay = (any: Stream, given: Feeds): Tensor[] => [any.push(given).y, tl.abs(given.x)];

// A loaded graph has any names, or those that the program says.
const model = await tl.loadGraph('model.json', { onProgress: (part) => part.toFixed() });
typeOf(model).is<Graph>(true);
typeOf(model.run({ image: f }).scores).is<Tensor>(true);
typeOf(model.run({ image: f }, ['a', 'b']).a).is<Tensor>(true);
typeOf(model.stream({ axes: { audio: 0 } }).push({ audio: f }).scores).is<Tensor>(true);
const known = await tl.loadGraph<'image', { scores: 'float32' }>(graph.save());
export const score: number = known.run({ image: f }).scores.item();
// @ts-expect-error: no such input
known.run({ picture: f });
// @ts-expect-error: no such option
tl.loadGraph('model.json', { fromTheHub: true });

// A compiled function has the types of its body.
const step = tl.compile((state: { w: Tensor<'float32'> }, rate: number) => ({
  w: state.w.mul(rate),
}));
typeOf(step({ w: f }, 0.5)).is<{ w: Tensor<'float32'> }>(true);
step({ w: Float32Array.of(1) }, 0.5);
// @ts-expect-error: the rate is a number
step({ w: f }, 'fast');
// @ts-expect-error: the rate is missing
step({ w: f });
// @ts-expect-error: the result would not be float32
step({ w: Float64Array.of(1) }, 0.5);
const untyped = tl.compile((a, b) => a.add(b));
typeOf(untyped(f, f)).is<Tensor>(true);
export const kept: Compiled<[Tensor], Tensor> = tl.compile((a: Tensor) => a.neg());

// A function to differentiate takes real floats, unless it says otherwise.
export const loss: number = tl
  .valueAndGrad((w) => w.square().sum())(f)
  .value.item();
tl.grad((z: Tensor<'complex64'>) => z.abs())(tl.complex(f, f));
