// The source of the playground's catalogue, which web/playground/catalogue.d.ts declares.
import { parseSync } from 'rolldown/utils';
import { functionDocs } from './function-docs.mjs';

/** An example as a function that hands each expression's text and value to `show`. */
function runnable(example) {
  let body = '';
  for (const { type, expression, start, end } of parseSync('example.js', example).program.body) {
    const text = expression && example.slice(expression.start, expression.end);
    const isShown = type === 'ExpressionStatement';
    body += isShown
      ? `show(${JSON.stringify(text)}, ${text});\n`
      : `${example.slice(start, end)}\n`;
  }
  return `${/\bawait\b/.test(example) ? 'async ' : ''}(tl, show) => {\n${body}}`;
}

export function catalogueSource() {
  // Models are the inspector's.
  const docs = functionDocs().filter(({ module }) => module !== 'models');
  const modules = [...new Set(docs.map(({ module }) => module))].filter((it) => it !== 'core');
  const entries = docs.map((doc) => `{ ...${JSON.stringify(doc)}, run: ${runnable(doc.example)} }`);
  return `import { ${modules} } from 'tensorlet/modules';
export const MODULES = [${modules}];
export const FUNCTIONS = [${entries.join(',\n')}];`;
}
