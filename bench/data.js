// Seeded inputs for the cases.
const ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

export function randomFrom(seed) {
  let state = Math.imul(seed + 1, 2654435761) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

export const sizeOf = (shape) => shape.reduce((size, dim) => size * dim, 1);

/** Describes an input: uniform values in [low, high). `constant` marks weights. */
export const input = (dtype, shape, options) => ({ dtype, shape, ...options });
export const f32 = (...shape) => input('float32', shape);
export const f64 = (...shape) => input('float64', shape);

export function generate(spec, random) {
  const { dtype, shape } = spec;
  const float = dtype.startsWith('float');
  const { low = float ? -1 : 0, high = float ? 1 : dtype === 'bool' ? 2 : 100 } = spec;
  const data = spec.data ?? new ARRAYS[dtype](sizeOf(shape));
  if (!spec.data) for (let i = 0; i < data.length; i++) data[i] = low + (high - low) * random();
  return { ...spec, data };
}

/** Reorders axes, for peers whose own layout is channels first. Not timed. */
export function permuted(array, order) {
  if (!order) return array;
  const strides = array.shape.map((_, axis) => sizeOf(array.shape.slice(axis + 1)));
  const shape = order.map((axis) => array.shape[axis]);
  const data = new array.data.constructor(array.data.length);
  let out = 0;
  const walk = (axis, offset) => {
    if (axis === shape.length) data[out++] = array.data[offset];
    else for (let i = 0; i < shape[axis]; i++) walk(axis + 1, offset + i * strides[order[axis]]);
  };
  walk(0, 0);
  return { ...array, shape, data };
}

/** Whether two flat results agree to within `tolerance` of the largest magnitude. */
export function agree(a, b, tolerance = 1e-3) {
  if (a.length !== b.length) return false;
  let largest = 0;
  let worst = 0;
  for (let i = 0; i < a.length; i++) {
    const [x, y] = [Number(a[i]), Number(b[i])];
    if (Number.isFinite(x)) largest = Math.max(largest, Math.abs(x));
    if (x !== y && !Object.is(x, y)) worst = Math.max(worst, Math.abs(x - y));
  }
  return worst <= tolerance * largest;
}
