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

export function assertJoins(tl, stream, pieces, whole, note) {
  for (const { name, axis, delay } of stream.outputs) {
    const parts = pieces.map((piece) => piece[name]);
    const joined = delay === Infinity ? parts.at(-1) : tl.concat(parts, axis);
    if (delay === Infinity) assert.ok(!parts.slice(0, -1).some((part) => part.size), note);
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
      const pieces = Array.from(chunksOf(x, axis, sizeOf), (chunk) => stream.push({ x: chunk }));
      assertJoins(tl, stream, [...pieces, stream.flush()], whole, `seed ${seed}`);
    });
    stream.reset();
  }
  stream.dispose();
}

export function assertGivesNoFrames(graph, x, options, note) {
  const stream = graph.stream({ axes: { x: 0 }, ...options });
  const pieces = Array.from(
    chunksOf(x, 0, () => 1),
    (chunk) => stream.push({ x: chunk }),
  );
  for (const piece of [...pieces, stream.flush()]) {
    for (const frames of Object.values(piece)) assert.equal(frames.dim(0), 0, note);
  }
  stream.dispose();
}
