// A project outside the checkout, with the package installed as a user would have it.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The path of something that tests/hosts/package.json installs. */
export const dependency = (path) => join(ROOT, 'tests/hosts/node_modules', path);

export const run = (command, args, cwd, env) =>
  execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe', timeout: 20 * 60_000 });

export function emptyProject() {
  const folder = mkdtempSync(join(tmpdir(), 'tensorlet-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  return folder;
}

/** Gives the project's folder, which has a copy of apps/, and the tarball's path. */
export function projectWithTarball() {
  const folder = emptyProject();
  const args = ['pack', '--ignore-scripts', '--silent', '--pack-destination', folder];
  const tarball = join(folder, run('npm', args, ROOT).trim().split('\n').at(-1));
  run('npm', ['install', '--offline', tarball], folder);
  cpSync(new URL('apps', import.meta.url), folder, { recursive: true });
  return { folder, tarball };
}
