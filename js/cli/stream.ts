import type { Context, Graph } from '../index.js';
import { fetchesOf, planFeeds, withoutZero } from './feeds.js';
import { byInput, countOf, type Options, type Report, UsageError } from './options.js';
import { describe, section } from './text.js';

/** Frames pushed, one by one, after the longest delay. It is longer than usual strides. */
const PROBED_FRAMES = 64;

function axisOf(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new UsageError(`--stream takes an axis, not '${text}'`);
  return Number(text);
}

function blocksOf(text?: string): { size: number; step: number } | undefined {
  if (text === undefined) return undefined;
  const [size, step = size, ...more] = text.split(',').map((it) => countOf('blocks', it));
  if (more.length) throw new UsageError(`--blocks takes SIZE or SIZE,STEP, not '${text}'`);
  return { size, step };
}

/** Makes a stream, and measures its state on zeros. */
export function inspectStream(tl: Context, graph: Graph, options: Options): Report {
  const axes = byInput(graph, 'stream', options.stream).map(
    ([name, axis]) => [name, axisOf(axis)] as const,
  );
  const { shapes, withZeros } = planFeeds(
    tl,
    graph,
    options,
    axes.map(([name]) => name),
  );
  const given = withZeros(
    shapes.map((shape) => shape.map((it) => (typeof it === 'number' ? it : 1))),
  );
  const feeds = new Map(Object.entries(given).map((feed) => [withoutZero(feed[0]), feed]));
  const streamed = axes.map(([name, axis]) => {
    const [, sample] = feeds.get(withoutZero(name)) ?? [];
    feeds.delete(withoutZero(name));
    return { name, axis, dtype: sample?.dtype, shape: sample?.shape ?? [] };
  });
  const length = options.length ? countOf('length', options.length) : undefined;
  const stream = graph.stream({
    axes: Object.fromEntries(axes),
    fixed: Object.fromEntries(feeds.values()),
    fetches: fetchesOf(options),
    length,
    blocks: blocksOf(options.blocks),
    state: Object.fromEntries(byInput(graph, 'state', options.state)),
  });
  const push = (frames: number): number => {
    const chunks = streamed.map(({ name, axis, dtype, shape }) => [
      name,
      tl.buffer(shape.with(axis, frames), dtype).freeze(),
    ]);
    stream.push(Object.fromEntries(chunks));
    return stream.stateBytes;
  };
  const { outputs } = stream;
  const delays = outputs.map(({ delay }) => delay).filter(Number.isFinite);
  const first = Math.min(Math.max(0, ...delays) + 1, length ?? Infinity);
  let stateBytes = push(first);
  for (let at = first; at < Math.min(first + PROBED_FRAMES, length ?? Infinity); at++) {
    stateBytes = Math.max(stateBytes, push(1));
  }
  const rows = outputs.map(({ name, axis, delay, ...fact }) => [
    name,
    describe(fact),
    Number.isFinite(delay) ? `along axis ${axis}, after ${delay} frames` : 'at the flush',
  ]);
  return {
    data: { outputs, stateBytes },
    lines: section(`Streamed, with ${stateBytes} bytes of state`, rows),
  };
}
