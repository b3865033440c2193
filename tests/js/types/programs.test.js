import assert from 'node:assert/strict';
import { test } from 'node:test';
import { complaintsOf } from '../support/typescript.js';

test('the programs in tests/types compile, and their misuses do not', () => {
  assert.deepEqual(complaintsOf('tests/types'), []);
});
