// Chooses short names for the properties and wasm exports that nothing outside the library sees.
// A name is shortened everywhere or nowhere, so it stays whole if it has any other use: in a public
// type, a file format, a string, an op's attributes, or the types of the language and of the hosts.
import { readdirSync, readFileSync } from 'node:fs';
import { parseSync } from 'rolldown/utils';

/** All the members of these are internal. Elsewhere, those that are `private` or `@internal`. */
const INTERNAL_TYPES =
  `Binary Books DTypeInfo Exports Flat Heap Instance Link ModelFile Owned Parcel
  Parking Pool Runtime Scope Session Settings Signature Tally Trace Tracer Traces TypeAttr`.split(
    /\s+/,
  );

/** What tests and scripts reach through `tensorlet.runtime`. */
const FOR_TOOLS = `allocate allocatedBytes attrs describeOp exports failAllocation heap opAt parking
  pool signatures sweep threads`.split(/\s+/);

const MEMBER = /^(PropertyDefinition|MethodDefinition|TSPropertySignature|TSMethodSignature)$/;
/** In the order in which the minifier uses them for variables, which compresses best. */
const LETTERS = [...'etnriaoscludfpmhgvybxwSCTEDOkAjMNPFILRzBVHUWGKqJYXZQ'];

const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => `${folder}/${name}`);

const internal = new Set();
const whole = new Set(FOR_TOOLS);
const uses = new Map();

function survey(path) {
  const text = readFileSync(path, 'utf8');
  const { program, comments } = parseSync(path, text);
  const tagged = comments
    .filter(({ value }) => value.includes('@internal'))
    .map(({ end }) => end + text.slice(end).search(/\S/));
  const visit = (node, isInternal) => {
    if (typeof node !== 'object' || !node) return;
    const hidden =
      isInternal ||
      INTERNAL_TYPES.includes(node.id?.name) ||
      (MEMBER.test(node.type) && (node.accessibility === 'private' || tagged.includes(node.start)));
    if (MEMBER.test(node.type) && node.key.type === 'Identifier') {
      (hidden ? internal : whole).add(node.key.name);
    }
    if (node.type === 'Literal') whole.add(node.value);
    if (node.type === 'MemberExpression') {
      uses.set(node.property.name, (uses.get(node.property.name) ?? 0) + 1);
    }
    for (const child of Object.values(node)) visit(child, hidden);
  };
  visit(program, false);
}

function reserve(paths, pattern) {
  for (const path of paths) {
    for (const [, name] of readFileSync(path, 'utf8').matchAll(pattern)) whole.add(name);
  }
}

for (const path of filesIn('js', /\.ts$/)) survey(path);
reserve(filesIn('js/functions', /\.ts$/), /^export (?:function|const|\* as) (\w+)/gm);
reserve(['docs/ops.md'], /`(\w+)`:/g);
const DECLARED = /^\s*(?:readonly |static |get |var |function |const )?(\w+)\??[:(<]/gm;
reserve(filesIn('node_modules/@typescript', /lib\.(es|dom).*\.d\.ts$/), DECLARED);
reserve(filesIn('node_modules/@types/node', /\.d\.ts$/), DECLARED);

const candidates = [...LETTERS, ...LETTERS.flatMap((last) => LETTERS.map((first) => first + last))];
const free = candidates.filter((name) => !whole.has(name) && !uses.has(name));

/** The names that are used most get the shortest. */
export const SHORT_NAMES = new Map(
  [...internal]
    .filter((name) => !whole.has(name))
    .sort((a, b) => (uses.get(b) ?? 0) - (uses.get(a) ?? 0))
    .map((name, i) => [name, free[i]]),
);
