// Runs the examples of the manual and of the doc comments. A line that ends in `; // JSON` is
// checked against its value, to four significant digits.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { test } from 'node:test';
import * as library from 'tensorlet';
import * as npy from 'tensorlet/npy';
import { evaluate, examplesIn, filesIn, read } from './support/examples.js';

function rounded(value) {
  if (value instanceof library.Tensor) return rounded(value.array());
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return Array.from(value, rounded);
  if (typeof value === 'object' && value) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, rounded(item)]));
  }
  if (typeof value !== 'number' && typeof value !== 'bigint') return value;
  return Number.isFinite(Number(value)) ? Number(Number(value).toPrecision(4)) + 0 : String(value);
}

function parseExpected(text) {
  const json = text
    .replace(/-?Infinity|NaN/g, '"$&"')
    .replace(/(\d)n\b/g, '$1')
    .replaceAll("'", '"');
  try {
    return { value: JSON.parse(json) };
  } catch {
    return undefined;
  }
}

function withChecks(code) {
  return code
    .replace(
      /^import (\{.*\}) from '(.*)';$/gm,
      (_, names, from) => `var ${names} = await load('${from}');`,
    )
    .replace(
      /^(\s*)(?:const (\w+) = )?(\S.*); \/\/ (.*)$/gm,
      (line, indent, name, expression, comment) => {
        if (!parseExpected(comment) || /^[)}\]]/.test(expression)) return line;
        return `${indent}${name ? `const ${name} = ` : ''}check(${expression}, ${JSON.stringify(comment)});`;
      },
    );
}

async function runExample(code) {
  const tl = await library.createContext({ threads: 1 });
  const scope = {
    ...library,
    ...npy,
    tl,
    console: { log() {} },
    load: (name) => import(name),
    check(actual, comment) {
      assert.deepEqual(
        rounded(actual),
        rounded(parseExpected(comment).value),
        `${comment} in\n${code}`,
      );
      return actual;
    },
  };
  await evaluate(withChecks(code), scope);
  tl.dispose();
}

const pages = ['README.md', 'CHANGELOG.md', 'bench/README.md', ...filesIn('docs', '.md')];

for (const page of pages) {
  for (const [index, [, code]] of [...read(page).matchAll(/^```js\n(.*?)^```/gms)].entries()) {
    test(`${page}, example ${index + 1}`, () => runExample(code));
  }
}

const anchorsOf = (page) =>
  Array.from(read(page).matchAll(/^#+ (.*)$/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link in the manual leads to a file, and to a heading in it', () => {
  const broken = [];
  for (const page of pages) {
    for (const [link, path, anchor] of read(page).matchAll(/\]\(([\w./-]*)(?:#([\w-]+))?\)/g)) {
      const target = path ? posix.join(posix.dirname(page), path) : page;
      const found = existsSync(new URL(`../../${target}`, import.meta.url));
      if (!found || (anchor && !anchorsOf(target).includes(anchor))) broken.push(page + link);
    }
  }
  assert.deepEqual(broken, []);
});

const sources = [...filesIn('js', '.ts'), ...filesIn('modules', '.ts')].filter(
  (file) => !file.includes('/generated/'),
);

for (const file of sources) {
  const examples = examplesIn(file);
  if (!examples.length) continue;
  test(`the examples in ${file}`, async () => {
    for (const code of examples) await runExample(code);
  });
}

test('every function has an example', async () => {
  const tl = await library.createContext();
  const examples = sources.flatMap(examplesIn).join('\n');
  const names = Object.entries(tl).flatMap(([name, member]) =>
    typeof member === 'function'
      ? [name]
      : name === 'features' || typeof member !== 'object'
        ? []
        : Object.keys(member),
  );
  assert.deepEqual(
    names.filter((name) => !examples.includes(`.${name}(`)),
    [],
  );
});
