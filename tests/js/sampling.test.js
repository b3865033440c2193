// The distributions beyond uniform and normal, and random choices. Bounds are five standard errors.
import assert from 'node:assert/strict';
import { assertClose, assertFails, assertTensor, leakTest } from './support/context.js';
import { floats, graphTest } from './support/graphs.js';

const COUNT = 100000;

/** Kolmogorov and Smirnov's test, at a level of about one in a million. */
function assertDistributed(tl, x, cdf) {
  const shares = cdf(x.cast('float64').sort());
  const gap = shares
    .sub(tl.linspace(0, 1, x.size))
    .abs()
    .max()
    .item();
  assert.ok(gap < 2.7 / Math.sqrt(x.size), `the distributions differ by ${gap}`);
}

const assertShare = (count, total, chance) =>
  assertClose([Number(count) / total], [chance], 5 * Math.sqrt((chance * (1 - chance)) / total));

leakTest('truncatedNormal is normal within two standard deviations', (tl) => {
  const edge = tl.erf(Math.SQRT2).item();
  for (const dtype of ['float16', 'float32', 'float64']) {
    const x = tl.truncatedNormal([COUNT], 0, 1, dtype, 1);
    assert.ok(x.abs().max().item() < 2);
    assertDistributed(tl, x, (at) =>
      at
        .mul(Math.SQRT1_2)
        .erf()
        .add(edge)
        .div(2 * edge),
    );
  }
  assertClose(tl.truncatedNormal([COUNT], 10, 3, null, 2).mean().data(), [10], 0.05);
});

leakTest('randomGamma has the distributions that can be written down', (tl) => {
  const known = [
    [0.5, (x) => x.sqrt().erf()],
    [1, (x) => x.neg().expm1().neg()],
    [3, (x) => tl.sub(1, x.square().div(2).add(x).add(1).mul(x.neg().exp()))],
  ];
  for (const [alpha, cdf] of known) {
    for (const dtype of ['float32', 'float64']) {
      assertDistributed(tl, tl.randomGamma([COUNT], alpha, 4, dtype, 3), (x) => cdf(x.div(4)));
    }
  }
  const alphas = [0.01, 2, 1e6];
  const [x] = tl.op('RandomGamma', [[COUNT], alphas], { seed: 1 });
  for (const [i, mean] of x.mean(0).data().entries()) {
    assertClose([mean], [alphas[i]], 5 * Math.sqrt(alphas[i] / COUNT));
  }
  for (const alpha of [1e-320, 1e300])
    assert.ok(tl.randomGamma([999], alpha).isFinite().all().item());
  assertFails(() => tl.randomGamma([1], 0), 'INVALID_ARGUMENT', /alpha must be positive/);
  assertFails(() => tl.randomGamma([1], 1, -1), 'INVALID_ARGUMENT', /beta must be positive/);
});

leakTest('multinomial draws each class by its chance, and never one that has none', (tl) => {
  const chances = [0, 0.1, 0.2, 0, 0.05, 0.4, 0.25, 0, 0];
  const logits = tl.log([chances, chances.toReversed()]).add(1e4);
  const counts = tl.denseBincount(tl.multinomial(logits, COUNT, 1), null, 9).array();
  const direct = tl.bincount(tl.multinomial(chances, COUNT, 2, true), null, 9).array();
  for (const row of [counts[0], counts[1].toReversed(), direct]) {
    for (const [i, chance] of chances.entries()) assertShare(row[i], COUNT, chance);
  }
  assertFails(() => tl.multinomial([0, NaN], 1), 'INVALID_ARGUMENT', /row 0 of the logits/);
});

leakTest('permutation gives every order equally often', (tl) => {
  const counts = new Map();
  for (let seed = 0; seed < 6000; seed++) {
    const order = tl.tidy(() => tl.permutation(4, seed).data().join(''));
    counts.set(order, (counts.get(order) ?? 0) + 1);
  }
  assert.equal(counts.size, 24);
  for (const count of counts.values()) assertShare(count, 6000, 1 / 24);
  const order = tl.permutation(5000, 'a');
  assert.deepEqual(order.sort().data(), tl.range(0, 5000, 1, 'int32').data());
  assertTensor(
    tl.permutation(['a', 'b', 'c'], 1),
    tl.gather(['a', 'b', 'c'], tl.permutation(3, 1)).array(),
  );
  assertTensor(tl.permutation(0), [], 'int32');
  assertFails(() => tl.permutation(-1), 'INVALID_ARGUMENT', /count/);
});

leakTest('dropout drops at its rate, along its noise shape, and keeps the mean', (tl) => {
  const y = tl.dropout(tl.ones([COUNT], 'float32'), 0.75, null, 1);
  assertTensor(y.unique().values.sort(), [0, 4], 'float32');
  assertShare(y.equal(0).sum().item(), COUNT, 0.75);
  const rows = tl.ones([50, 3]).dropout(0.5, [null, 1], 1);
  assertTensor(rows.min(1), rows.max(1).array());
  assertTensor(tl.dropout(tl.fill([99], Infinity), 0.5).min(), 0);
  assertFails(() => rows.dropout(0.5, [2, 1]), 'INVALID_ARGUMENT', /does not broadcast/);
  assertFails(() => rows.dropout(1), 'INVALID_ARGUMENT', /rate/);
});

graphTest('a seed repeats, traced too, and no seed draws afresh at each run', (tl, own) => {
  const draws = (x, seed) => ({
    truncated: tl.truncatedNormal([99], 0, 1, 'float32', seed),
    gamma: tl.randomGamma([99], 2, 1, 'float32', seed),
    classes: tl.multinomial(x, 99, seed),
    order: tl.permutation(99, seed),
    dropped: x.dropout(0.5, null, seed),
  });
  const x = tl.ones([99], 'float32');
  const [seeded, fresh] = [7, undefined].map((seed) =>
    own(tl.trace((inputs) => draws(inputs.x, seed), { x: floats('N') })),
  );
  for (const [name, eager] of Object.entries(draws(x, 7))) {
    assert.deepEqual(seeded.run({ x })[name].data(), eager.data(), name);
    assert.notDeepEqual(draws(x, 8)[name].data(), eager.data(), name);
    assert.notDeepEqual(fresh.run({ x })[name].data(), fresh.run({ x })[name].data(), name);
  }
});
