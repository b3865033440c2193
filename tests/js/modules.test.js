// `tensorlet/core`, and modules linked into it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { createContext as createComplete } from 'tensorlet';
import { createContext } from 'tensorlet/core';
import * as modules from 'tensorlet/modules';
import { MODULES } from '../../scripts/generate/output.mjs';
import { assertFails, assertTensor, usage } from './support/context.js';
import { evaluate, examplesIn, filesIn } from './support/examples.js';

const complete = await createComplete({ defaultFloat: 'float32' });

test('a function or a method that is missing names its module', async () => {
  const tl = await createContext({ use: [modules.graphs] });
  const x = tl.tensor([3, 1, 2]);
  const graph = tl.trace(({ x }) => x.neg(), { x: { shape: ['T'] } });
  for (const [call, module] of [
    [() => tl.rollingMean(x, 2), 'series'],
    [() => x.sort(), 'statistics'],
    [() => tl.image.flipLeftRight(x), 'image'],
    [() => x.detrend(), 'signal'],
    [() => x.inv(), 'linalg'],
    [() => graph.stream({ axes: { x: 0 } }), 'streams'],
    [() => graph.save(), 'tensorflow'],
  ]) {
    assertFails(call, 'NOT_FOUND', new RegExp(`is in the ${module} module`));
  }
  assertFails(() => tl.op('Conv2D', [x, x]), 'NOT_FOUND', /in this context's modules/);
  assertTensor(x.sum(), 6);
});

for (const [name, module] of [
  ['core'],
  ...Object.entries(modules).filter(([name]) => MODULES.includes(name)),
]) {
  test(`the examples of ${name} need nothing but it and what it brings`, async () => {
    const folder = name === 'core' ? 'js/functions' : `modules/${name}`;
    const tl = await createContext({ use: module ? [module] : [] });
    for (const code of filesIn(folder, '.ts').flatMap(examplesIn)) {
      await evaluate(code, { tl, console: { log() {} } });
    }
  });
}

function network(tl) {
  const filter = tl
    .range(0, 3 * 3 * 8 * 16)
    .sin()
    .reshape([3, 3, 8, 16]);
  return ({ x }) => {
    const features = tl.conv2d(x, filter, 1, 'same').relu().reshape([-1, 16]);
    return {
      y: tl
        .rfft(features.matMul(features.slice(0, 16)))
        .abs()
        .sort(0)
        .rollingMax(4),
    };
  };
}
const image = (tl) =>
  tl
    .range(0, 64 * 64 * 8)
    .cos()
    .reshape([1, 64, 64, 8]);

for (const threads of [1, 3]) {
  test(`modules give the bits of the whole binary, on ${threads} threads`, async () => {
    const { networks, series, signal, statistics } = modules;
    const tl = await createContext({
      use: [series, signal, networks, statistics],
      threads,
      defaultFloat: 'float32',
    });
    const resultIn = (context) =>
      context.tidy(() => network(context)({ x: image(context) }).y.data());
    const before = usage(tl);
    const expected = resultIn(complete);
    // Workers join in once they have started.
    for (let i = 0; i < 20; i++) {
      assert.deepEqual(resultIn(tl), expected);
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
    assert.deepEqual([usage(tl), tl.features.threads], [before, threads]);
    tl.dispose();
  });

  test(`loadGraph links what a model needs, while ${threads} threads run`, async () => {
    const original = complete.trace(network(complete), { x: { shape: [1, 64, 64, 8] } });
    const expected = original.run({ x: image(complete) }).y.data();
    const tl = await createContext({ use: [modules.tensorflow], threads, defaultFloat: 'float32' });
    tl.ones([1 << 22]).exp();
    await new Promise((resolve) => setTimeout(resolve, 100));
    const loaded = await Promise.all([1, 2].map(() => tl.loadGraph(original.save())));
    for (let i = 0; i < 10; i++) {
      const actual = loaded[i % 2].run({ x: image(tl) }).y.data();
      assert.deepEqual(actual, expected);
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
    assert.equal(tl.features.threads, threads);
    tl.dispose();
  });
}

test('a scan traces without the ops of its saved form, and saves the same with them', async () => {
  const traceIn = (tl) =>
    tl.trace(({ x }) => ({ y: tl.scan((sum, item) => sum.add(item), x, 0) }), {
      x: { dtype: 'float32', shape: ['T'] },
    });
  const bare = traceIn(await createContext({ use: [modules.graphs] }));
  assertTensor(bare.run({ x: [1, 2, 3] }).y, [1, 3, 6]);
  const saving = await createContext({ use: [modules.tensorflow] });
  assert.deepEqual(traceIn(saving).save(), traceIn(await createComplete()).save());
});

test('the wasm option takes the core or the whole binary, and no module', async () => {
  const file = (name) => readFileSync(new URL(`../../dist/${name}.wasm`, import.meta.url));
  for (const name of ['core', 'tensorlet']) {
    const tl = await createContext({ wasm: file(name), use: [modules.statistics] });
    assertTensor(tl.median([1, 5, 2]), 2);
  }
  await assert.rejects(createContext({ wasm: file('modules/series') }), /the series module/);
  await assert.rejects(createComplete({ wasm: file('core') }), /tensorlet\/core/);
  await assert.rejects(createContext({ use: ['series'] }), /use must be an array of modules/);
});

test('a norm that takes singular values names their module', async () => {
  const tl = await createContext({ use: [modules.norms] });
  assertFails(() => tl.norm(tl.eye(2), 2, [0, 1]), 'NOT_FOUND', /is in the linalg module/);
  tl.dispose();
});
