// The signature, description and example of every function, from its declaration and doc comment.
import { readFileSync } from 'node:fs';
import { parseSync } from 'rolldown/utils';
import { functionsIn } from './generate/declarations.mjs';
import { MODULES } from './generate/output.mjs';
import { parametersOf } from './generate/parameters.mjs';

const KIND_NAMES = { value: 'tensor', list: 'array' };

function splitComment(comment) {
  const text = comment.replace(/^\s*\/\*\*|\*\/\s*$/g, '').replace(/^ *\* ?/gm, '');
  const [description, example = ''] = text.split('@example');
  return { description: description.trim().replace(/\s+/g, ' '), example: example.trim() };
}

/** What a parameter takes, from the table that calls are checked against. */
function kindsText(kinds) {
  const text = (kind) =>
    typeof kind === 'string' ? (KIND_NAMES[kind] ?? kind) : `{ ${Object.keys(kind).join(', ')} }`;
  const list = typeof kinds === 'string' ? kinds.split('|') : kinds;
  return [...new Set(list.map(text))].join(' | ');
}

function signatureOf(fn) {
  const { params } = fn.nodes.at(-1);
  const parameters = Object.entries(parametersOf(fn)).map(([key, kinds], i) => {
    const { right } = params[i];
    const fallback = right && fn.file.text.slice(right.start, right.end);
    const name = fallback ? key.replace('?', '') : key;
    const type = kindsText(kinds);
    return `${name}${type === 'tensor' ? '' : `: ${type}`}${fallback ? ` = ${fallback}` : ''}`;
  });
  return `(${parameters.join(', ')})`;
}

/** The functions of a module, or of `core`, by name. */
const docsOf = (module) =>
  functionsIn(module)
    .map((fn) => ({
      name: fn.group ? `${fn.group}.${fn.name}` : fn.name,
      module,
      parameters: signatureOf(fn),
      ...splitComment(fn.doc),
    }))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));

/** Every function that a module adds to a context, the core's first. */
export const functionDocs = () => ['core', ...MODULES].flatMap(docsOf);

/** The functions and the methods of interfaces that a file declares with an example. */
export function docsInFile(path) {
  const text = readFileSync(path, 'utf8');
  const { program, comments } = parseSync(path, text);
  const statements = program.body.flatMap(
    (it) => (it.declaration ?? it).body?.body?.concat(it) ?? it,
  );
  return statements.flatMap((statement) => {
    const comment = comments.findLast(({ end }) => end <= statement.start);
    const declaration = statement.declaration ?? statement;
    const { id, key, init, params = init?.params } = declaration.declarations?.[0] ?? declaration;
    const isNext = comment && !text.slice(comment.end, statement.start).trim();
    if (!params || !isNext || !comment.value.includes('@example')) return [];
    const names = params.map((it) => (it.left ?? it).name + (it.optional || it.right ? '?' : ''));
    const docs = splitComment(text.slice(comment.start, comment.end));
    return { name: (id ?? key).name, parameters: `(${names.join(', ')})`, ...docs };
  });
}
