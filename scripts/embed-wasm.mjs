// Writes dist/embedded.js, which holds the binary that runs everywhere.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

await build({
  entryPoints: ['js/wasm/embedded.ts'],
  outdir: 'dist',
  format: 'esm',
  minify: true,
  define: { BINARY: JSON.stringify(readFileSync('dist/tensorlet.wasm', 'base64')) },
});
