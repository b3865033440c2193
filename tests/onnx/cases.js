// The cases that generate.py records.

import { mapValues } from '../js/support/context.js';
import { fromBase64, readRecorded } from '../js/support/recorded.js';

const decoded = (record) => mapValues(record, (text) => fromBase64(text));

/** Each has the bytes of its `models`, `inputs` and `outputs`, by name. */
export const onnxCases = () =>
  readRecorded('onnx/cases.json.gz').map((it) => ({
    ...it,
    models: decoded(it.models),
    inputs: decoded(it.inputs),
    outputs: decoded(it.outputs),
  }));
