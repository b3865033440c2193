// Every rule against finite differences, on the inputs of the ops' own recorded cases, moved a little so
// that no two values tie.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertClose, withoutLeaks } from '../support/context.js';
import { checkEach, decode, recordedCases } from '../support/recorded.js';
import { isInexact, weigh, withUnknownSizes } from './support.js';

const tl = await createContext({ threads: 1 });
const CASES_AN_OP = 12;

/** The ops on floats that have no rule. docs/gradients.md lists them. */
const WITHOUT_RULES =
  /^(AudioSpectrogram|Mfcc|Lu|NanCorrcoef|DownsampleMinMax|Unique.*|ListDiff|.*NonMax.*|HSVToRGB|Adjust.*|DetectionPostProcess|GridSample|RoiAlign|Ragged(Range|Bincount|TensorToSparse)|SparseBincount|TableFind|ResampleTimes|Random.*|Stateless.*|.*QuantizeLinear|DequantizeLinear|Integer.*|_.*Bytes)$/;
/** Those whose gradient is on purpose not their slope. */
const NOT_DERIVATIVES = /^(Bitcast|StopGradient|FakeQuant.*|QuantizeAndDequantize.*)$/;
/** The forms of an op that its rule refuses. */
const REFUSED =
  /not unique|final state|bits of one float|is not constant|fused batch|Less: T cannot be complex/;
/** The inputs to vary, where some floats are settings. */
const VARIED = {
  Range: [0],
  ScaleAndTranslate: [0],
  CropAndResize: [0],
  Quantile: [0],
  GroupBy: [0],
  Resample: [0],
  TensorScatterUpdate: [0],
  Unwrap: [0],
  MatrixSolveLs: [0, 1],
};
const SINGLE_ONLY = /^(Resize|ScaleAnd|CropAnd|ImageProj|_?Fused|LstmStep|GruStep)/;
const WIDER = { float32: 'float64', complex64: 'complex128' };

function variedIn({ op, inputs }, i) {
  if (op.startsWith('ImageProjective')) return i === 0;
  if (op.startsWith('Rolling')) return i === 0 || (i === 4 && /Co[vr]/.test(op));
  if (op.startsWith('Ewm') && i === 2) return decode(tl, inputs[2]).item() < 1;
  return VARIED[op]?.includes(i) ?? true;
}

let seed = 0;
function noiseLike(x) {
  const part = () => tl.randomUniform(x.shape, -1, 1, 'float64', ++seed);
  return (x.dtype.startsWith('complex') ? tl.complex(part(), part()) : part()).cast(x.dtype);
}

/** What is left of a result once the freedom in the phases of its vectors is taken out. */
function invariant(op, y, output) {
  return /^(Svd|SelfAdjointEigV2|Eig)$/.test(op) && output ? y.abs().square() : y;
}

function check(entry, tally) {
  const { op } = entry;
  const isSingle = SINGLE_ONLY.test(op);
  const widen = (value) => (isSingle ? value : (WIDER[value] ?? value));
  const attrs = Object.fromEntries(
    Object.entries(entry.attrs).map(([key, it]) => [key, widen(it)]),
  );
  const given = entry.inputs
    .map((it) => decode(tl, it))
    .map((x) => (isInexact(x) ? x.cast(widen(x.dtype)) : x));
  const places = [...given.keys()].filter((i) => isInexact(given[i]) && variedIn(entry, i));
  const start = places.map((i) =>
    op === 'Interp' && i === 1
      ? given[i].add(noiseLike(given[i]).add(2).cumsum().mul(0.01))
      : given[i].add(noiseLike(given[i]).mul(0.02)),
  );
  // A Cholesky factor's gradient is the symmetric one.
  const prepare = (x) =>
    op === 'Cholesky' ? x.add(tl.einsum('...ij->...ji', x).conj()).div(2) : x;
  const outputsAt = (xs, settings = attrs) => {
    const inputs = given.map((x, i) => (places.includes(i) ? prepare(xs[places.indexOf(i)]) : x));
    const outputs = tl.op(op, inputs, settings).map((y, i) => invariant(op, y, i));
    const kept = /BatchNorm|RecursiveFilter/.test(op) ? outputs.slice(0, 1) : outputs;
    return (op === 'GroupBy' ? kept.slice(1) : kept).filter(isInexact);
  };
  const outputs = outputsAt(start);
  if (!places.length || !outputs.length) return;
  // An empty segment has the largest float for its minimum.
  const weights = outputs.map((y) => noiseLike(y).mul(y.abs().less(1e30)));
  const value = (...xs) => tl.addN(outputsAt(xs).map((y, i) => weigh(tl, y, weights[i])));
  // A step that float32 can feel would cross the kinks of a fused activation, so that is taken apart.
  const activation = attrs.fused_ops?.at(-1);
  const hasKinks = /^(Relu6?|LeakyRelu)$/.test(activation);
  const unfused = (...xs) => {
    const [sums] = outputsAt(xs, { ...attrs, fused_ops: attrs.fused_ops.slice(0, -1) });
    const leak = activation === 'LeakyRelu' ? { alpha: attrs.leakyrelu_alpha } : {};
    return weigh(tl, tl.op(activation, [sums], leak)[0], weights[0]);
  };
  const direction = start.map(noiseLike);
  const project = (gradients) => tl.addN(gradients.map((it, i) => weigh(tl, it, direction[i])));
  const step = isSingle ? 1e-3 : 1e-6;
  const moved = (by) => start.map((x, i) => x.add(direction[i].mul(by)));
  const assertSlope = (f, gradients) => {
    const [after, before] = [step, -step].map((by) => f(...moved(by)).item());
    const rounding = ((isSingle ? 1e-6 : 1e-13) * (Math.abs(after) + 10)) / step;
    assertClose(
      project(gradients).data(),
      [(after - before) / (2 * step)],
      rounding,
      isSingle ? 1e-2 : 1e-4,
    );
  };
  let gradients;
  try {
    gradients = tl.grads(value)(start);
  } catch (error) {
    if (REFUSED.test(error.message)) return;
    throw error;
  }
  assert.deepEqual(
    gradients.map((it) => it.shape),
    start.map((it) => it.shape),
  );
  if (outputs.every((y) => y.abs().isFinite().all().item())) {
    const isClean = start.every((x) => x.abs().isFinite().all().item());
    if (isClean)
      assert.ok(
        gradients.every((it) => it.abs().isFinite().all().item()),
        'a gradient is not finite',
      );
  }
  if (!hasKinks) assertSlope(value, gradients);
  else assertClose(project(gradients).data(), project(tl.grads(unfused)(start)).data(), 1e-3, 1e-4);
  if (tally.checked++ % 3) return;
  const slope = (...xs) => project(tl.grads(value)(xs));
  if (!hasKinks)
    assertSlope(slope, tl.grads((...xs) => slope(...xs).add(value(...xs).mul(0)))(start));
  const assertSame = (others) => {
    for (const [i, other] of others.entries())
      assertClose(other.data(), gradients[i].data(), 1e-5, 1e-5);
  };
  const compiled = tl.compile(tl.grads(value));
  try {
    assertSame(compiled(start));
  } finally {
    compiled.dispose();
  }
  // A filter's size and a matrix's form decide which ops its rule needs.
  if (!attrs.full_matrices && !/Conv[23]|Conv2d|Dilation|Recursive|Bincount/.test(op)) {
    assertSame(withUnknownSizes(tl, tl.grads(value), start));
  }
}

const isCrossed = ([, low, high]) =>
  decode(tl, low).real().greaterEqual(decode(tl, high).real()).any().item();

function isSuitable({ op, inputs, outputs, attrs }) {
  // Repeated indices, and remainders that jump at the least change.
  if (attrs.validate_indices === false && op === 'SparseToDense') return false;
  if (op === 'ClipByValue' && tl.tidy(() => isCrossed(inputs))) return false;
  if (op.endsWith('Mod') && tl.tidy(() => decode(tl, inputs[1]).data().includes(0))) return false;
  const isPlain = ([dtype, shape]) =>
    dtype !== 'float16' && shape.reduce((a, b) => a * b, 1) <= 2000;
  const floats = inputs.filter(([dtype]) => isInexact({ dtype }));
  if (!outputs || !floats.length || ![...inputs, ...outputs].every(isPlain)) return false;
  if (
    floats[0][1].includes(0) ||
    !outputs.some(([dtype, shape]) => isInexact({ dtype }) && !shape.includes(0))
  )
    return false;
  const takesGaps = /^(Rolling|Ewm|Fill[BFL]|Nan|Shift|GroupBy|Resample)/.test(op);
  return tl.tidy(() =>
    floats.every((it) =>
      decode(tl, it)
        .data()
        .every((x) => Math.abs(x) < 1e4 || (takesGaps && Number.isNaN(x))),
    ),
  );
}

for (const [op, all] of recordedCases()) {
  if (WITHOUT_RULES.test(op) || NOT_DERIVATIVES.test(op)) continue;
  if (process.env.OPS && !new RegExp(process.env.OPS).test(op)) continue;
  const suitable = all.filter(isSuitable);
  const cases = suitable.filter((_, i) => i % Math.ceil(suitable.length / CASES_AN_OP) === 0);
  if (!cases.length) continue;
  test(`the gradient of ${op} agrees with finite differences`, () => {
    const tally = { checked: 0 };
    seed = 0;
    checkEach(cases, (entry) => withoutLeaks(tl, () => check(entry, tally)));
    assert.ok(tally.checked, 'no case was checked');
  });
}
