// Generated files that are committed are current.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

const cwd = new URL('../..', import.meta.url);
const read = (path) => readFileSync(new URL(path, cwd), 'utf8');

test('docs/ops.md is what the op table says; `make docs` renews it', () => {
  const generated = execFileSync(process.execPath, ['scripts/op-reference.mjs'], { cwd });
  assert.ok(read('docs/ops.md') === String(generated));
});

test("docs/model-ops.md is what the readers' tables say", () => {
  const generated = execFileSync(process.execPath, ['scripts/model-op-reference.mjs'], { cwd });
  assert.ok(read('docs/model-ops.md') === String(generated));
});

test('neither the coefficients nor scripts/fit-coefficients.py have changed since it last ran', () => {
  const written = ['h', 'c'].map((suffix) => `src/kernels/elementwise/coefficients.${suffix}`);
  const text = ['scripts/fit-coefficients.py', ...written].map(read).join('');
  const digest = createHash('sha256').update(text.replace(/\s/g, '')).digest('hex');
  assert.equal(digest, read('scripts/fit-coefficients.sha256').trim());
});

test('neither the Unicode tables nor scripts/unicode-tables.py have changed since it last ran', () => {
  const text = ['scripts/unicode-tables.py', 'modules/strings/unicode_tables.c'].map(read).join('');
  const digest = createHash('sha256').update(text.replace(/\s/g, '')).digest('hex');
  assert.equal(digest, read('scripts/unicode-tables.sha256').trim());
});
