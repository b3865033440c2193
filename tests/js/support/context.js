import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext, TensorletError } from 'tensorlet';

export const runtimeOf = (tl) => tl[Symbol.for('tensorlet.runtime')];

export const sizeOf = (shape) => shape.reduce((size, dim) => size * dim, 1);

export const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([name, it]) => [name, change(it)]));

/** What a leak would change: handles, their bytes, and everything else that C has allocated. */
export function usage(tl) {
  const { tensors, bytes } = tl.memory();
  return { tensors, bytes, allocated: runtimeOf(tl).exports.allocatedBytes() };
}

/** Runs `body` in a tidy, and fails if anything outlives it. */
export function withoutLeaks(tl, body) {
  const before = usage(tl);
  tl.tidy(() => void body());
  assert.deepEqual(usage(tl), before, 'memory leaked');
}

/** A test whose synchronous body gets a fresh context and is checked for leaks. */
export function leakTest(name, body, options) {
  test(name, async () => {
    const tl = await createContext(options);
    withoutLeaks(tl, () => body(tl));
    tl.dispose();
  });
}

export function assertFails(body, code, message = /./) {
  assert.throws(body, (error) => {
    assert.ok(error instanceof TensorletError, error);
    assert.match(error.message, message);
    assert.equal(error.code, code, error.message);
    return true;
  });
}

/** Fails unless the error names the op or function, and shows nothing of the implementation. */
export function assertPlain(error, name) {
  assert.ok(error instanceof TensorletError, error);
  assert.match(error.message, new RegExp(`\\b${name}[:(]`));
  assert.doesNotMatch(error.message, /undefined|\[object |\(null\)|%[a-z]|instance of \S{1,2}\b/);
}

/** Checks the nested values and, if given, the dtype. */
export function assertTensor(tensor, values, dtype = tensor.dtype) {
  assert.deepEqual({ dtype: tensor.dtype, values: tensor.array() }, { dtype, values });
}

/** Checks flat numbers to within atol + rtol * |expected|; NaN matches NaN. */
export function assertClose(actual, expected, atol, rtol = 0) {
  assert.equal(actual.length, expected.length, 'lengths differ');
  for (let i = 0; i < expected.length; i++) {
    const [got, want] = [actual[i], expected[i]];
    if (got === want || Object.is(got, want)) continue;
    const near = Number.isFinite(want) && Math.abs(got - want) <= atol + rtol * Math.abs(want);
    assert.ok(near, `element ${i} is ${got}, not ${want}`);
  }
}

/** Lets a TensorletError pass, unless it wraps a trap, and fails under `label` for any other. */
export function tolerate(error, label) {
  if (error instanceof TensorletError && !(error.cause instanceof WebAssembly.RuntimeError)) return;
  throw new Error(`${label}: ${error}`, { cause: error });
}

/** Fails unless `body` gives a result or a TensorletError, and leaks nothing. */
export function assertContained(tl, label, body) {
  const before = usage(tl);
  try {
    tl.tidy(() => void body());
  } catch (error) {
    tolerate(error, label);
  }
  assert.deepEqual(usage(tl), before, `${label} leaked`);
}

/** A context in which running out of memory is not tried again, and moves nothing. */
export async function contextWithoutParking(options) {
  const tl = await createContext({ threads: 1, ...options });
  runtimeOf(tl).makeRoom = () => false;
  return tl;
}
