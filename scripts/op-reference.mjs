// Prints docs/ops.md from the op table in the built package. `make docs` writes it.
import { readFileSync } from 'node:fs';
import { createContext } from '../dist/index.js';
import { ATTR_KINDS, DTYPES, TENSOR_DTYPES } from './enums.mjs';

const named = (pattern) => DTYPES.filter((name) => pattern.test(name));
const GROUPS = {
  any: TENSOR_DTYPES,
  integers: named(/int/),
  floats: named(/float/),
  complex: named(/complex/),
};
const KINDS = ATTR_KINDS.map((kind) => kind.replace('type', 'dtype').replace('func', 'function'));
const FIRST_TYPE = 32;
const LIST = 64;
const OURS = 1 << 8;

const { exports, heap } = (await createContext())[Symbol.for('tensorlet.runtime')];

// The binary does not hold the names of inputs, so they come from the preprocessed tables.
const tables = readFileSync(new URL('../build/generated/op_tables.i', import.meta.url), 'utf8');
const inputNames = new Map(
  tables
    .split(/\.name = \(?(?=")/)
    .map((entry) => [
      entry.split('"')[1],
      [...entry.matchAll(/INPUT_NAMED "(\w+)"/g)].map(([, name]) => name),
    ]),
);

function dtypesOf(allowed) {
  let names = DTYPES.filter((_, code) => allowed & (1 << code));
  for (const [group, members] of Object.entries(GROUPS)) {
    if (!members.every((name) => names.includes(name))) continue;
    names = names.flatMap((name) =>
      name === members[0] ? group : members.includes(name) ? [] : name,
    );
  }
  return names.includes('any') ? 'any' : names.join(', ');
}

function attribute([name, code, optional, number, choices]) {
  const kind = KINDS[code];
  const options = choices.split('|');
  const fallback =
    { bool: String(!!number), int: number, float: number, dtype: DTYPES[number] }[kind] ?? '';
  const value = choices ? options[number] : fallback;
  return `\`${name}\`: ${choices ? options.filter(Boolean).join(' / ') : kind}${!optional ? '' : value === '' ? ' (optional)' : ` = ${value}`}`;
}

function row([name, , , outputNames, inputs, outputs, types, attrs]) {
  const typeOf = (type) =>
    type < FIRST_TYPE ? DTYPES[type] : (types[type - FIRST_TYPE]?.[0] ?? 'any');
  const list = (args, names) =>
    args.map((arg, i) => `${names[i]}${arg & LIST ? '…' : ''}: ${typeOf(arg & ~LIST)}`).join(', ');
  const dtypes = types.map(
    ([type, allowed, fallback]) =>
      `\`${type}\`: ${dtypesOf(allowed)}${fallback ? ` (default ${DTYPES[fallback]})` : ''}`,
  );
  return `| \`${name}\` | ${list(inputs, inputNames.get(name))} | ${list(outputs, outputNames.split('|'))} | ${[...dtypes, ...attrs.map(attribute)].join('; ')} |`;
}

const ops = [];
for (let def = exports.opAt(0); def; def = exports.opAt(ops.length)) {
  ops.push(JSON.parse(heap.text(exports.describeOp(def))));
}
ops.sort(([a], [b]) => (a < b ? -1 : 1));
const table = (group) =>
  ['| Op | Inputs | Outputs | Attributes |', '| --- | --- | --- | --- |', ...group.map(row)].join(
    '\n',
  );
const ours = ops.filter(([, , flags]) => flags & OURS);
const theirs = ops.filter((op) => !ours.includes(op));

console.log(`# Op reference

Generated from the op table by \`make docs\`. Call these with \`tl.op\`, or the op builder in C;
[functions.md](functions.md) says how, and where values differ from TensorFlow's. An ellipsis marks
a list. Control flow and tensor lists run only inside a graph.

## TensorFlow's and TF.js's ops (${theirs.length})

${table(theirs)}

## Tensorlet's own ops (${ours.length})

These stand behind the everyday and [dashboard](dashboards.md) functions.

${table(ours)}`);
