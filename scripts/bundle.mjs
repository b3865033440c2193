// Bundles js/ into dist/. With --names, the code stays readable.
import { readFileSync } from 'node:fs';
import { build } from 'rolldown';
import { shortNames } from './short-names.mjs';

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

/** Node prints the line that threw an uncaught error, which must not be the whole bundle. */
const shortLines = {
  name: 'short-lines',
  generateBundle(_, chunks) {
    for (const chunk of Object.values(chunks)) {
      chunk.code = chunk.code.replace(
        /([;}])(function |const [\w$]+=\(|var [\w$]+=class)/g,
        '$1\n$2',
      );
    }
  },
};

const bundle = (input, plugins = []) => ({
  input,
  plugins: [...plugins, shortLines],
  external: ['./embedded.js', /^node:/],
  makeAbsoluteExternalsRelative: false,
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
  bundle({ index: 'js/index.ts' }, minify ? [shortNames] : []),
  bundle({ worker: 'js/worker.ts' }),
  bundle({ npy: 'js/npy/index.ts' }, [shareBundles]),
  bundle({ cli: 'js/cli/main.ts' }, [shareBundles]),
]);
