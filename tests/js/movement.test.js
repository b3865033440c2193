// The strided copy has many paths. Each op is checked against its definition, element by element.
import assert from 'node:assert/strict';
import { leakTest, sizeOf } from './support/context.js';
import { seeded } from './support/random.js';

const ARRAYS = [Uint8Array, Int16Array, Float32Array, Float32Array, Float64Array];

/** Mixes short axes with one or two that reach the vector loops, their tails and several tiles. */
function randomShape(random, rank = random.integer(1, 4)) {
  const short = () => random.pick([1, 2, 3, 3, 4, 5, 8, 9]);
  const long = () => random.pick([random.integer(10, 70), random.integer(120, 300), 256]);
  for (;;) {
    const shape = Array.from({ length: rank }, () => (random.next() < 0.5 ? short() : long()));
    if (sizeOf(shape) < 40000) return shape;
  }
}

function randomArray(tl, random, shape, Type = random.pick(ARRAYS)) {
  const data = new Type(sizeOf(shape)).map(() => random.integer(1, 30000));
  const at = (index) => data[index.reduce((flat, i, axis) => flat * shape[axis] + i, 0)];
  return { x: tl.tensor(data, shape), shape, at, Type };
}

function assertElements(y, shape, valueAt) {
  assert.deepEqual(y.shape, shape);
  const index = shape.map(() => 0);
  for (const value of y.data()) {
    if (value !== valueAt(index)) assert.fail(`${y.dtype} [${shape}] is wrong at [${index}]`);
    for (let axis = shape.length; axis-- && ++index[axis] === shape[axis]; ) index[axis] = 0;
  }
}

function property(name, rounds, check) {
  leakTest(`${name} moves every element to its place`, (tl) => {
    const random = seeded(name.length);
    for (let round = 0; round < rounds; round++) {
      tl.tidy(() => check(tl, random, randomArray(tl, random, randomShape(random))));
    }
  });
}

function checkTranspose({ x, shape, at }, perm) {
  const inverse = perm.map((_, axis) => perm.indexOf(axis));
  const moved = perm.map((axis) => shape[axis]);
  assertElements(x.transpose(perm), moved, (index) => at(inverse.map((axis) => index[axis])));
}

property('transpose', 300, (_, random, array) => {
  const keys = array.shape.map(random.next);
  const perm = [...keys.keys()].sort((a, b) => keys[a] - keys[b]);
  checkTranspose(array, perm);
});

leakTest('transposes of many tiles, with rows that share cache sets or few channels', (tl) => {
  const random = seeded(1);
  for (const Type of new Set(ARRAYS)) {
    const aliased = 1024 / Type.BYTES_PER_ELEMENT;
    const narrow = [2, 3, 4].flatMap((channels) => [
      [channels, 12007],
      [12007, channels],
    ]);
    for (const shape of [[aliased, 131], [aliased + 1, 67], ...narrow]) {
      checkTranspose(randomArray(tl, random, shape, Type), [1, 0]);
    }
  }
});

property('stridedSlice', 300, (_, random, { x, shape, at }) => {
  const steps = shape.map(() => random.pick([1, 1, 1, -1, -1, 2, -2, 3, 5]));
  const first = shape.map((dim, axis) => {
    const margin = random.integer(0, Math.min(dim - 1, 1));
    return steps[axis] > 0 ? margin : dim - 1 - margin;
  });
  const lengths = shape.map((dim, axis) =>
    Math.ceil((steps[axis] > 0 ? dim - first[axis] : first[axis] + 1) / Math.abs(steps[axis])),
  );
  assertElements(x.stridedSlice(first, first, steps, 0, 15), lengths, (index) =>
    at(index.map((i, axis) => first[axis] + i * steps[axis])),
  );
});

property('tile and roll', 60, (_, random, { x, shape, at }) => {
  const reps = shape.map((dim) => (dim < 10 ? random.pick([1, 2, 3]) : 1));
  const tiled = shape.map((dim, axis) => dim * reps[axis]);
  assertElements(x.tile(reps), tiled, (index) => at(index.map((i, axis) => i % shape[axis])));
  const shifts = shape.map((dim) => random.integer(0, dim));
  assertElements(x.roll(shifts, [...shape.keys()]), shape, (index) =>
    at(index.map((i, axis) => (i + shape[axis] - shifts[axis]) % shape[axis])),
  );
});

property('pad and mirrorPad', 60, (_, random, { x, shape, at }) => {
  const margins = shape.map((dim) =>
    [0, 1].map(() => random.integer(0, Math.min(dim - 1, 20) >> 1)),
  );
  const padded = shape.map((dim, axis) => dim + margins[axis][0] + margins[axis][1]);
  const inner = (index) => index.map((i, axis) => i - margins[axis][0]);
  const inside = (i, axis) => i >= 0 && i < shape[axis];
  const reflect = (i, axis) => Math.min(Math.abs(i), 2 * shape[axis] - 2 - i);
  assertElements(x.pad(margins, 7), padded, (index) =>
    inner(index).every(inside) ? at(inner(index)) : 7,
  );
  assertElements(x.mirrorPad(margins, 'reflect'), padded, (index) => at(inner(index).map(reflect)));
});

property('concat and split', 150, (tl, random, first) => {
  const axis = random.pick([first.shape.length - 1, random.integer(0, first.shape.length - 1)]);
  const parts = [first];
  for (let more = random.integer(1, 4); more; more--) {
    const length = random.integer(0, Math.min(first.shape[axis], 3));
    parts.push(randomArray(tl, random, first.shape.with(axis, length), first.Type));
  }
  const sizes = parts.map(({ shape }) => shape[axis]);
  const places = parts.flatMap((part, k) => Array.from({ length: sizes[k] }, (_, i) => [part, i]));
  const whole = tl.concat(
    parts.map(({ x }) => x),
    axis,
  );
  assertElements(whole, first.shape.with(axis, places.length), (index) => {
    const [part, i] = places[index[axis]];
    return part.at(index.with(axis, i));
  });
  for (const [k, piece] of whole.split(sizes, axis).entries()) {
    assertElements(piece, parts[k].shape, parts[k].at);
  }
});

property('gather', 100, (_, random, { x, shape, at }) => {
  const axis = random.integer(0, shape.length - 1);
  const Indices = random.pick([Int32Array, Uint16Array, Uint32Array]);
  const picks = new Indices(random.integer(1, shape[axis] + 2));
  for (const i of picks.keys()) picks[i] = random.integer(0, shape[axis] - 1);
  assertElements(x.gather(picks, axis), shape.with(axis, picks.length), (index) =>
    at(index.with(axis, picks[index[axis]])),
  );
});

leakTest('fill covers every length around a vector and a block', (tl) => {
  for (const dtype of ['uint8', 'int16', 'float32', 'float64']) {
    for (const count of [1, 15, 17, 255, 4097, 16385, 40001]) {
      assertElements(tl.fill([count], 3, dtype), [count], () => 3);
    }
  }
});
