// The headline cases in each browser, beside TF.js wasm, jax-js and numpy-ts.
import { writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { ISOLATION, serve } from '../scripts/serve.mjs';
import { browsers, open } from '../tests/browser/browsers.js';

await build({
  entryPoints: ['bench/in-browser.js'],
  outdir: 'build/bench',
  bundle: true,
  format: 'esm',
  external: ['../../dist/index.js', 'fs', 'path', 'os', 'perf_hooks', 'worker_threads', 'node:*'],
  // Isolation gives a fine clock; with no Worker, jax-js stays on one thread like the others.
  banner: { js: 'delete globalThis.Worker;' },
  logLevel: 'error',
});
writeFileSync(
  'build/bench/index.html',
  '<!doctype html><script type="module" src="in-browser.js"></script>',
);

const server = await serve('.', { headers: ISOLATION });
for (const { launch } of browsers) {
  const browser = await launch();
  const { page } = await open(browser, `${server.url}build/bench/`);
  console.log(`\n${await browser.version()}\n${await page.evaluate('runHeadlineCases()')}`);
  await browser.close();
}
server.close();
