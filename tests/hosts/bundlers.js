// Each builds the page of apps/ from `folder` into `out`, with no setting for Tensorlet's sake.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import esbuild from 'esbuild';
import * as vite from 'vite';
import webpack from 'webpack';
import { dependency, run } from './installed.js';

function withPage(folder, out) {
  cpSync(join(folder, 'index.html'), join(out, 'index.html'));
  return out;
}

export async function buildWithEsbuild(folder, out, options) {
  const entryPoints = [join(folder, 'bundled.js')];
  await esbuild.build({ entryPoints, bundle: true, outdir: out, logLevel: 'error', ...options });
  return withPage(folder, out);
}

/** These leave the binaries and the worker in `out`, which they return. */
export const BUNDLERS = {
  async Vite(folder, out) {
    await vite.build({ root: folder, logLevel: 'error', build: { outDir: out } });
    return out;
  },
  async webpack(folder, out) {
    const stats = await promisify(webpack)({
      mode: 'production',
      context: folder,
      entry: './bundled.js',
      output: { path: out, filename: 'bundled.js' },
      performance: false,
    });
    assert.ok(!stats.hasErrors() && !stats.hasWarnings(), stats.toString());
    return withPage(folder, out);
  },
  Parcel(folder, out) {
    const args = ['build', 'index.html', '--dist-dir', out, '--no-autoinstall', '--no-cache'];
    run(dependency('.bin/parcel'), args, folder);
    return out;
  },
  'esbuild and copied files'(folder, out) {
    const filter = (path) => /(dist|modules|\.wasm|worker\.js)$/.test(path);
    cpSync(join(folder, 'node_modules/tensorlet/dist'), out, { recursive: true, filter });
    return buildWithEsbuild(folder, out, { format: 'esm', splitting: true });
  },
};
