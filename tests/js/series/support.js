// Statistics worked out the slow and plain way, and a stream checked against its whole run.
import assert from 'node:assert/strict';
import { assertTensor } from '../support/context.js';
import { joinPieces } from '../support/streams.js';

export const total = (values) => values.reduce((sum, value) => sum + value, 0);
/** From the first value, so that a large offset costs no digits. */
function deviations(values) {
  const mean = total(values.map((value) => value - values[0])) / values.length;
  return values.map((value) => value - values[0] - mean);
}
export function covariance(x, y, ddof = 0) {
  const dy = deviations(y);
  return x.length > ddof
    ? total(deviations(x).map((dx, i) => dx * dy[i])) / (x.length - ddof)
    : NaN;
}
export const correlation = (x, y) =>
  covariance(x, y) / Math.sqrt(covariance(x, x) * covariance(y, y));
export function quantile(values, q) {
  const sorted = values.toSorted((a, b) => a - b);
  const position = q * (values.length - 1);
  const [low, high] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return low + (high - low) * (position % 1);
}

export const withGaps = (random, count, share, offset = 0) =>
  random
    .floats(count, Float64Array)
    .map((value) => (random.next() < share ? Number.NaN : value + offset));

/** Whole numbers that rise by fits and starts, and sometimes repeat. */
export function unevenTimes(random, count, start = 1.7e12) {
  let time = start;
  return Float64Array.from({ length: count }, () => {
    time += random.next() < 0.03 ? random.integer(20, 90) : random.integer(0, 3);
    return time;
  });
}

/** Traces `body` for inputs like `feeds`, with time on `axis`, or on the last axis if they lack it. */
export function streamOf(tl, body, feeds, axis = 0) {
  const axes = {};
  const specs = {};
  for (const [name, { dtype, shape }] of Object.entries(feeds)) {
    axes[name] = Math.min(axis, shape.length - 1);
    specs[name] = { dtype, shape: shape.with(axes[name], 'T') };
  }
  const graph = tl.trace(body, specs);
  const stream = graph.stream({ axes });
  graph.dispose();
  const cut = (begin, count) =>
    Object.fromEntries(
      Object.entries(feeds).map(([name, feed]) => [
        name,
        tl.gather(feed, tl.range(begin, begin + count, 1, 'int32'), axes[name]),
      ]),
    );
  const [first] = Object.keys(feeds);
  return { stream, cut, length: feeds[first].shape[axes[first]] };
}

/** Pushes in random chunks, and checks that each output has the bits of the eager result. */
export function assertStreams(tl, random, body, feeds, axis = 0) {
  const { stream, cut, length } = streamOf(tl, body, feeds, axis);
  const pieces = [];
  const longest = [1, 9, 150][random.integer(0, 2)];
  for (let at = 0, count; at < length; at += count) {
    count = Math.min(random.integer(0, longest), length - at);
    pieces.push(stream.push(cut(at, count)));
  }
  pieces.push(stream.flush());
  const joined = joinPieces(tl, stream, pieces);
  for (const [name, whole] of Object.entries(body(feeds))) {
    try {
      assertTensor(joined[name], whole.array(), whole.dtype);
    } catch (error) {
      assert.fail(`${name}: ${error.message.slice(0, 600)}`);
    }
  }
  stream.dispose();
}
