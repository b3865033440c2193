// The cases that generate.py records.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

const decoded = (record) =>
  Object.fromEntries(
    Object.entries(record).map(([name, text]) => [
      name,
      Uint8Array.from(Buffer.from(text, 'base64')),
    ]),
  );

/** Each has the bytes of its `models`, `inputs` and `outputs`, by name. */
export const onnxCases = () =>
  JSON.parse(gunzipSync(readFileSync(new URL('cases.json.gz', import.meta.url)))).map((it) => ({
    ...it,
    models: decoded(it.models),
    inputs: decoded(it.inputs),
    outputs: decoded(it.outputs),
  }));
