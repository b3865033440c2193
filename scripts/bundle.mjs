// Bundles js/ into dist/. With --names, the code stays readable.
import { existsSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const common = {
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  target: 'es2022',
  minify: !process.argv.includes('--names'),
  define: { VERSION: JSON.stringify(version) },
  external: ['./embedded.js', 'node:*'],
  logLevel: 'warning',
};

/** The other entry points import the main bundle, so that each class exists once. */
const shareBundles = {
  name: 'share-bundles',
  setup(bundler) {
    bundler.onResolve({ filter: /^(\.\.\/)+(npy\/)?index\.js$/ }, ({ path }) => ({
      path: path.includes('npy') ? './npy.js' : './index.js',
      external: true,
    }));
  },
};

await build({ ...common, entryPoints: { index: 'js/index.ts', worker: 'js/worker.ts' } });
await build({
  ...common,
  entryPoints: Object.fromEntries(
    Object.entries({ npy: 'js/npy/index.ts', cli: 'js/cli/main.ts' }).filter(([, file]) =>
      existsSync(file),
    ),
  ),
  plugins: [shareBundles],
});
