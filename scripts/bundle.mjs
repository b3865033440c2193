// Bundles js/ into dist/. With --names, the code stays readable.
import { readFileSync } from 'node:fs';
import { transformSync } from 'esbuild';
import { build } from 'rolldown';
import { minify as terser } from 'terser';
import { SHORT_NAMES } from './short-names.mjs';

const minify = !process.argv.includes('--names');
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

/** The other entry points import the main bundle, so that each class exists once. */
const shareBundles = {
  name: 'share-bundles',
  resolveId(path) {
    if (!/^(\.\.\/)+(npy\/)?index\.js$/.test(path)) return null;
    return { id: path.includes('npy') ? './npy.js' : './index.js', external: true };
  },
};

/**
 * The bundler makes the namespace of a module, such as `tl.image`, an object of getters. Ours never
 * change, so plain objects do, once they stand after what they hold.
 */
const plainNamespaces = {
  name: 'plain-namespaces',
  renderChunk(code) {
    const pattern = /^var (\w+) = .*__exportAll\((\{[^}]*\})\);$/gm;
    const objects = [...code.matchAll(pattern)].map(
      ([, name, getters]) => `const ${name} = ${getters.replaceAll('() => ', '')};`,
    );
    return [code.replace(pattern, ''), ...objects].join('\n');
  },
};

/**
 * Terser moves each function that is named once into its namespace, which the bundler's own
 * minifier does not; that one then names variables better. finish-wasm.mjs renames the exports alike.
 */
const shrink = {
  name: 'shrink',
  async renderChunk(code) {
    const renamed = transformSync(code, {
      mangleProps: new RegExp(`^(${[...SHORT_NAMES.keys()].join('|')})$`),
      mangleCache: Object.fromEntries(SHORT_NAMES),
    });
    const compress = { passes: 2, reduce_funcs: false, inline: 1, unsafe_arrows: true };
    return (await terser(renamed.code, { module: true, ecma: 2022, compress, mangle: false })).code;
  },
};

/** Node prints the line that threw an uncaught error, which must not be the whole bundle. */
const shortLines = {
  name: 'short-lines',
  generateBundle(_, chunks) {
    for (const chunk of Object.values(chunks)) {
      chunk.code = chunk.code.replace(/\bthrow\b.*?[;}](?=function |const |var )/g, '\n$&\n');
    }
  },
};

const bundle = (input, plugins = []) => ({
  input,
  plugins: [...plugins, shortLines],
  external: ['./embedded.js', /^node:/],
  makeAbsoluteExternalsRelative: false,
  checks: { pluginTimings: false },
  // What the model loader shares with the main bundle stays there, and not in a third file.
  preserveEntrySignatures: 'allow-extension',
  transform: { target: 'es2022', define: { VERSION: JSON.stringify(version) } },
  output: {
    dir: 'dist',
    chunkFileNames: ({ isDynamicEntry }) => (isDynamicEntry ? 'models.js' : '[name].js'),
    minify,
    comments: false,
  },
});

await build([
  bundle({ index: 'js/index.ts' }, [plainNamespaces, ...(minify ? [shrink] : [])]),
  bundle({ worker: 'js/worker.ts' }),
  bundle({ npy: 'js/npy/index.ts' }, [shareBundles]),
  bundle({ cli: 'js/cli/main.ts' }, [shareBundles]),
]);
