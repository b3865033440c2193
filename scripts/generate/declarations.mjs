// Reads what TypeScript files declare and export.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseSync } from 'rolldown/utils';
import { MODULES } from './output.mjs';

const files = new Map();

function declare(file, node, statement) {
  // A directive for the linter may stand between a declaration and its comment.
  const before = file.text.slice(0, statement.start).replace(/\/\/ biome-ignore.*\n$/, '');
  const doc = before.endsWith('*/\n') ? before.slice(before.lastIndexOf('/**')) : '';
  const known = file.declared.get(node.id.name) ?? { file, doc, overloads: [] };
  // The implementation of overloads is no part of their type.
  if (node.type === 'TSDeclareFunction' || !known.overloads.length) known.overloads.push(node);
  known.node = known.overloads.at(-1);
  known.isExported = !!statement.declaration;
  file.declared.set(node.id.name, known);
  const isValue = /^(FunctionDeclaration|VariableDeclarator)$/.test(node.type);
  if (known.isExported && isValue) file.exported.push(node.id.name);
}

/** A file's declarations by name, the names that it imports, and the values that it exports. */
function fileAt(path) {
  if (files.has(path)) return files.get(path);
  const text = readFileSync(path, 'utf8');
  const file = {
    path,
    text,
    declared: new Map(),
    imported: new Map(),
    exported: [],
    renamed: new Map(),
    forwarded: [],
  };
  files.set(path, file);
  const resolve = ({ value }) => join(dirname(path), value.replace(/\.js$/, '.ts'));
  for (const statement of parseSync(path, text).program.body) {
    const { type, source, specifiers = [], exported } = statement;
    if (type === 'ExportAllDeclaration') {
      file.forwarded.push({ path: resolve(source), group: exported?.name });
    }
    for (const { local, exportKind } of source ? specifiers : []) {
      file.imported.set(local.name, resolve(source));
      if (exportKind === 'value' && statement.exportKind === 'value')
        file.exported.push(local.name);
    }
    // A reserved word, such as `with`, cannot be declared.
    for (const { local, exported: name } of source ? [] : specifiers) {
      file.exported.push(name.name);
      file.renamed.set(name.name, local.name);
    }
    const declaration = statement.declaration ?? statement;
    for (const node of declaration.declarations ?? [declaration]) {
      if (node.id?.name) declare(file, node, statement);
    }
  }
  return file;
}

/** The declaration that a name in a file refers to; undefined for a global. */
export function lookUp(file, name) {
  if (file.renamed.has(name)) return file.declared.get(file.renamed.get(name));
  if (file.declared.has(name)) return file.declared.get(name);
  return file.imported.has(name) ? lookUp(fileAt(file.imported.get(name)), name) : undefined;
}

/** The nodes that list a function's parameters, one for each overload, and their file. */
function signaturesOf(file, name) {
  const { node, overloads, file: home } = lookUp(file, name);
  const reference = node.id.typeAnnotation?.typeAnnotation;
  if (!reference)
    return { file: home, nodes: overloads.map((it) => it.init ?? it.typeAnnotation ?? it) };
  // `Promised<typeof f>` has the parameters of f.
  const query = reference.typeArguments?.params[0]?.exprName;
  return { ...signaturesOf(home, (query ?? reference.typeName).name), isPromised: !!query };
}

/** The functions that a file exports, each with its group, such as `image`, if it has one. */
function functionsOf(path, group) {
  const file = fileAt(path);
  const own = file.exported.map((name) => ({
    name,
    group,
    path,
    doc: lookUp(file, name).doc,
    ...signaturesOf(file, name),
  }));
  return own.concat(file.forwarded.flatMap((it) => functionsOf(it.path, it.group ?? group)));
}

/** Where the TypeScript of a module, or of `core`, is. */
export const folderOf = (module) => (module === 'core' ? 'js/functions' : `modules/${module}/js`);

export function functionsIn(module) {
  const index = `${folderOf(module)}/index.ts`;
  return existsSync(index) ? functionsOf(index) : [];
}

export const everyFunction = () => ['core', ...MODULES].flatMap(functionsIn);
