import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

test('docs/ops.md is what the op table says; `make docs` renews it', () => {
  const cwd = new URL('../..', import.meta.url);
  const generated = execFileSync(process.execPath, ['scripts/op-reference.mjs'], { cwd });
  assert.ok(readFileSync(new URL('docs/ops.md', cwd)).equals(generated));
});
