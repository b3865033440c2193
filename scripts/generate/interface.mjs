// Writes the TypeScript side of the C interface: the exports, the enums and the shared constants.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { filesIn, GENERATED, update } from './output.mjs';

const read = (path) => readFileSync(path, 'utf8');

/** Every C type but `bool` and `void` crosses as a number. A returned `bool` is 0 or 1. */
function exportsText() {
  const sources = [...filesIn('src', '.c'), ...filesIn('modules', '.c')].map(read).join('\n');
  const pattern = /(?:\/\*((?:[^*]|\*(?!\/))*)\*\/\n)?^TL_EXPORT\("(\w+)"\)\s([^(]+)\(([^)]*)\)/gm;
  const members = Array.from(sources.matchAll(pattern), ([, comment, name, head, list]) => {
    const parameters = (list === 'void' ? [] : list.split(',')).map((parameter) => {
      const type = /^\s*bool /.test(parameter) ? 'boolean' : 'number';
      return `${parameter.match(/\w+$/)[0]}: ${type}`;
    });
    const result = /^void \w/.test(head) ? 'void' : 'number';
    return `${comment ? `  /**${comment}*/\n` : ''}  ${name}(${parameters.join(', ')}): ${result};\n`;
  });
  return `export interface Exports {\n${members.join('')}}\n`;
}

/** The members of a C enum, without their prefix, each with its value. */
function membersOf(path, type, prefix) {
  const [body] = read(path).match(new RegExp(`{[^{}]*} ${type};`));
  const members = body
    .replace(/\/\*.*?\*\//gs, '')
    .matchAll(new RegExp(`${prefix}(\\w+)(?: = (\\d+))?`, 'g'));
  return Array.from(members, ([, name, value], index) => [name, Number(value ?? index)]);
}

const pascalCase = (name) =>
  name.replace(/([A-Z])([A-Z]*)_?/g, (_, first, rest) => first + rest.toLowerCase());
const enumText = (name, members) =>
  `export const enum ${name} { ${members.map(([key, value]) => `${pascalCase(key)} = ${value}`).join(', ')} }\n`;
const tableText = (name, entries) =>
  `export const ${name} = ${JSON.stringify(Object.fromEntries(entries))} as const;\n`;

function enumsText() {
  const header = 'include/tensorlet.h';
  const codes = membersOf(header, 'tl_code', 'TL_');
  const dtypes = membersOf(header, 'tl_dtype', 'TL_').slice(1);
  return [
    enumText('Code', codes),
    enumText('AttrKind', membersOf(header, 'tl_attr_kind', 'TL_ATTR_')),
    enumText('PortKind', membersOf('modules/graphs/graph/graph.h', 'tl_port_kind', 'TL_PORT_')),
    tableText(
      'ERROR_CODES',
      codes.slice(1).map(([name, value]) => [value, name]),
    ),
    tableText(
      'DTYPE_CODES',
      dtypes.map(([name, value]) => [name.toLowerCase(), value]),
    ),
  ].join('');
}

/** The compiler works out the sizes and offsets; its assembly spells each value out. */
function constantsText(flags) {
  const assembly = execFileSync('emcc', [...flags, '-S', 'src/exports/constants.c', '-o', '-']);
  const values = String(assembly).matchAll(/^js_(\w+):\s+\.int32\s+(\d+)/gm);
  return Array.from(values, ([, name, value]) => `export const ${name} = ${value | 0};\n`).join('');
}

update(`${GENERATED}/exports.ts`, exportsText());
update(`${GENERATED}/enums.ts`, enumsText());
update(`${GENERATED}/constants.ts`, constantsText(process.argv.slice(2)));
