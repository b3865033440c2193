// Prints docs/model-ops.md from the tables of the readers in the built package. `make docs` writes it.
import { readNames, readOps, wrapper } from './generate/ops.mjs';

const BINARY = 'dist/tensorlet.wasm';
const WIDTH = 100;

function paragraph(names) {
  const lines = [''];
  for (const name of [...new Set(names)].sort()) {
    if (lines.at(-1).length + name.length + 3 > WIDTH) lines.push('');
    lines.push(`${lines.pop()} \`${name}\``.trimStart());
  }
  return lines.join('\n');
}

const section = (title, preface, names) =>
  names.length ? `\n## ${title}\n\n${preface}\n\n${paragraph(names)}\n` : '';

const ops = (await readOps(BINARY)).filter(({ flags }) => !(flags & wrapper.OP_IS_OURS));

process.stdout.write(
  [
    `# The ops of each format

\`make docs\` writes this page from the readers' tables. \`tensorlet inspect MODEL\` says whether a
[model](models.md) needs any op, dtype or attribute that is not supported.
`,
    section(
      'TensorFlow',
      'In a SavedModel, a GraphDef or a TF.js model. [Ops](ops.md) has their dtypes and attributes.',
      [...ops.map(({ name }) => name), 'Case', 'StatelessCase'],
    ),
    section(
      "TensorFlow's variables, tables and assets",
      'In a SavedModel, or a TF.js model with an initializer. They become other ops as it loads.',
      await readNames(BINARY, 'resourceOpAt'),
    ),
    section(
      'TensorFlow Lite',
      'The builtin ops, and the custom ones.',
      await readNames(BINARY, 'tfliteOpAt'),
    ),
    section(
      'ONNX',
      "Those of the standard, and of ONNX Runtime's own domain.",
      await readNames(BINARY, 'onnxOpAt'),
    ),
  ].join(''),
);
