// Prints docs/reference.md.
import { readFileSync } from 'node:fs';
import { docsInFile, functionDocs } from './function-docs.mjs';

function entry({ name, parameters, description, example }, prefix) {
  const code = example ? `\n\`\`\`js norun\n${example}\n\`\`\`\n` : '';
  return `### ${name}\n\n\`${prefix}${name}${parameters}\`\n\n${description}\n${code}`;
}

function moduleSection(module, functions) {
  const { holds } =
    module === 'core' ? {} : JSON.parse(readFileSync(`modules/${module}/module.json`, 'utf8'));
  const about = holds ? `The module \`${module}\`: ${holds}.` : 'What every context has.';
  return { title: module, about, functions, prefix: 'tl.' };
}

const docs = functionDocs();
const sections = [
  {
    title: 'Contexts',
    about:
      "`createContext` is exported by `tensorlet` and by `tensorlet/core`. The rest are a context's.",
    functions: [...docsInFile('js/index.ts'), ...docsInFile('js/context/context.ts')],
    prefix: '',
  },
  ...[...new Set(docs.map(({ module }) => module))].map((name) =>
    moduleSection(
      name,
      docs.filter(({ module }) => module === name),
    ),
  ),
  {
    title: 'NumPy files',
    about: 'Exported by `tensorlet/npy`.',
    functions: ['array', 'archive', 'dates'].flatMap((name) => docsInFile(`js/npy/${name}.ts`)),
    prefix: '',
  },
];

/** Links to a heading, unless an earlier one has taken its anchor. */
const uses = new Map();
function link(heading) {
  const anchor = heading.toLowerCase().replaceAll('.', '').replaceAll(' ', '-');
  const earlier = uses.get(anchor) ?? 0;
  uses.set(anchor, earlier + 1);
  return earlier ? heading : `[${heading}](#${anchor})`;
}

const contents = sections.map(
  ({ title, functions }) =>
    `| ${link(title)} | ${functions.map(({ name }) => link(name)).join(' ')} |`,
);
const bodies = sections.map(
  ({ title, about, functions, prefix }) =>
    `## ${title}\n\n${about}\n\n${functions.map((it) => entry(it, prefix)).join('\n')}`,
);

process.stdout.write(`# Function reference

Every function, by [module](modules.md). \`make docs\` writes this page from the doc comments, whose
examples the tests run.

A parameter with no type takes a tensor, or any [value](tensors.md#making-tensors) that could be one.
Most functions that start with such a parameter are methods too: \`x.sum(0)\` is \`tl.sum(x, 0)\`. The
methods of [tensors](tensors.md), [graphs](graphs.md) and [streams](streams.md) are on their own pages,
and what \`tl.op\` takes is in the [op reference](ops.md).

| Module | Functions |
| --- | --- |
${contents.join('\n')}

${bodies.join('\n')}`);
