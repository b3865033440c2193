import assert from 'node:assert/strict';
import { createContext } from 'tensorlet';
import { toNpy } from 'tensorlet/npy';
import { expectText, file, MARKUP, press, retype, testPart, textOf, upload } from './demo.js';

const tl = await createContext();

const firstPixel = (page) =>
  page.$eval('.picture', (canvas) => [...canvas.getContext('2d').getImageData(0, 0, 1, 1).data]);

/** Presses each recipe after each other, and gives the errors. */
const everyPair = (page, kind) =>
  page.$$eval(`#play-${kind}-recipes button`, (buttons) =>
    buttons.flatMap((first) =>
      buttons.flatMap((second) => {
        const errors = [first, second].map((button) => {
          button.click();
          return document.getElementById('error').textContent;
        });
        for (const error of errors) if (!error) document.getElementById('play-undo').click();
        return errors
          .filter(Boolean)
          .map((it) => `${first.textContent}, ${second.textContent}: ${it}`);
      }),
    ),
  );

testPart('playground', {
  async 'any recipe follows any other'(page) {
    await upload(page, '#play-file', file('dots.npy', toNpy(tl.ones([5, 7, 3], 'uint8'))));
    await expectText(page, '#play-steps', /dots/);
    assert.deepEqual(await everyPair(page, 'picture'), []);
    const rows = Array.from({ length: 30 }, (_, i) => `${i % 7 ? Math.sin(i) : ''},${i * i},5`);
    await upload(page, '#play-file', file('gaps.csv', `${MARKUP},b,c\n${rows.join('\n')}`));
    await expectText(page, '#play-outputs', /<img/);
    assert.deepEqual(await everyPair(page, 'table'), []);
  },

  async 'every function has a signature, and an example that runs'(page) {
    const failed = await page.evaluate(async () => {
      const byId = (id) => document.getElementById(id);
      const failed = [];
      for (const { value } of byId('play-function').options) {
        byId('play-function').value = value;
        byId('play-function').dispatchEvent(new Event('change'));
        byId('play-example-run').click();
        for (let turn = 0; turn < 50; turn++) await undefined;
        const isSigned = byId('play-signature').textContent.startsWith(`${value}(`);
        if (!isSigned || !byId('play-example-output').textContent) {
          failed.push(`${value}: ${byId('error').textContent}`);
        }
      }
      return failed;
    });
    assert.deepEqual(failed, []);
  },

  async 'shows every output, and loses nothing, by keyboard'(page) {
    await upload(page, '#play-file', file('table.npy', toNpy(tl.tensor([0, 2, 3, 0], [2, 2]))));
    await expectText(page, '#play-steps', /table\.npy.*float64 \[2, 2\]/);
    await page.select('#play-function', 'linalg.svd');
    await retype(page, '#play-arguments', 'x, { fullMatrices: true }');
    await expectText(page, '#play-outputs', /^u(.|\n)*sfloat64 \[2\](.|\n)*\[3\. 2\.\](.|\n)*vt/);
    await retype(page, '#play-arguments', 'y');
    await expectText(page, '#error', /plain values or x/);
    await press(page, '#play-series');
    await press(page, '#play-undo');
    await expectText(page, '#play-outputs', /vt/);
    for (let i = 0; i < 4; i++) await page.keyboard.press('Enter');
    assert.equal(await page.evaluate(() => document.activeElement.id), 'play-undo');
    await press(page, '#play-redo');
    await expectText(page, '#play-steps', /table\.npy/);
    await upload(page, '#play-file', file('page.npy', '<!doctype html><p>Not found</p>'));
    await expectText(page, '#error', /^page\.npy: .*HTML/);
  },

  async 'plots tables, and keeps the brightness of pictures'(page) {
    await upload(page, '#play-file', file('long.npy', toNpy(tl.randomNormal([5000, 8]))));
    await page.waitForSelector('#play-outputs .uplot');
    const rows = Array.from({ length: 90 }, (_, i) => `${101325 + (i % 7)},${(i % 5) / 1e5}`);
    await upload(page, '#play-file', file('scales.csv', `pressure,leak\n${rows.join('\n')}`));
    await expectText(page, '#play-steps', /scales\.csv/);
    await press(page, '#play-table-recipes button');
    await expectText(page, '#play-steps', /Rolling mean/);
    await expectText(page, '#play-outputs', /pressure.*leak/);
    assert.equal((await page.$$('#play-outputs .uplot')).length, 2, 'each has its own scale');
    await upload(page, '#play-file', file('wide.npy', toNpy(tl.range(0, 4000).reshape([40, 100]))));
    await expectText(page, '#play-outputs', /03999\D*40 rows down/);
    const clear = await page.evaluate(
      () => document.createElement('canvas').toDataURL().split(',')[1],
    );
    await upload(page, '#play-file', file('clear.png', Buffer.from(clear, 'base64')));
    await expectText(page, '#play-steps', /clear\.png.*uint8 \[150, 300, 3\]/);
    assert.deepEqual(await firstPixel(page), [255, 255, 255, 255]);
    await page.select('#play-function', 'mul');
    await retype(page, '#play-arguments', 'x, 0.2');
    assert.deepEqual(await firstPixel(page), [51, 51, 51, 255]);
  },

  async 'on a phone, an error moves nothing, and the result is in view'(page) {
    await page.setViewport({ width: 390, height: 844 });
    const topOf = (selector) =>
      page.$eval(selector, (it) => it.getBoundingClientRect().top + scrollY);
    const before = await topOf('#play-undo');
    await retype(page, '#play-arguments', 'x, 9');
    assert.notEqual(await textOf(page, '#error'), '');
    assert.equal(await topOf('#play-undo'), before);
    assert.ok((await topOf('.picture')) < 650);
  },
});
