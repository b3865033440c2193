// Drives each part of the demo, as built into build/demo.
import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { createContext } from 'tensorlet';
import { toNpy } from 'tensorlet/npy';
import { ISOLATION, serve } from '../../scripts/serve.mjs';
import { browsers, open } from './browsers.js';

const pathOf = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
const MARKUP = '<img src=x onerror=alert(1)>';
const tl = await createContext();
const folder = mkdtempSync(join(tmpdir(), 'tensorlet-'));
const server = await serve(pathOf('build/demo'), { headers: ISOLATION });
after(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

function file(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

const textOf = (page, selector) => page.$eval(selector, (node) => node.textContent);

async function expectText(page, selector, pattern) {
  const matches = (at, source) => new RegExp(source).test(document.querySelector(at).textContent);
  await page
    .waitForFunction(matches, { timeout: 30_000 }, selector, pattern.source)
    .catch(async () => {
      assert.match(await textOf(page, selector), pattern, await textOf(page, '#error'));
    });
}

const upload = async (page, selector, ...paths) => (await page.$(selector)).uploadFile(...paths);

async function retype(page, selector, text) {
  await page.$eval(selector, (box) => box.select());
  await page.type(selector, `${text}\n`);
}

const colourCount = (page, selector) =>
  page.$eval(selector, (canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(data.buffer)).size;
  });

for (const { name, launch } of browsers) {
  describe(name, () => {
    let browser;
    before(async () => {
      browser = await launch();
    });
    after(() => browser.close());

    function partTest(part, title, body) {
      test(`${part}: ${title}`, async () => {
        const { page, errors } = await open(browser, `${server.url}#${part}`);
        await page.waitForSelector(`#${part}-part[data-ready]`);
        await body(page);
        assert.deepEqual(errors, []);
        assert.equal(await page.$('main img'), null, 'text from a file became markup');
        await page.close();
      });
    }

    partTest('live', 'streams simulated sensors in level memory', async (page) => {
      await expectText(page, '#live-source', /64 simulated/);
      await expectText(page, '#live-compute', /\d/);
      await expectText(page, '#live-code', /rollingMean/);
      const memory = () => page.$eval('#live-memory', (gauge) => [gauge.textContent, gauge.title]);
      const first = await memory();
      await expectText(page, '#live-count', /^([2-9]\d\d,\d{3}|\d+,\d{3},\d{3})$/);
      assert.deepEqual(await memory(), first);
      for (const canvas of [
        '#live-band canvas',
        '#live-scores',
        '#live-correlation',
        '#live-spectrogram',
      ]) {
        assert.ok((await colourCount(page, canvas)) > 20, `${canvas} is blank`);
      }
    });

    partTest('live', 'plays a file, and says what is wrong with a bad one', async (page) => {
      await upload(page, '#live-file', file('cube.npy', toNpy(tl.zeros([2, 2, 2]))));
      await expectText(page, '#error', /cube\.npy is float64 \[2,2,2\]/);
      await upload(page, '#live-file', file(`${MARKUP}.npy`, toNpy(tl.randomNormal([3, 900]))));
      await expectText(page, '#live-source', /<img.*900 samples of 3 channels/);
      await page.select('#live-channel', '2');
      assert.equal(await textOf(page, '#error'), '');
    });

    partTest('playground', 'applies every recipe', async (page) => {
      for (const sample of ['#play-picture', '#play-series']) {
        await page.click(sample);
        for (const recipe of await page.$$('#play-recipes button')) {
          await recipe.click();
          assert.equal(await textOf(page, '#error'), '');
          assert.match(await textOf(page, '#play-memory'), /^2 handles/);
          await page.click('#play-undo');
        }
      }
    });

    partTest('playground', 'works on files, by keyboard', async (page) => {
      await upload(
        page,
        '#play-file',
        file(
          'table.npy',
          toNpy(
            tl.tensor(
              [
                [1, 2],
                [3, 4],
              ],
              null,
              'int32',
            ),
          ),
        ),
      );
      await expectText(page, '#play-steps', /table\.npy.*int32 \[2, 2\]/);
      await page.select('#play-function', 'matMul');
      await retype(page, '#play-arguments', 'x, x');
      await expectText(page, '#play-values', /\[\[ 7 10\]\n \[15 22\]\]/);
      await retype(page, '#play-arguments', 'x, [[1, 2, 3]]');
      await expectText(page, '#error', /MatMul.*\[1,3\]/);
      await upload(page, '#play-file', file('page.npy', '<!doctype html><p>Not found</p>'));
      await expectText(page, '#error', /HTML/);
      await upload(
        page,
        '#play-file',
        file('shot.png', await page.screenshot({ clip: { x: 0, y: 0, width: 90, height: 40 } })),
      );
      await expectText(page, '#play-steps', /shot\.png.*uint8 \[40, 90, 3\]/);
      assert.ok((await colourCount(page, '#play-image')) > 5);
    });

    partTest('inspector', 'infers shapes, and times nodes', async (page) => {
      await expectText(page, '#model-nodes', /\[1, \(T-9\)\/2, 12\]/);
      await retype(page, '#model-inputs input', '[1, 101, 40]');
      await expectText(page, '#model-nodes', /\[1, 46, 12\]/);
      await page.click('#model-run');
      await expectText(page, '#model-status', /Ran on zeros of \[1, 101, 40\]/);
      await retype(page, '#model-inputs input', '[1, T, 41]');
      await expectText(page, '#error', /41/);
    });

    partTest('inspector', 'opens GraphDefs and TF.js models', async (page) => {
      const graph = tl.trace((inputs) => ({ y: inputs[MARKUP].neg() }), {
        [MARKUP]: { shape: [3] },
      });
      await upload(page, '#model-file', file('odd.pb', graph.save()));
      await expectText(page, '#model-inputs', /<img/);
      const cases = readdirSync(pathOf('tests/graphs/cases'), { recursive: true });
      const model = join(
        pathOf('tests/graphs/cases'),
        cases.find((path) => path.endsWith('model.json')),
        '..',
      );
      const parts = readdirSync(model).filter((part) => /model\.json|\.bin$/.test(part));
      await upload(page, '#model-file', ...parts.map((part) => join(model, part)));
      await expectText(page, '#model-title', /model\.json/);
      assert.equal(await page.$eval('#model-progress', (bar) => bar.value), 1);
      await upload(
        page,
        '#model-file',
        file('pointer.pb', 'version https://git-lfs.github.com/spec/v1\n'),
      );
      await expectText(page, '#error', /LFS/);
    });

    partTest('speed', 'measures each kernel', async (page) => {
      await expectText(page, '#speed-status', /^Done/);
      assert.equal((await page.$$('#speed-rows tr')).length, 5);
    });

    partTest('live', 'every part fits a phone', async (page) => {
      await page.setViewport({ width: 360, height: 740 });
      for (const part of ['playground', 'inspector', 'speed', 'live']) {
        await page.focus(`nav a[href="#${part}"]`);
        await page.keyboard.press('Enter');
        await page.waitForSelector(`#${part}-part[data-ready]:not([hidden])`);
        await page.waitForFunction(() => document.documentElement.scrollWidth <= innerWidth, {
          timeout: 5000,
        });
      }
    });
  });
}
