// The installed package loads with no configuration, however a page is built and served.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import * as vite from 'vite';
import { ISOLATION, serve } from '../../scripts/serve.mjs';
import { browsers, open } from '../browser/browsers.js';
import { BUNDLERS, buildWithEsbuild } from './bundlers.js';
import { projectWithTarball } from './installed.js';
import { buildNext, startNext } from './next.js';

const { folder } = projectWithTarball();
const DIST = join(folder, 'node_modules/tensorlet/dist');
const CSP = {
  'Content-Security-Policy': "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'",
};
const ENTRIES = ['tensorlet', 'core'];
/** What apps/ needs of each entry, and so all that a page may fetch. */
const BINARIES = { tensorlet: ['tensorlet'], core: ['core', 'products'] };
/** With webpack, the server is given addresses for the browser, and runs the embedded binary. */
const NEXT_SERVER_THREADS = { webpack: 1, turbopack: 2 };

const built = new Map();
function buildOnce(name, build) {
  if (!built.has(name)) built.set(name, build(folder, join(folder, `out-${name}`)));
  return built.get(name);
}

function assertWorks({ relaxedSimd, ...report }, threads) {
  assert.deepEqual(report, { sums: [300], text: 'é', threads });
}

/** Goes by the label in each binary, since a bundler may rename the file. */
function assertFetchedOwnBinaries(entry, requests, fileAt) {
  const paths = requests.map((url) => new URL(url, 'file:').pathname);
  const names = [...new Set(paths)]
    .filter((path) => path.endsWith('.wasm'))
    .map((path) => new WebAssembly.Module(readFileSync(fileAt(path))))
    .map((module) => Buffer.from(WebAssembly.Module.customSections(module, 'tensorlet')[0]))
    .map((label) => `${label}`.match(/ (\w+)/)[1]);
  assert.deepEqual(names.sort(), BINARIES[entry]);
}

for (const { name, launch } of browsers) {
  describe(name, () => {
    let browser;
    before(async () => {
      browser = await launch();
    });
    after(() => browser.close());

    async function reportAt(url, onRequests) {
      const { page, errors } = await open(browser, url);
      const reported = () => page.waitForSelector('body[data-report]', { timeout: 60_000 });
      // In a worker of Firefox 157, `new Worker` now and then never returns, whatever the script.
      if (name === 'Firefox' && url.includes('in=worker'))
        await reported().catch(() => page.reload());
      await reported().catch(() => assert.fail(`no report: ${errors}`));
      const report = JSON.parse(await page.$eval('body', (body) => body.dataset.report));
      const requests = await page.evaluate(() =>
        performance.getEntriesByType('resource').map(({ name }) => name),
      );
      await page.close();
      onRequests?.(requests);
      // Firefox reports what a policy blocked, even if the page caught the error.
      const isExpected = (error) => report.code && error.includes('blocked WebAssembly');
      assert.deepEqual(
        errors.filter((error) => !isExpected(error)),
        [],
      );
      return report;
    }

    async function reportOf(path, options, root = folder) {
      const server = await serve(root, options);
      return reportAt(server.url + path).finally(server.close);
    }

    /** Each entry has threads if the page is isolated, and fetches only its own binaries. */
    async function assertEntriesWork(path, root, headers) {
      for (const entry of ENTRIES) {
        const requests = [];
        const intercept = ({ url }) => void requests.push(url);
        const report = await reportOf(`${path}entry=${entry}`, { headers, intercept }, root);
        assertWorks(report, 'Cross-Origin-Opener-Policy' in headers ? 2 : 1);
        assertFetchedOwnBinaries(entry, requests, (path) => join(root, path));
        assert.doesNotMatch(requests.join(), /embedded/);
      }
    }

    for (const place of ['page', 'worker']) {
      test(`a ${place} with no bundler, under a strict CSP`, async () => {
        await assertEntriesWork(`plain.html?in=${place}&`, folder, CSP);
      });
      test(`an isolated ${place} has threads`, async () => {
        await assertEntriesWork(`plain.html?in=${place}&`, folder, { ...CSP, ...ISOLATION });
      });
    }

    test('an AudioWorklet given a compiled module', async () => {
      for (const entry of ENTRIES) {
        assertWorks(await reportOf(`plain.html?in=worklet&entry=${entry}`), 1);
      }
    });

    test('a CSP that forbids WebAssembly is named, with the remedy', async () => {
      const headers = { 'Content-Security-Policy': "default-src 'self'" };
      const { code, message } = await reportOf('plain.html', { headers });
      assert.equal(code, 'FAILED_PRECONDITION');
      assert.match(message, /add 'wasm-unsafe-eval' to script-src/);
    });

    test('the package on another origin', async (t) => {
      const cdn = await serve(folder, { headers: { 'Access-Control-Allow-Origin': '*' } });
      t.after(cdn.close);
      assertWorks(await reportOf(`plain.html?origin=${cdn.url}`), 1);
      for (const entry of ENTRIES) {
        const path = `plain.html?origin=${cdn.url}&entry=${entry}`;
        assertWorks(await reportOf(path, { headers: ISOLATION }), 2);
      }
    });

    test('a worker that cannot be had leaves one thread', async () => {
      const intercept = ({ url }, response) =>
        url.includes('dist/worker.js') &&
        response.writeHead(404, { 'Content-Type': 'text/javascript' }).end();
      assertWorks(await reportOf('plain.html', { headers: ISOLATION, intercept }), 1);
    });

    test('a wrong .wasm reply names the URL and the remedy', async () => {
      const binary = readFileSync(join(DIST, 'tensorlet.wasm'));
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
        const out = await buildOnce(bundler, build);
        // Parcel writes an import map into the page, which a strict CSP refuses.
        await assertEntriesWork('?', out, { ...(bundler !== 'Parcel' && CSP), ...ISOLATION });
        assertWorks(await reportOf('', {}, out), 1);
      });
    }

    test("a worker in Vite's default format, which carries no binary", async () => {
      const out = await buildOnce('Vite', BUNDLERS.Vite);
      await assertEntriesWork('?in=worker&', out, { ...CSP, ...ISOLATION });
      const sizeOf = (file) => statSync(join(out, 'assets', file)).size;
      const script = readdirSync(join(out, 'assets')).find((it) => it.startsWith('bundled-worker'));
      assert.ok(sizeOf(script) < statSync(join(DIST, 'tensorlet.wasm')).size);
    });

    for (const format of ['esm', 'iife']) {
      test(`an ${format} bundle of esbuild's, with no file beside it`, async () => {
        const out = await buildOnce(format, (from, to) => buildWithEsbuild(from, to, { format }));
        for (const entry of ENTRIES) {
          const headers = { ...CSP, ...ISOLATION };
          assertWorks(await reportOf(`?entry=${entry}`, { headers }, out), 1);
        }
      });
    }

    for (const bundler of ['webpack', 'turbopack']) {
      test(`Next.js with ${bundler}, on the server and in the page`, async (t) => {
        const app = await buildOnce(`next-${bundler}`, (from, to) => buildNext(from, to, bundler));
        const url = await startNext(t, app);
        for (const entry of ENTRIES) {
          const response = await fetch(`${url}/server?entry=${entry}`);
          assertWorks(await response.json(), NEXT_SERVER_THREADS[bundler]);
          const fileAt = (path) => join(app, path.replace('_next', '.next'));
          const check = (requests) => assertFetchedOwnBinaries(entry, requests, fileAt);
          assertWorks(await reportAt(`${url}/?entry=${entry}`, check), 2);
        }
      });
    }

    test('the Vite dev server', async (t) => {
      const options = { host: '127.0.0.1', port: 0, headers: ISOLATION };
      const server = await vite.createServer({ root: folder, logLevel: 'error', server: options });
      t.after(() => server.close());
      await server.listen();
      for (const query of ENTRIES.flatMap((it) => [`entry=${it}`, `in=worker&entry=${it}`])) {
        assertWorks(await reportAt(`${server.resolvedUrls.local[0]}?${query}`), 2);
      }
    });
  });
}
