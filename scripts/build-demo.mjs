// Builds the demo into build/demo: static files, with the package beside them as it is published.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const OUT = 'build/demo';
const PACKAGE = { tensorlet: './tensorlet/index.js', 'tensorlet/npy': './tensorlet/npy.js' };

rmSync(OUT, { recursive: true, force: true });
cpSync('dist', `${OUT}/tensorlet`, { recursive: true, filter: (path) => !path.endsWith('types') });
for (const file of ['index.html', 'icon.svg']) cpSync(`web/${file}`, `${OUT}/${file}`);

await build({
  entryPoints: {
    main: 'web/main.ts',
    'speed-worker': 'web/speed/worker.ts',
    style: 'web/style.css',
  },
  outdir: OUT,
  bundle: true,
  format: 'esm',
  define: { PIPELINE_SOURCE: JSON.stringify(readFileSync('web/live/pipeline.ts', 'utf8')) },
  plugins: [
    {
      name: 'package-beside',
      setup: (bundler) =>
        bundler.onResolve({ filter: /^tensorlet/ }, ({ path }) => ({
          path: PACKAGE[path],
          external: true,
        })),
    },
  ],
  logLevel: 'warning',
});
