// Models from TensorFlow Lite's converter and schema give the answers of its interpreter.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { usage } from '../support/context.js';
import { checkRuns, loadTflite, TFLITE_CASES } from '../support/tflite.js';

const tl = await createContext();

for (const testCase of TFLITE_CASES.filter(({ runs }) => runs.length)) {
  test(`${testCase.name} gives the interpreter's answers, and again once saved`, async () => {
    const before = usage(tl);
    const graph = await loadTflite(tl, testCase);
    checkRuns(tl, graph, testCase);
    const saved = await tl.loadGraph(graph.save());
    assert.deepEqual([saved.inputs, saved.outputs], [graph.inputs, graph.outputs]);
    checkRuns(tl, saved, testCase);
    graph.dispose();
    saved.dispose();
    assert.deepEqual(usage(tl), before);
  });
}
