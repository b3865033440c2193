// Comparing streams with whole runs.
import assert from 'node:assert/strict';
import { assertClose } from './context.js';
import { seeded } from './random.js';

export function* chunksOf(x, axis, sizeOf) {
  for (let at = 0; at < x.dim(axis); ) {
    const size = Math.min(sizeOf(), x.dim(axis) - at);
    yield x.slice(
      x.shape.map((_, i) => (i === axis ? at : 0)),
      x.shape.map((_, i) => (i === axis ? size : -1)),
    );
    at += size;
  }
}

/** Sizes for `chunksOf` that go round a list. */
export function cycling(sizes) {
  let turn = 0;
  return () => sizes[turn++ % sizes.length];
}

/** Pushes `x` in chunks to the input of that name, and flushes. Gives all that came out. */
export function pushAll(stream, name, x, axis, sizeOf) {
  const pieces = Array.from(chunksOf(x, axis, sizeOf), (chunk) => stream.push({ [name]: chunk }));
  return [...pieces, stream.flush()];
}

/** By output, its frames joined, or its total. */
export function joinPieces(tl, stream, pieces) {
  const joined = ({ name, axis, delay }) => {
    const parts = pieces.map((piece) => piece[name]);
    return [name, delay === Infinity ? parts.at(-1) : tl.concat(parts, axis)];
  };
  return Object.fromEntries(stream.outputs.map(joined));
}

/** What a new stream of the graph gives in all, for its input `x`. */
export function streamed(tl, graph, x, axis, sizeOf) {
  const stream = graph.stream({ axes: { x: axis } });
  try {
    return joinPieces(tl, stream, pushAll(stream, 'x', x, axis, sizeOf));
  } finally {
    stream.dispose();
  }
}

export function assertJoins(tl, stream, pieces, whole, note) {
  const results = joinPieces(tl, stream, pieces);
  for (const { name, delay } of stream.outputs) {
    const joined = results[name];
    if (delay === Infinity) assert.ok(!pieces.slice(0, -1).some((it) => it[name].size), note);
    assert.deepEqual([joined.dtype, joined.shape], [whole[name].dtype, whole[name].shape], note);
    assertClose(joined.data(), whole[name].data(), 2e-4, 2e-4);
  }
}

/** Streams `x` frame by frame and in random chunks, and compares with the whole run. */
export function assertStreams(tl, graph, x, { axis = 0, fixed, ...options } = {}, seed = 0) {
  const random = seeded(seed);
  const stream = graph.stream({ axes: { x: axis }, fixed, ...options });
  const whole = graph.run({ x, ...fixed }, options.fetches);
  for (const sizeOf of [() => 1, () => random.pick([0, 1, 2, 3, 7, 40]), () => Infinity]) {
    tl.tidy(() => {
      assertJoins(tl, stream, pushAll(stream, 'x', x, axis, sizeOf), whole, `seed ${seed}`);
    });
    stream.reset();
  }
  stream.dispose();
}

export function assertGivesNoFrames(graph, x, options, note) {
  const stream = graph.stream({ axes: { x: 0 }, ...options });
  for (const piece of pushAll(stream, 'x', x, 0, () => 1)) {
    for (const frames of Object.values(piece)) assert.equal(frames.dim(0), 0, note);
  }
  stream.dispose();
}
