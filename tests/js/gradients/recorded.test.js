// The rules against tf.GradientTape; tests/oracle/gradients.py records it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, withoutLeaks } from '../support/context.js';
import { checkEach, decode, readRecorded } from '../support/recorded.js';

const tl = await createContext({ threads: 1 });

function check({ op, inputs, attrs, dy, gradients }) {
  const given = inputs.map((it) => decode(tl, it));
  const places = Object.keys(gradients).map(Number);
  const f = (...xs) => {
    const all = given.map((x, i) => xs[places.indexOf(i)] ?? x);
    return tl.op(op, all, attrs)[Number(op === 'LogMatrixDeterminant')];
  };
  const found = tl.grads(f)(
    places.map((i) => given[i]),
    decode(tl, dy),
  );
  for (const [k, i] of places.entries()) {
    const expected = decode(tl, gradients[i]);
    assert.deepEqual([found[k].dtype, found[k].shape], [given[i].dtype, expected.shape]);
    const tolerance =
      /float64|complex128/.test(expected.dtype) && dy[0] !== 'float32' ? 1e-7 : 1e-4;
    const largest = Math.max(1, ...expected.data().map(Math.abs));
    assertClose(found[k].data(), expected.data(), tolerance * largest);
  }
}

const all = readRecorded('oracle/gradients.json.gz');
for (const op of new Set(all.map((it) => it.op))) {
  test(`the gradient of ${op} is TensorFlow's`, () => {
    checkEach(
      all.filter((it) => it.op === op),
      (entry) => withoutLeaks(tl, () => check(entry)),
    );
  });
}
