import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import * as npy from 'tensorlet/npy';
import { read } from './support/examples.js';

const page = read('docs/reference.md');

test('docs/reference.md is current: run make docs', () => {
  const cwd = new URL('../../', import.meta.url);
  const generated = execFileSync(process.execPath, ['scripts/function-reference.mjs'], { cwd });
  assert.ok(String(generated) === page);
});

test('the reference has a signature, a sentence and an example for every function', async () => {
  const namesIn = (group, prefix) =>
    Object.entries(group).flatMap(([name, member]) => {
      if (typeof member === 'function') return prefix + name;
      return typeof member === 'object' ? namesIn(member, `${name}.`) : [];
    });
  const complete = page.matchAll(/^### (.*)\n\n`.*\(.*\)`\n\n.+\n\n```js/gm);
  const documented = new Set(Array.from(complete, ([, name]) => name));
  const names = ['createContext', ...namesIn(await createContext(), ''), ...Object.keys(npy)];
  assert.deepEqual(
    names.filter((name) => !documented.has(name)),
    [],
  );
});
