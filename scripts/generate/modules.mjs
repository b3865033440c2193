// From the folders of modules/, writes what joins them to the entry points: the code and the types
// of each, where the binaries are, and which module has which function and op.
import { existsSync, readFileSync } from 'node:fs';
import { folderOf, functionsIn } from './declarations.mjs';
import { readOps } from './ops.mjs';
import { GENERATED, MODULES, update } from './output.mjs';
import { parametersOf } from './parameters.mjs';
import { typesText } from './types.mjs';

/** Their first parameter takes a tensor, but is not what they work on. */
const NOT_METHODS =
  /^(basicLSTMCell|clone|complex|linspace|meshgrid|rand(om\w+)?|range|scalar|sparseToDense|tensor(\dd)?|truncatedNormal|where)$/;

/** The functions of these groups are methods too, but for `linalg.norm`: `x.norm` is `tl.norm`. */
const METHODS_OF_GROUPS = /^(linalg\.(?!norm$)|signal\.)/;

const write = (name, text) => update(`${GENERATED}/${name}.ts`, text);
const lines = (items, line) => items.map((item) => `${line(item)}\n`).join('');

const pathOf = ({ group, name }) => (group ? `${group}.${name}` : name);
const mayChain = (fn) =>
  fn.group ? METHODS_OF_GROUPS.test(pathOf(fn)) : !NOT_METHODS.test(fn.name);

function readModule(name) {
  const folder = folderOf(name);
  const functions = functionsIn(name);
  const takesTensor = (fn) => Object.values(parametersOf(fn))[0] === 'value';
  return {
    name,
    folder: `../../${folder}`,
    functions,
    methods: functions.filter((fn) => takesTensor(fn) && mayChain(fn)),
    installs: existsSync(`${folder}/install.ts`),
    typeName: `${name[0].toUpperCase()}${name.slice(1)}Functions`,
    ...(name !== 'core' && JSON.parse(readFileSync(`modules/${name}/module.json`, 'utf8'))),
  };
}

const byName = new Map(MODULES.map((name) => [name, readModule(name)]));
/** A module after all that it needs. */
const withNeeds = (module) => [
  ...new Set([...module.needs.flatMap((name) => withNeeds(byName.get(name))), module]),
];
const modules = [...new Set([...byName.values()].flatMap(withNeeds))];
const core = readModule('core');

function codeText({ name, folder, functions, methods, installs }) {
  const paths = [...new Set(functions.map((fn) => fn.path))];
  // Without the cast, the compiler compares the functions' types with one another, and gives up.
  const entry = (fn) =>
    `  ['${pathOf(fn)}', file${paths.indexOf(fn.path)}.${fn.name} as CallableFunction, ${JSON.stringify(parametersOf(fn))}${methods.includes(fn) ? '' : ', true'}],`;
  return `import type { ModuleCode } from '../context/module.js';
${lines(paths, (path) => `import * as file${paths.indexOf(path)} from '../../${path.replace(/ts$/, 'js')}';`)}
${installs ? `import { install } from '${folder}/install.js';` : ''}
export const ${name}Code: ModuleCode = { ${name === 'core' ? '' : `name: '${name}', `}${installs ? 'install, ' : ''}functions: [
${lines(functions, entry)}] };
`;
}

/** In the order of `Locations`. The query keeps Vite from making data URLs of small files. */
function locationsText(path, query = '') {
  const files = ['', '-relaxed', '-threads', '-relaxed-threads'].map(
    (it) => `./${path}${it}.wasm${query}`,
  );
  return `[\n${lines(files, (file) => `  () => new URL('${file}', import.meta.url),`)}]`;
}

for (const module of [core, ...modules]) {
  write(`${module.name}.code`, codeText(module));
  write(`${module.name}.types`, typesText(module.typeName, module.functions, module.methods));
}
write('core-binary', `export const CORE_BINARY = ${locationsText('core')};\n`);
write('complete-binary', `export const COMPLETE_BINARY = ${locationsText('tensorlet')};\n`);

/** Importing the types for effect keeps the methods that they add in the declaration files. */
const importsText = (all) =>
  lines(all, ({ name }) => `import { ${name}Code } from './${name}.code.js';`) +
  lines(modules, ({ name, typeName }) => `import type { ${typeName} } from './${name}.types.js';`) +
  "import type { DefaultFloat } from '../base/dtypes.js';\n";
const codeList = (list) => `[${list.map(({ name }) => `${name}Code`).join(', ')}]`;
const typeList = (list) => list.map(({ typeName }) => `${typeName}<F>`);

write(
  'everything',
  `${importsText([core, ...modules])}
export const EVERY_MODULE = ${codeList([core, ...modules])};
export interface AllFunctions<F extends DefaultFloat> extends ${typeList(modules).join(', ')} {}
`,
);

const binaryText = ({ name, needs }) => `const ${name}Binary = {
  name: '${name}',
  needs: [${needs.map((need) => `${need}Binary`).join(', ')}],
  locations: ${locationsText(`modules/${name}`, '?no-inline')},
};`;
const withOps = modules.filter(({ name }) => existsSync(`modules/${name}/ops`));
const moduleText = (module) => `/** ${module.holds}. */
export const ${module.name}: Module<'${module.name}'> = {
  name: '${module.name}',
  code: ${codeList(withNeeds(module))},
  binary: ${module.name}Binary,
  ${module.readsModels ? `onDemand: [${withOps.map(({ name }) => `${name}Binary`).join(', ')}],` : ''}
};`;

write(
  'modules',
  `${importsText(modules)}import type { Module } from '../context/module.js';

${lines(modules, binaryText)}
${lines(modules, moduleText)}
declare module '../core.js' {
  interface ModuleFunctions<F extends DefaultFloat> {
${lines(modules, (it) => `    ${it.name}: ${typeList(withNeeds(it)).join(' & ')};`)}  }
}
`,
);

const ops = await readOps('build/tensorlet.wasm');
const tableText = (name, namesOf) => {
  const rows = modules.map((it) => [it.name, namesOf(it).join(' ')]).filter(([, names]) => names);
  return `export const ${name}: Record<string, string> = ${JSON.stringify(Object.fromEntries(rows), null, 2)};\n`;
};
const opsOf = ({ name }) => ops.filter(({ module }) => module === name).map((op) => op.name);
write('op-modules', tableText('MODULE_OPS', opsOf));
// A group is its name and a dot, and then those of its functions that are methods.
const groupText = (group, methods) =>
  `${group}.${methods.flatMap((fn) => (fn.group === group ? fn.name : [])).join('.')}`;
write(
  'function-modules',
  tableText('MODULE_FUNCTIONS', ({ functions, methods }) => [
    ...new Set(functions.map(({ group, name }) => (group ? groupText(group, methods) : name))),
  ]),
);
