// Drives the demo, as built into build/demo.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { ISOLATION, serve } from '../../scripts/serve.mjs';
import { browsers, open } from './browsers.js';

export const MARKUP = '<img src=x onerror=alert(1)>';
export const pathOf = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));

/** The server fails every request that matches one of these. */
export const failing = new Set();

function intercept(request, response) {
  return (
    [...failing].some((it) => it.test(request.url)) &&
    !!response.writeHead(503, { 'Content-Type': 'text/javascript' }).end()
  );
}

const folder = mkdtempSync(join(tmpdir(), 'tensorlet-'));
const server = await serve(pathOf('build/demo'), { headers: ISOLATION, intercept });
after(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

export function file(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

export const textOf = (page, selector) => page.$eval(selector, (node) => node.textContent);

export async function expectText(page, selector, pattern) {
  const matches = (at, source) => new RegExp(source).test(document.querySelector(at).textContent);
  await page
    .waitForFunction(matches, { timeout: 30_000 }, selector, pattern.source)
    .catch(async () => {
      assert.fail(
        `${selector} is "${await textOf(page, selector)}", not ${pattern}. ${await textOf(page, '#error')}`,
      );
    });
}

export const upload = async (page, selector, ...paths) =>
  (await page.$(selector)).uploadFile(...paths);

export async function retype(page, selector, text) {
  await page.$eval(selector, (box) => box.select());
  await page.type(selector, `${text}\n`);
}

export async function press(page, selector) {
  await page.focus(selector);
  await page.keyboard.press('Enter');
}

export const colourCount = (page, selector) =>
  page.$eval(selector, (canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(data.buffer)).size;
  });

/** Runs each test of `cases`, by its title, on a fresh page of a part, in each browser. */
export function testPart(part, cases) {
  for (const { name, launch } of browsers) {
    describe(`${part} in ${name}`, () => {
      let browser;
      before(async () => {
        browser = await launch();
      });
      after(() => browser.close());
      for (const [title, body] of Object.entries(cases)) {
        test(title, async (t) => {
          const { page, errors } = await open(browser, `${server.url}#${part}`);
          t.after(() => page.close());
          await page.waitForSelector(`#${part}-part[data-ready]`);
          await body(page, name);
          assert.deepEqual(errors, []);
          assert.equal(await page.$('main img'), null, 'text from a file became markup');
        });
      }
    });
  }
}
