// The examples in the doc comments, which show a valid call of every function.
import { readdirSync, readFileSync } from 'node:fs';

const ROOT = new URL('../../../', import.meta.url);
const AsyncFunction = (async () => {}).constructor;

export const read = (path) => readFileSync(new URL(path, ROOT), 'utf8');

export const filesIn = (folder, ending) =>
  readdirSync(new URL(folder, ROOT), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);

/** The TypeScript of the core's functions and of the modules. */
export const functionFiles = () => [
  ...filesIn('js/functions', '.ts'),
  ...filesIn('modules', '.ts'),
];

export const examplesIn = (file) =>
  [...read(file).matchAll(/@example\n(.*?)\*\//gs)].map(([, text]) =>
    text.replace(/^ *\* ?/gm, ''),
  );

export const evaluate = (code, scope) =>
  new AsyncFunction(...Object.keys(scope), `{\n${code}\n}`)(...Object.values(scope));

/** Runs the examples of the everyday functions, and shows `visit` each synchronous call first. */
export async function visitExampleCalls(tl, visit) {
  const watched = (group) =>
    Object.fromEntries(
      Object.entries(group).map(([name, member]) => {
        if (typeof member === 'object') return [name, watched(member)];
        if (typeof member !== 'function') return [name, member];
        const call = (...args) => {
          if (!name.endsWith('Async')) visit(name, member, args);
          return member(...args);
        };
        return [name, call];
      }),
    );
  const scope = { tl: watched(tl), console: { log() {} } };
  for (const code of functionFiles()
    .filter((file) => !/graphs|models/.test(file))
    .flatMap(examplesIn))
    await evaluate(code, scope);
}
