// Eager, compiled, traced, saved and streamed code give the same answer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext, TensorletError } from 'tensorlet';
import { everyFunction } from '../../../scripts/generate/declarations.mjs';
import { parametersOf } from '../../../scripts/generate/parameters.mjs';
import { usage } from '../support/context.js';
import { seeded, seeds } from '../support/random.js';
import { cycling, streamed } from '../support/streams.js';

const tl = await createContext();

/** The sign of a zero is the one thing that is allowed to differ. */
function assertIdentical(actual, expected, label) {
  assert.equal(`${actual.dtype} [${actual.shape}]`, `${expected.dtype} [${expected.shape}]`, label);
  const [got, want] = [actual.data(), expected.data()];
  const wrong = want.findIndex((value, i) => value !== got[i] && !Object.is(value, got[i]));
  assert.ok(wrong < 0, `${label}: element ${wrong} is ${got[wrong]}, not ${want[wrong]}`);
}

/** Compares each other way with eager code. `x` has time first, and `chunks` streams it. */
async function checkWays(body, x, label, chunks) {
  const spec = { x: { dtype: x.dtype, shape: ['T', ...x.shape.slice(1)] } };
  const compiled = tl.compile(body);
  const traced = tl.trace(({ x }) => ({ y: body(x) }), spec);
  const saved = await tl.loadGraph(traced.save());
  tl.tidy(() => {
    const expected = body(x);
    assertIdentical(compiled(x), expected, `${label}, compiled`);
    assertIdentical(traced.run({ x }).y, expected, `${label}, traced`);
    assertIdentical(saved.run({ x }).y, expected, `${label}, saved`);
    if (chunks)
      assertIdentical(streamed(tl, saved, x, 0, cycling(chunks)).y, expected, `${label}, streamed`);
  });
  for (const it of [compiled, traced, saved]) it.dispose();
}

/**
 * Steps from [T, channels] to the same. Whatever is summed is first made small whole numbers, so
 * that the order of a sum cannot show and every way must give the same bits.
 */
function randomSteps(random, channels, dtype, own) {
  const whole = (x) => tl.where(x.isFinite(), x, 1).round().clipByValue(-9, 9);
  const tensor = (shape, draw) => {
    const length = shape.reduce((size, dim) => size * dim, 1);
    return own(tl.tensor(Array.from({ length }, draw), shape, dtype));
  };
  const weights = (...shape) => tensor(shape, () => random.integer(-3, 3));
  const constant = () =>
    random.pick([
      () => random.pick([3, 7, 9, 100, 0.1, -1e-3, 1e9]),
      () => tensor([channels], () => 20 * random.next() - 10),
    ])();
  const given = (value, step) => (x, earlier) => step(x, value, earlier);
  const image = (x, use) => use(x.reshape([-1, 2, channels / 2])).reshape([-1, channels]);
  const products = [
    () => given(weights(channels, channels), (x, w) => whole(x).matMul(w)),
    () =>
      given(weights(random.pick([1, 3, 5, 9]), channels, channels), (x, w) =>
        whole(x).conv1d(w, 1, 'same'),
      ),
    () =>
      given(weights(3, channels, channels), (x, w) =>
        whole(x)
          .pad([
            [4, 0],
            [0, 0],
          ])
          .conv1d(w, 1, 'valid', 'NWC', 2),
      ),
    () =>
      given(weights(3, 3, channels / 2, 1), (x, w) =>
        image(whole(x), (it) => it.depthwiseConv2d(w, 1, 'same')),
      ),
    () =>
      given(weights(3, 3, channels / 2, channels / 2), (x, w) =>
        image(whole(x), (it) => it.conv2d(w, 1, 'same')),
      ),
  ];
  const binary = ['add', 'sub', 'mul', 'div', 'maximum', 'minimum', 'squaredDifference', 'mod'];
  const unary = ['relu', 'relu6', 'sigmoid', 'tanh', 'elu', 'abs', 'neg', 'floor', 'sqrt', 'exp'];
  const others = [
    ...Array(4).fill(() =>
      given([random.pick(binary.slice(0, 4)), constant()], (x, [f, c]) => x[f](c)),
    ),
    () => given([random.pick(binary), constant()], (x, [f, c]) => tl[f](c, x)),
    () => given(random.pick(binary), (x, f, earlier) => x[f](earlier)),
    () => given(random.pick(unary), (x, f) => x[f]()),
    () => given(random.pick([0.1, NaN, Infinity]), (x, slope) => x.leakyRelu(slope)),
    () =>
      given(
        tensor([channels], () => random.pick([0.3, -2, NaN])),
        (x, slopes) => x.prelu(slopes),
      ),
    () =>
      given([constant(), tensor([channels], random.next)], (x, [m, v]) => x.batchNorm(m, v, 1, 3)),
    () => given(constant(), (x, c, earlier) => tl.where(x.greaterEqual(c), x, earlier)),
    () => (x) => x.cast('uint8').square().cast(dtype),
    () =>
      given(random.pick(['Sum', 'Max', 'Mean']), (x, f) =>
        whole(x)[`rolling${f}`](5, { minPeriods: 1 }),
      ),
    () => (x) => whole(x).cumsum(),
    () => (x) => x.sub(whole(x).sum(1, true)),
    () => (x) =>
      x
        .pad([
          [1, 0],
          [0, 0],
        ])
        .diff(1, 0),
  ];
  return Array.from({ length: random.integer(1, 3) }, () => [
    random.pick(products)(),
    ...Array.from({ length: random.integer(1, 5) }, () => random.pick(others)()),
  ]).flat();
}

test('random programs give the same bits all five ways', async () => {
  const before = usage(tl);
  for (const seed of seeds(120)) {
    const random = seeded(seed);
    const owned = [];
    const own = (tensor) => owned[owned.push(tensor) - 1];
    // The largest reach threads, blocked products, fused chains, and the sizes that suit Winograd.
    const [length, channels] = random.pick([
      [9, 2],
      [70, 6],
      [301, 18],
      [2100, 32],
    ]);
    const dtype = random.pick(['float32', 'float32', 'float64']);
    const steps = randomSteps(random, channels, dtype, own);
    const values = random.floats(length * channels).map((value) => 12 * value);
    const x = own(tl.tensor(values, [length, channels], dtype));
    const body = (input) => {
      const results = [input];
      for (const step of steps) results.push(step(results.at(-1), results.at(-3) ?? input));
      return results.at(-1);
    };
    await checkWays(body, x, `seed ${seed}`, [1, 0, 7, length >> 1]);
    for (const tensor of owned) tensor.dispose();
  }
  assert.deepEqual(usage(tl), before);
});

test('every function of tensors alone gives one answer on every kind of dtype', async () => {
  const table = Object.fromEntries(everyFunction().map((fn) => [fn.name, parametersOf(fn)]));
  const EAGER_ONLY = ['toImageData', 'unstack', 'polyval', 'scalar', 'range', 'linspace'];
  let checked = 0;
  for (const [name, parameters] of Object.entries(table)) {
    const required = Object.keys(parameters).filter((key) => !key.endsWith('?'));
    const takesValues = required.length && required.every((key) => parameters[key] === 'value');
    if (
      !tl[name] ||
      !takesValues ||
      /^(random|permutation)|Async$/.test(name) ||
      EAGER_ONLY.includes(name)
    )
      continue;
    for (const dtype of [
      'bool',
      'int8',
      'uint8',
      'uint16',
      'int64',
      'float16',
      'float32',
      'complex64',
    ]) {
      for (const shape of [[4], [2, 2]]) {
        const x = tl.tidy(() => tl.cast([1, 0, -3.5, 200], dtype).reshape(shape));
        const body = (it) => {
          const result = tl[name](it, ...required.slice(1).map(() => it.reverse(-1)));
          return result.dtype ? result : Object.values(result).at(-1);
        };
        try {
          tl.tidy(() => void body(x));
        } catch (error) {
          assert.ok(error instanceof TensorletError, error);
          x.dispose();
          continue;
        }
        // A sum over a length that is not known must allow for any.
        const widest = (it) =>
          /^(dot|tensordot|scatterND|tensorScatterAdd)$/.test(name)
            ? body(it).cast('complex128')
            : body(it);
        await checkWays(widest, x, `${name} of ${dtype} [${shape}]`);
        x.dispose();
        checked++;
      }
    }
  }
  assert.ok(checked > 1000, `${checked} cases`);
});

test('a division after a product stays a division', async () => {
  const column = tl.ones([100, 1], 'float32');
  const mean = (x) => x.matMul(column).div(100).greaterEqual(1);
  await checkWays(mean, tl.ones([4, 100], 'float32'), 'a mean', [1]);
  const box = tl.ones([3, 3, 1, 1], 'float32');
  const blur = (x) => x.conv2d(box, 1, 'valid').div(9).cast('uint8');
  await checkWays(blur, tl.fill([20, 20, 1], 61, 'float32'), 'a blur', [3]);
});

test('frames of any rank stream along any axis that is time', async () => {
  const x = tl.range(0, 180).reshape([5, 3, 3, 4]);
  await checkWays((it) => tl.signal.frame(it, 2, 1), x, 'time first', [2]);
  await checkWays((it) => tl.signal.frame(it.transpose([1, 0, 2, 3]), 2, 2), x, 'time second', [2]);
  await checkWays((it) => tl.signal.frame(it.transpose([1, 2, 3, 0]), 3, 1), x, 'time last', [2]);
});
