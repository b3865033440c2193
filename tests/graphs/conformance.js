// make conformance CASES=<folder> [ONLY=<regex>] [WHOLE=1]: runs every case under the folder, and
// streams those that say how unless WHOLE is set.
import assert from 'node:assert/strict';
import { createContext, TensorletError } from 'tensorlet';
import { usage } from '../js/support/context.js';
import { checkGraph, findCases, loadCase, OWN_CASES } from './cases.js';

const [root, only = '', whole] = process.argv.slice(2);
const cases = findCases(root || OWN_CASES).filter(({ name }) => new RegExp(only).test(name));
let tl = await createContext();
let failed = 0;

for (const testCase of cases) {
  try {
    const before = usage(tl);
    const graph = await loadCase(tl, testCase);
    checkGraph(tl, graph, whole ? { ...testCase, stream: undefined } : testCase);
    graph.dispose();
    assert.deepEqual(usage(tl), before, 'memory leaked');
  } catch (error) {
    failed++;
    const kind = error instanceof TensorletError ? error.code : error.name;
    console.log(`FAIL ${testCase.name}: ${kind}: ${error.message}`);
    // What one failure leaves behind must not count against the next case.
    tl.dispose();
    tl = await createContext();
  }
}

tl.dispose();
console.log(`${cases.length - failed} passed, ${failed} failed`);
process.exitCode = failed || !cases.length ? 1 : 0;
