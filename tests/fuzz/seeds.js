// Writes the inputs that the fuzz targets start from: node seeds.js OUT [FOLDER OF GRAPHS...]
// Every recorded op case goes to OUT/builder, and every small model to the folder of its format.
import { cpSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createContext } from 'tensorlet';
import { ATTR_KINDS, DTYPES } from '../../scripts/enums.mjs';
import { runtimeOf } from '../js/support/context.js';
import { readRecorded, recordedCases } from '../js/support/recorded.js';
import { TFLITE_CASES } from '../js/support/tflite.js';
import { onnxCases } from '../onnx/cases.js';
import { packSavedModel } from './saved-model-seed.js';

const LARGEST_GRAPH = 40_000;
/** Of dtype and dimensions: three values that match none, and three to put in their place. */
const NO_CHANGES = [255, 255, 255, 11, 0, 1];
const KIND = Object.fromEntries(ATTR_KINDS.map((name, value) => [name, value]));

const wide = (array) => [128, ...new Uint8Array(array.buffer)];
const integer = (value) =>
  Math.abs(value) < 128 ? [value & 255] : wide(BigInt64Array.of(BigInt.asIntN(64, BigInt(value))));
const text = (string) => [Buffer.byteLength(string), ...Buffer.from(string)];

function tensor([dtype, shape, data]) {
  const sized = (bytes) => [...integer(bytes.length), ...bytes];
  const elements =
    dtype === 'string'
      ? data.flatMap((it) => sized(Buffer.from(it, 'base64')))
      : [...Buffer.from(data, 'base64')];
  return [DTYPES.indexOf(dtype), shape.length].concat(shape.flatMap(integer), sized(elements));
}

function attribute(kind, value) {
  if (kind === KIND.type) return [DTYPES.indexOf(value)];
  if (kind === KIND.float) return wide(Float64Array.of(value));
  if (kind === KIND.floats)
    return [value.length, ...value.flatMap((it) => wide(Float64Array.of(it)))];
  if (kind === KIND.string) return text(value);
  if (kind === KIND.strings) return text(value.map((it) => `${it}\0`).join(''));
  return Array.isArray(value)
    ? [value.length, ...value.flatMap((it) => integer(Number(it)))]
    : integer(Number(value));
}

const [out, ...graphFolders] = process.argv.slice(2);
rmSync(out, { recursive: true, force: true });
for (const target of ['builder', 'graphdef', 'savedmodel', 'tflite', 'onnx'])
  mkdirSync(join(out, target), { recursive: true });

const tl = await createContext();
for (const [op, cases] of recordedCases()) {
  try {
    tl.op(op, Array(99));
  } catch {
    // The call was only to have its signature read.
  }
  const known = runtimeOf(tl).signatures.get(op).attrs;
  for (const [n, { inputs, attrs }] of cases.entries()) {
    const header = [
      ...text(op),
      n % 3 ? 0 : 255,
      n % 2,
      n % 4 === 3 ? (7 * n) % 100 : 0,
      ...NO_CHANGES,
      inputs.length,
    ];
    const settings = Object.entries(attrs).flatMap(([name, value]) => {
      const { index = 15, kind } = known.get(name) ?? {};
      return index < 15 ? [index, ...attribute(kind, value)] : [];
    });
    writeFileSync(
      join(out, 'builder', `${op}-${n}`),
      Uint8Array.from(header.concat(...inputs.map(tensor), settings)),
    );
  }
}

for (const [n, { graph }] of readRecorded('oracle/control-flow.json.gz').entries()) {
  writeFileSync(join(out, 'graphdef', `control-flow-${n}`), graph, 'base64');
}

for (const { name, model } of TFLITE_CASES) writeFileSync(join(out, 'tflite', name), model);

for (const [n, { models }] of onnxCases().entries()) {
  for (const [variant, model] of Object.entries(models))
    writeFileSync(join(out, 'onnx', `${n}-${variant}`), model);
}

for (const folder of graphFolders) {
  for (const name of readdirSync(folder, { recursive: true })) {
    if (name.endsWith('saved_model.pb')) {
      const seed = packSavedModel(join(folder, dirname(name)));
      writeFileSync(join(out, 'savedmodel', name.replaceAll('/', '-')), seed);
      continue;
    }
    if (!name.endsWith('.pb') || statSync(join(folder, name)).size > LARGEST_GRAPH) continue;
    cpSync(join(folder, name), join(out, 'graphdef', name.replaceAll('/', '-')));
  }
}
