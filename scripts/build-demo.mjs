// Builds the demo into build/demo: static files, for any server.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { catalogueSource } from './demo-catalogue.mjs';

const OUT = 'build/demo';
/** Each is bundled by itself, and so holds only what it uses of the package. */
const SCRIPTS = {
  main: 'web/main.ts',
  live: 'web/live/view.ts',
  playground: 'web/playground/view.ts',
  inspector: 'web/inspector/view.ts',
  speed: 'web/speed/view.ts',
  'speed-worker': 'web/speed/worker.ts',
  style: 'web/style.css',
};

/** The bodies of the functions that a file exports, by name, for the page to show. */
function bodiesIn(path) {
  const functions = readFileSync(path, 'utf8').matchAll(/^export function (\w+).*\n(.*\n)*?\}/gm);
  const bodyOf = (text) =>
    text
      .split('\n')
      .slice(1, -1)
      .map((line) => line.slice(2))
      .join('\n');
  return Object.fromEntries(Array.from(functions, ([text, name]) => [name, bodyOf(text)]));
}

const catalogue = {
  name: 'catalogue',
  setup(bundler) {
    bundler.onResolve({ filter: /\/catalogue\.js$/ }, ({ path }) => ({
      path,
      namespace: 'catalogue',
    }));
    bundler.onLoad({ filter: /./, namespace: 'catalogue' }, () => ({
      contents: catalogueSource(),
      resolveDir: 'web',
    }));
  },
};

rmSync(OUT, { recursive: true, force: true });
// The package looks for its binaries and its worker beside the script that it is bundled into.
const isServed = (path) =>
  /^dist(\/modules.*(?<!\.js|\.map)|\/core.*\.wasm|\/worker\.js)?$/.test(path);
cpSync('dist', OUT, { recursive: true, filter: isServed });
for (const file of ['index.html', 'icon.svg']) cpSync(`web/${file}`, `${OUT}/${file}`);

for (const [name, path] of Object.entries(SCRIPTS)) {
  await build({
    entryPoints: { [name]: path },
    outdir: OUT,
    chunkNames: `${name}-[name]-[hash]`,
    bundle: true,
    splitting: true,
    minify: true,
    sourcemap: true,
    format: 'esm',
    external: ['./embedded.js'],
    define: {
      PIPELINE_SOURCE: JSON.stringify(bodiesIn('web/live/pipeline.ts').openStream),
      RECIPE_SOURCES: JSON.stringify(bodiesIn('web/playground/recipes.ts')),
    },
    plugins: [catalogue],
    logLevel: 'warning',
  });
}

// The page shows what it fetched, so it is served compressed, as a real site would be.
for (const file of readdirSync(OUT, { recursive: true }).filter((it) => /\.(js|wasm)$/.test(it))) {
  writeFileSync(`${OUT}/${file}.gz`, gzipSync(readFileSync(`${OUT}/${file}`)));
}
