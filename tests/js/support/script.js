import { execFileSync } from 'node:child_process';

/**
 * Runs a module in a process of its own, with `createContext` and `gc` in scope, and gives what it
 * passed to `report`. `prelude` runs before the import. A process that stays alive is a failure.
 */
export function runScript(body, prelude = '') {
  const source = `${prelude}
    const { createContext } = await import('tensorlet');
    const report = (value) => console.log(JSON.stringify(value));
    ${body}`;
  const args = ['--expose-gc', '--input-type=module', '--eval', source];
  const cwd = new URL('.', import.meta.url);
  return JSON.parse(execFileSync(process.execPath, args, { cwd, timeout: 300_000 }));
}
