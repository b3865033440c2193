import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TensorletError } from 'tensorlet';
import { findCases, OWN_CASES } from '../../graphs/cases.js';
import { usage } from './context.js';

export const fixture = (name) => findCases(join(OWN_CASES, name))[0];

/** A folder that goes when the test ends, with a copy of a fixture if one is named. */
export function scratchFolder(t, name) {
  const folder = mkdtempSync(join(tmpdir(), 'tensorlet-'));
  t.after(() => rmSync(folder, { recursive: true }));
  if (name) cpSync(fixture(name).folder, folder, { recursive: true });
  return folder;
}

/** A fixture's files as a browser hands them over. */
export function droppedFiles(name) {
  const { folder } = fixture(name);
  return readdirSync(folder).map((file) => new File([readFileSync(join(folder, file))], file));
}

/** Loads a graph, lends it to `use` inside a tidy, and fails if anything outlives that. */
export async function withGraph(tl, source, use, options) {
  const before = usage(tl);
  const graph = await tl.loadGraph(source, options);
  try {
    tl.tidy(() => void use(graph));
  } finally {
    graph.dispose();
  }
  assert.deepEqual(usage(tl), before, 'memory leaked');
}

export async function assertRefused(tl, source, code, message) {
  const before = usage(tl);
  await assert.rejects(tl.loadGraph(source), (error) => {
    assert.ok(error instanceof TensorletError, error);
    assert.match(error.message, message);
    assert.equal(error.code, code, error.message);
    return true;
  });
  assert.deepEqual(usage(tl), before, 'memory leaked');
}
