// Times a .tflite beside LiteRT.js, which runs only in a page. So both run in Chromium.
import { readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { ISOLATION, serve } from '../../scripts/serve.mjs';
import { browsers, open } from '../../tests/browser/browsers.js';

const MODEL_URL = '/model.tflite';

function describe([name, x]) {
  const data = x.data();
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString('base64');
  return { name, shape: x.shape, type: data.constructor.name, bytes };
}

export async function start() {
  await build({
    entryPoints: ['bench/rivals/litert-page.js'],
    outdir: 'build/litert',
    bundle: true,
    splitting: true,
    format: 'esm',
    external: ['../../dist/index.js'],
    logLevel: 'error',
  });
  writeFileSync(
    'build/litert/index.html',
    '<!doctype html><script type="module" src="litert-page.js"></script>',
  );
  let model;
  const intercept = ({ url }, response) => url === MODEL_URL && response.end(model);
  const server = await serve('.', { headers: ISOLATION, intercept });
  // The page has V8's wider vectors if this process does.
  const isWide = process.execArgv.includes('--experimental-wasm-revectorize');
  const chromium = browsers.find(({ name }) => name === 'Chromium');
  const browser = await chromium.launch(isWide ? ['--js-flags=--wasm-revectorize'] : []);

  async function compare({ path, signature }, feeds) {
    model = readFileSync(path);
    const request = { url: MODEL_URL, signature, inputs: Object.entries(feeds).map(describe) };
    // A context of its own starts with nothing cached or compiled.
    const context = await browser.createBrowserContext();
    try {
      const { page } = await open(context, `${server.url}build/litert/`);
      const load = (engine) =>
        page.evaluate((...args) => globalThis.load(...args), engine, request);
      const loads = [await load('ours'), await load('theirs')];
      return { loads, runs: await page.evaluate(() => globalThis.raceBoth()) };
    } finally {
      await context.close();
    }
  }
  return { compare, close: () => browser.close().then(server.close) };
}
