// The installed package loads with no configuration, however a page is built and served.
import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { promisify } from 'node:util';
import esbuild from 'esbuild';
import * as vite from 'vite';
import webpack from 'webpack';
import { ISOLATION, serve } from '../../scripts/serve.mjs';
import { browsers, open } from '../browser/browsers.js';
import { projectWithTarball } from './installed.js';

const { folder } = projectWithTarball();
const CSP = {
  'Content-Security-Policy': "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'",
};
const entry = join(folder, 'bundled.js');

/** Each builds into `out`, and gives the threads that an isolated page then has. */
const BUNDLERS = {
  async vite(out) {
    await vite.build({ root: folder, logLevel: 'error', build: { outDir: out } });
    return 2;
  },
  async webpack(out) {
    const output = { path: out, filename: 'bundled.js' };
    const stats = await promisify(webpack)({
      mode: 'production',
      context: folder,
      entry,
      output,
      performance: false,
    });
    assert.ok(!stats.hasErrors() && !stats.hasWarnings(), stats.toString());
    cpSync(join(folder, 'index.html'), join(out, 'index.html'));
    return 2;
  },
  async esbuild(out, format = 'esm') {
    await esbuild.build({
      entryPoints: [entry],
      bundle: true,
      format,
      outdir: out,
      logLevel: 'error',
    });
    cpSync(join(folder, 'index.html'), join(out, 'index.html'));
    return 1;
  },
  'esbuild-iife': (out) => BUNDLERS.esbuild(out, 'iife'),
};
const built = new Map();

for (const { name, launch } of browsers) {
  describe(name, () => {
    let browser;
    before(async () => {
      browser = await launch();
    });
    after(() => browser.close());

    async function reportAt(url) {
      const { page, errors } = await open(browser, url);
      await page
        .waitForSelector('body[data-report]', { timeout: 60_000 })
        .catch(() => assert.fail(`no report: ${errors}`));
      const report = JSON.parse(await page.$eval('body', (body) => body.dataset.report));
      await page.close();
      assert.deepEqual(errors, []);
      return report;
    }

    async function reportOf(path, options, root = folder) {
      const server = await serve(root, options);
      return reportAt(server.url + path).finally(server.close);
    }

    function assertWorks({ relaxedSimd, ...report }, threads) {
      assert.deepEqual(report, { sums: [300], text: 'é', threads });
    }

    for (const place of ['page', 'worker']) {
      test(`a ${place} with no bundler, under a strict CSP`, async () => {
        assertWorks(await reportOf(`plain.html?in=${place}`, { headers: CSP }), 1);
      });
      test(`an isolated ${place} has threads`, async () => {
        const headers = { ...CSP, ...ISOLATION };
        assertWorks(await reportOf(`plain.html?in=${place}`, { headers }), 2);
      });
    }

    test('an AudioWorklet given a compiled module', async () => {
      assertWorks(await reportOf('plain.html?in=worklet'), 1);
    });

    test('the package on another origin', async (t) => {
      const cdn = await serve(folder, { headers: { 'Access-Control-Allow-Origin': '*' } });
      t.after(cdn.close);
      assertWorks(await reportOf(`plain.html?origin=${cdn.url}`), 1);
      assertWorks(await reportOf(`plain.html?origin=${cdn.url}`, { headers: ISOLATION }), 2);
    });

    test('a worker that cannot be had leaves one thread', async () => {
      const intercept = ({ url }, response) =>
        url.includes('dist/worker.js') &&
        response.writeHead(404, { 'Content-Type': 'text/javascript' }).end();
      assertWorks(await reportOf('plain.html', { headers: ISOLATION, intercept }), 1);
    });

    test('a wrong .wasm reply names the URL and the remedy', async () => {
      const binary = readFileSync(join(folder, 'node_modules/tensorlet/dist/tensorlet.wasm'));
      binary.write('9', binary.lastIndexOf(' tensorlet.wasm') - 5);
      for (const [status, body, cause] of [
        [404, '', /404/],
        [200, '<!doctype html>', /HTML/],
        [200, binary, /version 9/],
      ]) {
        const intercept = ({ url }, response) =>
          url.endsWith('.wasm') && response.writeHead(status).end(body);
        const { name: kind, message } = await reportOf('plain.html', { intercept });
        assert.equal(kind, 'TensorletError');
        assert.match(message, cause);
        assert.match(message, /^http:.*\.wasm .*wasm option/);
      }
    });

    for (const [bundler, build] of Object.entries(BUNDLERS)) {
      test(`a page built with ${bundler}`, async () => {
        const out = join(folder, `out-${bundler}`);
        if (!built.has(bundler)) built.set(bundler, await build(out));
        assertWorks(
          await reportOf('', { headers: { ...CSP, ...ISOLATION } }, out),
          built.get(bundler),
        );
        assertWorks(await reportOf('', {}, out), 1);
      });
    }

    test('the Vite dev server', async (t) => {
      const options = { host: '127.0.0.1', port: 0, headers: ISOLATION };
      const server = await vite.createServer({ root: folder, logLevel: 'error', server: options });
      t.after(() => server.close());
      await server.listen();
      assertWorks(await reportAt(server.resolvedUrls.local[0]), 2);
    });
  });
}
