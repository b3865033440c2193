// Bundles js/ into dist/. With --names, the code stays readable.
import { build } from 'esbuild';

await build({
  entryPoints: { index: 'js/index.ts' },
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  target: 'es2022',
  minify: !process.argv.includes('--names'),
  logLevel: 'warning',
});
