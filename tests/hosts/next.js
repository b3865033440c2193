// Builds and serves apps/next.
import { spawn } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { dependency, run } from './installed.js';

const NEXT = dependency('next/dist/bin/next');
/** Next would otherwise report its use, and ask the registry about the lock file. */
const env = { ...process.env, NEXT_TELEMETRY_DISABLED: '1', NEXT_IGNORE_INCORRECT_LOCKFILE: '1' };

/** Makes a project in `app`, which it returns. `bundler` is 'webpack' or 'turbopack'. */
export function buildNext(folder, app, bundler) {
  cpSync(join(folder, 'next'), app, { recursive: true });
  for (const path of ['package.json', 'entries.js', 'exercise.js', 'node_modules/tensorlet']) {
    cpSync(join(folder, path), join(app, path), { recursive: true });
  }
  for (const name of ['next', 'react', 'react-dom']) {
    symlinkSync(dependency(name), join(app, 'node_modules', name));
  }
  run(process.execPath, [NEXT, 'build', `--${bundler}`], app, env);
  return app;
}

/** Gives the address of a server that ends with the test. */
export async function startNext(t, app) {
  const args = [NEXT, 'start', '--hostname', '127.0.0.1', '--port', '0'];
  const server = spawn(process.execPath, args, {
    cwd: app,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  t.after(() => server.kill());
  for await (const line of createInterface(server.stdout)) {
    const [url] = line.match(/http:\/\/127\.0\.0\.1:\d+/) ?? [];
    if (url) return url;
  }
  throw new Error('next start ended with no address');
}
