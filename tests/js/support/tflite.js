// Reads the models that tests/graphs/tflite/generate.py recorded, and checks their answers.
import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { assertClose, mapValues } from './context.js';
import { assertSame, decode, fromBase64, readRecorded } from './recorded.js';

const FILE = process.env.TFLITE_CASES
  ? pathToFileURL(process.env.TFLITE_CASES)
  : 'graphs/tflite/cases.json.gz';

export const TFLITE_CASES = readRecorded(FILE).map((entry) => ({
  ...entry,
  model: fromBase64(entry.model),
}));

export const tfliteCase = (wanted) => TFLITE_CASES.find(({ name }) => name === wanted);

export const loadTflite = (tl, { model, signature }) => tl.loadGraph(model, { signature });

export const decodeAll = (tl, encoded) => mapValues(encoded, (it) => decode(tl, it));

function checkOutput(actual, expected, { quantization }, { share, steps }) {
  assert.deepEqual([actual.dtype, actual.shape], [expected.dtype, expected.shape]);
  if (quantization) return assertClose(actual.data(), expected.data(), steps);
  if (!/^(float|complex)/.test(expected.dtype)) return assertSame(actual, expected);
  const largest = expected.data().reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  assertClose(actual.data(), expected.data(), share * largest);
}

function problemsOf(tl, graph, testCase, runs, run) {
  graph.reset();
  const problems = [];
  for (const [turn, [inputs, outputs]] of runs.entries()) {
    tl.tidy(() => {
      const results = run(decodeAll(tl, inputs));
      const expected = decodeAll(tl, outputs);
      assert.deepEqual(Object.keys(results).sort(), Object.keys(expected).sort());
      for (const port of graph.outputs) {
        try {
          checkOutput(results[port.name], expected[port.name], port, testCase);
        } catch (error) {
          problems.push(`run ${turn}, '${port.name}': ${error.message}`);
        }
      }
    });
  }
  return problems;
}

/**
 * Runs a fresh model on each of the case's inputs in turn. Where the answers of both of the
 * interpreter's back ends were recorded, it must give all those of one.
 */
export function checkRuns(tl, graph, testCase, run = (feeds) => graph.run(feeds)) {
  const backEnds = [testCase.runs, testCase.xnnpackRuns].filter(Boolean);
  const problems = backEnds.map((runs) => problemsOf(tl, graph, testCase, runs, run));
  assert.ok(
    problems.some(({ length }) => !length),
    problems.flat().join('\n'),
  );
}
