// Reads the cases that the Python scripts under tests/ recorded, and compares results with them.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { assertClose } from './context.js';

const TESTS = new URL('../../', import.meta.url);
/** The spacing of floats just above 1, and that of the smallest ones. */
const SPACING = {
  float16: [2 ** -10, 2 ** -24],
  float32: [2 ** -23, 2 ** -149],
  float64: [2 ** -52, 2 ** -1074],
};
SPACING.complex64 = SPACING.float32;
SPACING.complex128 = SPACING.float64;

/** What a gzipped JSON file holds, by its path from tests/. */
export const readRecorded = (path) => JSON.parse(gunzipSync(readFileSync(new URL(path, TESTS))));

export const fromBase64 = (text) => new Uint8Array(Buffer.from(text, 'base64'));

/** Cases by op. FAMILIES in the environment picks some of the files. */
export function recordedCases(families = process.env.FAMILIES?.split(/[ ,]/)) {
  const byOp = new Map();
  for (const file of readdirSync(new URL('oracle/cases', TESTS))) {
    if (families && !families.includes(file.split('.')[0])) continue;
    for (const entry of readRecorded(`oracle/cases/${file}`)) {
      if (!byOp.has(entry.op)) byOp.set(entry.op, []);
      byOp.get(entry.op).push(entry);
    }
  }
  return byOp;
}

export function decode(tl, [dtype, shape, data]) {
  if (dtype === 'string') return tl.tensor(data.map(fromBase64), shape, dtype);
  const buffer = tl.buffer(shape, dtype);
  buffer.borrow((view) =>
    new Uint8Array(view.buffer, view.byteOffset, view.byteLength).set(fromBase64(data)),
  );
  return buffer.freeze();
}

export function describeCase({ op, inputs, attrs }, index) {
  const types = inputs.map(([dtype, shape]) => `${dtype}[${shape}]`);
  return `${op} case ${index}: ${types.join(', ')} ${JSON.stringify(attrs)}`;
}

/** With no tolerance, even the signs of zeros must match. */
export function assertSame(actual, expected, { ulps = 0, atol = 0 } = {}) {
  assert.deepEqual([actual.dtype, actual.shape], [expected.dtype, expected.shape]);
  const spacing = SPACING[expected.dtype];
  if (expected.dtype === 'string') {
    assert.deepEqual(actual.bytes(), expected.bytes());
  } else if (spacing && (ulps || atol)) {
    assertClose(actual.data(), expected.data(), atol + ulps * spacing[1], ulps * spacing[0]);
  } else {
    assert.deepEqual([...actual.data()], [...expected.data()]);
  }
}

/** Runs `check` on every case, and reports the first few that fail together. */
export function checkEach(cases, check) {
  const failures = cases.flatMap((entry, index) => {
    try {
      check(entry);
      return [];
    } catch (error) {
      return [`${describeCase(entry, index)}\n${error.message.slice(0, 400)}`];
    }
  });
  assert.ok(!failures.length, `${failures.length} failed\n${failures.slice(0, 4).join('\n\n')}`);
}
