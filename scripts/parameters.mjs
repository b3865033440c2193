// Prints, for a module's index.ts, the parameters of its functions as their TypeScript types declare
// them. js/core/arguments.ts checks each call against this table. `make generated` renews them all.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseSync } from 'rolldown/utils';

/** Types that are checked as a whole, under these names. */
const KINDS = {
  TSNumberKeyword: 'number',
  TSBigIntKeyword: 'bigint',
  TSBooleanKeyword: 'boolean',
  TSStringKeyword: 'string',
  TSArrayType: 'list',
  TSTupleType: 'list',
  TSFunctionType: 'function',
  TSUnknownKeyword: 'any',
  TSNullKeyword: 'null',
  TSUndefinedKeyword: 'null',
  TensorLike: 'value',
  Tensor: 'tensor',
  AnyTypedArray: 'list',
  DType: 'string',
  Attributes: 'object',
  Pixels: 'object',
  Record: 'object',
  GraphSource: 'any',
  AbortSignal: 'object',
  Structure: 'any',
};

const files = new Map();

/** A file's declarations by name, the names that it imports, and what it exports. */
function fileAt(path) {
  if (files.has(path)) return files.get(path);
  const file = { path, declared: new Map(), imported: new Map(), exported: [], forwarded: [] };
  files.set(path, file);
  const resolve = ({ value }) => join(dirname(path), value.replace(/\.js$/, '.ts'));
  for (const statement of parseSync(path, readFileSync(path, 'utf8')).program.body) {
    const { type, source, specifiers = [], exported } = statement;
    if (type === 'ExportAllDeclaration') {
      file.forwarded.push({ path: resolve(source), group: exported?.name });
    }
    for (const { local } of source ? specifiers : [])
      file.imported.set(local.name, resolve(source));
    if (type === 'ExportNamedDeclaration' && statement.exportKind !== 'type') {
      file.exported.push(...specifiers.filter((it) => it.exportKind !== 'type').map(nameOf));
    }
    const declaration = statement.declaration ?? statement;
    for (const node of declaration.declarations ?? [declaration]) {
      if (!node.id?.name) continue;
      // The last of a function's overloads is the widest; its implementation is no part of its type.
      const isOverloaded = file.declared.get(node.id.name)?.type === 'TSDeclareFunction';
      if (!(isOverloaded && node.type === 'FunctionDeclaration')) {
        file.declared.set(node.id.name, isOverloaded ? { ...node, overloads: true } : node);
      }
      const isValue = /^(FunctionDeclaration|VariableDeclarator)$/.test(node.type);
      if (statement.declaration && isValue) file.exported.push(node.id.name);
    }
  }
  return file;
}

const nameOf = (specifier) => specifier.local.name;

function lookUp(file, name) {
  if (file.declared.has(name)) return { file, node: file.declared.get(name) };
  if (file.imported.has(name)) return lookUp(fileAt(file.imported.get(name)), name);
  throw new Error(`${file.path}: cannot find ${name}`);
}

/** The alternatives of a type: names of kinds, quoted choices, and objects of options. */
function alternatives(file, type, generics) {
  const all = (types) => types.flatMap((it) => alternatives(file, it, generics));
  const optionsOf = (members) => [
    Object.fromEntries(members.map((it) => [it.key.name, all([it.typeAnnotation.typeAnnotation])])),
  ];
  if (KINDS[type.type]) return [KINDS[type.type]];
  switch (type.type) {
    case 'TSUnionType':
      return all(type.types);
    case 'TSTypeOperator':
    case 'TSParenthesizedType':
      return all([type.typeAnnotation]);
    case 'TSLiteralType':
      return [`'${type.literal.value}'`];
    case 'TSTypeLiteral':
      return optionsOf(type.members);
    case 'TSInterfaceDeclaration':
      return optionsOf(type.body.body);
    case 'TSTypeReference': {
      const { name } = type.typeName;
      if (KINDS[name]) return [KINDS[name]];
      if (name === 'Readonly') return all(type.typeArguments.params);
      const generic = generics?.params.find((it) => it.name.name === name);
      if (generic) return generic.constraint ? all([generic.constraint]) : ['any'];
      const found = lookUp(file, name);
      return alternatives(
        found.file,
        found.node.typeAnnotation ?? found.node,
        found.node.typeParameters,
      );
    }
    default:
      throw new Error(`${file.path}: a parameter has a type that cannot be checked, ${type.type}`);
  }
}

/** The node that lists a function's parameters, and its file. */
function signatureOf(file, name) {
  const { node, file: home } = lookUp(file, name);
  const reference = node.id.typeAnnotation?.typeAnnotation;
  if (!reference) return { file: home, node: node.init ?? node.typeAnnotation ?? node };
  // `Promised<typeof f>` has the parameters of f.
  const query = reference.typeArguments?.params[0]?.exprName;
  return signatureOf(home, (query ?? reference.typeName).name);
}

function parametersOf(owner, name) {
  const { file, node } = signatureOf(owner, name);
  const entries = node.params.map((parameter) => {
    const isRest = parameter.type === 'RestElement';
    const target = parameter.left ?? parameter;
    const declared = target.typeAnnotation?.typeAnnotation;
    const fallback = parameter.right?.argument ?? parameter.right;
    const kinds = declared
      ? alternatives(file, isRest ? declared.elementType : declared, node.typeParameters)
      : [typeof fallback.value];
    const isOptional =
      parameter.optional || parameter.right || (node.overloads && followsFirst(node, parameter));
    const key = isRest ? `...${parameter.argument.name}` : target.name + (isOptional ? '?' : '');
    return [key, [...new Set(kinds)].filter((kind) => !(isOptional && kind === 'null'))];
  });
  return Object.fromEntries(entries);
}

/** Overloads differ in what follows the first parameter. */
const followsFirst = (node, parameter) => node.params.indexOf(parameter) > 0;

function tableOf(file) {
  const table = Object.fromEntries(file.exported.map((name) => [name, parametersOf(file, name)]));
  for (const { path } of file.forwarded) Object.assign(table, tableOf(fileAt(path)));
  return table;
}

/** A list of one name is written as that name, and longer ones of names as `a|b`. */
const compact = (_, value) =>
  Array.isArray(value) && value.every((it) => typeof it === 'string') ? value.join('|') : value;

const table = tableOf(fileAt(process.argv[2]));
const rows = Object.keys(table)
  .sort()
  .map((name) => `  ${JSON.stringify(name)}: ${JSON.stringify(table[name], compact)}`);
console.log(`{\n${rows.join(',\n')}\n}`);
