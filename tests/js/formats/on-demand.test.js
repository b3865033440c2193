// Each model in a fresh context of `tensorlet/core`, where only `loadGraph` links what it needs. A
// module that a reader or a plan takes for granted shows here, and nowhere else.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext as createComplete } from 'tensorlet';
import { createContext } from 'tensorlet/core';
import { onnx, streams, tensorflow, tflite } from 'tensorlet/modules';
import { findCases, loadCase, OWN_CASES, readTensors, SAVED_MODELS } from '../../graphs/cases.js';
import { onnxCases } from '../../onnx/cases.js';
import { readTensor } from '../../onnx/protobuf.js';
import { mapValues } from '../support/context.js';
import { decode, fromBase64, readRecorded } from '../support/recorded.js';
import { joinPieces, pushAll } from '../support/streams.js';
import { decodeAll, loadTflite, TFLITE_CASES } from '../support/tflite.js';

const complete = await createComplete({ threads: 1 });

/** `results` loads a model in a context, and gives its outputs. */
async function assertAsComplete(label, use, results) {
  const tl = await createContext({ use, threads: 1 });
  const valuesIn = async (context) =>
    mapValues(await results(context), (y) => [y.dtype, y.shape, y.data()]);
  try {
    assert.deepEqual(await valuesIn(tl), await valuesIn(complete));
  } catch (cause) {
    throw new Error(`${label}: ${cause.message}`, { cause });
  } finally {
    tl.dispose();
  }
}

test('GraphDefs, TF.js models and SavedModels', async () => {
  for (const it of [OWN_CASES, SAVED_MODELS].flatMap(findCases).filter(({ steps }) => !steps)) {
    await assertAsComplete(it.name, [tensorflow], async (tl) =>
      (await loadCase(tl, it)).run(readTensors(tl, it, it.inputs), Object.keys(it.outputs)),
    );
  }
});

test('streams of sequence models', async () => {
  const cases = Object.entries(readRecorded('streams/cases.json.gz'));
  for (const [name, { graph, fetches, runs }] of cases.filter(([, it]) => !it.refused)) {
    await assertAsComplete(name, [tensorflow, streams], async (tl) => {
      const stream = (await tl.loadGraph(fromBase64(graph))).stream({ axes: { x: 1 }, fetches });
      const x = decode(tl, runs[0][0]);
      return joinPieces(
        tl,
        stream,
        pushAll(stream, 'x', x, 1, () => 7),
      );
    });
  }
});

test('TensorFlow Lite', async () => {
  for (const it of TFLITE_CASES.filter(({ runs }) => runs.length)) {
    await assertAsComplete(it.name, [tflite], async (tl) =>
      (await loadTflite(tl, it)).run(decodeAll(tl, it.runs[0][0])),
    );
  }
});

test('ONNX', async () => {
  for (const { name, models, inputs } of onnxCases().filter(({ models }) => models.known)) {
    await assertAsComplete(name, [onnx], async (tl) =>
      (await tl.loadGraph(models.known)).run(mapValues(inputs, (bytes) => readTensor(tl, bytes))),
    );
  }
});
