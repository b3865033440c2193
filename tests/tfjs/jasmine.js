// As much of Jasmine as TF.js's op tests use.
import assert from 'node:assert/strict';
import { TensorletError } from 'tensorlet';

/** Every test so far: its full name, its body, and the hooks of the groups that it is in. */
export const specs = [];
const groups = [];

function describe(name, body) {
  groups.push({ name, before: [], after: [] });
  body();
  groups.pop();
}

function it(name, body) {
  const path = [...groups];
  const fullName = [...path.map((group) => group.name.trim()), name].join(' > ');
  specs.push({
    name: specs.some((spec) => spec.name === fullName) ? `${fullName} (again)` : fullName,
    async run() {
      try {
        for (const hook of path.flatMap((group) => group.before)) await hook();
        await (body.length
          ? new Promise((done, fail) => body(Object.assign(done, { fail })))
          : body());
      } finally {
        for (const hook of path.flatMap((group) => group.after)) await hook();
      }
    },
  });
}

const before = (hook) => groups.at(-1).before.push(hook);
const after = (hook) => groups.at(-1).after.push(hook);

/** The wording is Tensorlet's own, but only a refusal counts: a TypeError of the shim's does not. */
function isRefusal(error) {
  if (error instanceof TensorletError) return true;
  throw error;
}

const comparable = (value) =>
  value?.dataSync ? [value.dtype, value.shape, value.dataSync()] : value;

const throws = (body) => assert.throws(body, isRefusal);

const expect = (actual) => ({
  nothing() {},
  toBe: (expected) =>
    assert.ok(actual === expected || Object.is(actual, expected), `${actual} is not ${expected}`),
  toEqual: (expected) => assert.deepEqual(comparable(actual), comparable(expected)),
  toBeCloseTo: (expected, digits = 2) => assert.ok(Math.abs(actual - expected) < 10 ** -digits / 2),
  toBeGreaterThan: (bound) => assert.ok(actual > bound),
  toBeGreaterThanOrEqual: (bound) => assert.ok(actual >= bound),
  toBeLessThan: (bound) => assert.ok(actual < bound),
  toBeLessThanOrEqual: (bound) => assert.ok(actual <= bound),
  toMatch: (pattern) => assert.match(actual, pattern),
  toBeNull: () => assert.equal(actual, null),
  toBeTruthy: () => assert.ok(actual),
  toBeFalsy: () => assert.ok(!actual),
  toThrow: () => throws(actual),
  toThrowError: () => throws(actual),
  not: { toThrow: () => void actual() },
});

const expectAsync = (promise) => ({
  toBeRejectedWithError: () => assert.rejects(promise, isRefusal),
});

export const globals = {
  jasmine: {},
  describe,
  it,
  expect,
  expectAsync,
  beforeEach: before,
  beforeAll: before,
  afterAll: after,
};
