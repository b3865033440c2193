// Prints docs/ops.md from the op table in the built package. `make docs` writes it.
import { ATTR_KINDS, DTYPES, TENSOR_DTYPES } from './enums.mjs';
import { readOps, wrapper } from './generate/ops.mjs';

const named = (pattern) => DTYPES.filter((name) => pattern.test(name));
const GROUPS = {
  any: TENSOR_DTYPES,
  integers: named(/int/),
  floats: named(/float/),
  complex: named(/complex/),
};
const KINDS = ATTR_KINDS.map((kind) => kind.replace('type', 'dtype').replace('func', 'function'));
const { FIRST_TYPE, OP_IS_OURS } = wrapper;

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

function attribute({ name, kind: code, optional, number, choices }) {
  const kind = KINDS[code];
  const options = choices.split('|');
  const fallback =
    {
      bool: String(!!number),
      int: number,
      float: Number(number.toPrecision(7)),
      dtype: DTYPES[number],
    }[kind] ?? '';
  const value = choices ? options[number] : fallback;
  return `\`${name}\`: ${choices ? options.filter(Boolean).join(' / ') : kind}${!optional ? '' : value === '' ? ' (optional)' : ` = ${value}`}`;
}

function row({ name, module, inputs, outputs, types, attrs }) {
  const typeOf = (type) =>
    type < FIRST_TYPE ? DTYPES[type] : (types[type - FIRST_TYPE]?.name ?? 'any');
  const list = (args) =>
    args.map((arg) => `${arg.name}${arg.isList ? '…' : ''}: ${typeOf(arg.type)}`).join(', ');
  const dtypes = types.map(
    ({ name: type, allowed, fallback }) =>
      `\`${type}\`: ${dtypesOf(allowed)}${fallback ? ` (default ${DTYPES[fallback]})` : ''}`,
  );
  return `| \`${name}\` | ${module} | ${list(inputs)} | ${list(outputs)} | ${[...dtypes, ...attrs.map(attribute)].join('; ')} |`;
}

const ops = await readOps('dist/tensorlet.wasm');
ops.sort((a, b) => (a.name < b.name ? -1 : 1));
const table = (group) =>
  [
    '| Op | Module | Inputs | Outputs | Attributes |',
    '| --- | --- | --- | --- | --- |',
    ...group.map(row),
  ].join('\n');
const ours = ops.filter(({ flags }) => flags & OP_IS_OURS);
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
