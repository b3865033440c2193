// The chosen function's signature, description and example.
import type { Context } from 'tensorlet';
import { on } from '../shell/actions.js';
import { byId, element, setText } from '../shell/dom.js';
import { describe } from './calls.js';
import { FUNCTIONS, type FunctionDoc } from './catalogue.js';

async function runExample(tl: Context, { run }: FunctionDoc): Promise<string> {
  const lines: string[] = [];
  const show = (expression: string, value: unknown): void => {
    lines.push(`> ${expression}`, describe(value));
  };
  // A `tidy` cannot wait. What such an example leaves is collected.
  if (run.constructor === Function) tl.tidy(() => void run(tl, show));
  else await run(tl, show);
  return lines.join('\n');
}

export function startHelp(tl: Context): void {
  const picker = byId<HTMLSelectElement>('play-function');
  const chosen = (): FunctionDoc => FUNCTIONS[picker.selectedIndex];
  for (const label of new Set(FUNCTIONS.map(({ module }) => module))) {
    const options = FUNCTIONS.filter(({ module }) => module === label).map(
      (it) => new Option(it.name),
    );
    picker.append(Object.assign(element('optgroup', '', ...options), { label }));
  }
  function show(): void {
    const { name, parameters, description, example } = chosen();
    const pieces = description.split('`').map((it, i) => (i % 2 ? element('code', '', it) : it));
    setText('play-signature', name + parameters);
    byId('play-description').replaceChildren(...pieces);
    setText('play-example', example);
    setText('play-example-output', '');
  }
  on('play-function', 'change', show);
  on('play-example-run', 'click', async () =>
    setText('play-example-output', await runExample(tl, chosen())),
  );
  picker.value = 'mean';
  show();
}
