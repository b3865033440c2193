import type { Context, Tensor } from 'tensorlet';
import { createContext } from 'tensorlet/core';
import { toNpy } from 'tensorlet/npy';
import { type Contents, matrixOf, openFile, pixelsOf } from '../data/files.js';
import { button, on, onDrop, onPick } from '../shell/actions.js';
import { byId, element, setText, setUsable } from '../shell/dom.js';
import { showFeatures } from '../shell/features.js';
import { formatShape, formatTime } from '../shell/format.js';
import { call, outputsOf } from './calls.js';
import { MODULES } from './catalogue.js';
import { startHelp } from './help.js';
import { History, resultOf, type Step } from './history.js';
import { applyRecipe, hasChannels, type Kind, RECIPES } from './kinds.js';
import { colourOfStep, drawMemory } from './memory.js';
import { preview } from './preview.js';
import { samplePicture, sampleSeries } from './samples.js';

/** The bodies of the functions in recipes.ts, from the bundler. */
declare const RECIPE_SOURCES: Record<string, string>;

const LONGEST_LABEL = 60;

function rowOf(step: Step, index: number): HTMLElement {
  const { label, ms } = step;
  const { dtype, shape } = resultOf(step);
  const swatch = element('span', 'swatch');
  swatch.style.background = colourOfStep(index);
  const short = label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL)}…` : label;
  return element(
    'tr',
    '',
    element('td', 'code', swatch, short),
    element('td', 'code', `${dtype} ${formatShape(shape)}`),
    element('td', 'number', ms === undefined ? '' : formatTime(ms)),
  );
}

function save(x: Tensor): void {
  const href = URL.createObjectURL(new Blob([toNpy(x)]));
  Object.assign(element('a', ''), { href, download: 'result.npy' }).click();
  URL.revokeObjectURL(href);
}

class Playground {
  readonly history = new History();

  constructor(private readonly tl: Context) {}

  render(): void {
    const { done, undone, latest } = this.history;
    const picker = byId<HTMLSelectElement>('play-output');
    picker.replaceChildren(...latest.outputs.map(([name]) => new Option(name || 'the result')));
    picker.selectedIndex = latest.chosen;
    for (const kind of Object.keys(RECIPES))
      byId(`play-${kind}-recipes`).hidden = kind !== latest.kind;
    byId('play-steps').replaceChildren(...done.map(rowOf));
    setText('play-code', latest.code ?? '');
    setUsable('play-undo', done.length > 1);
    setUsable('play-redo', undone.length > 0);
    preview(this.tl, latest);
    drawMemory(this.tl, done.map(resultOf));
  }

  /** Takes over the tensors in `result`. */
  begin(label: string, result: unknown, more?: Partial<Step>): void {
    const outputs = outputsOf(result);
    if (!outputs.length) throw new Error('it holds no arrays');
    const kind = hasChannels(outputs[0][1]) ? 'picture' : 'table';
    this.history.add({ label, kind, outputs, chosen: 0, ...more });
    this.render();
  }

  open(name: string, contents: Contents): void {
    const { tl } = this;
    if ('picture' in contents) {
      this.begin(name, pixelsOf(tl, contents.picture));
    } else if ('table' in contents) {
      const { columns, time, notes } = contents.table;
      if (time) notes.push(`The time is left out: ${time.name}.`);
      const names = columns.map((column) => column.name);
      const code = notes.map((note) => `// ${note}`).join('\n');
      this.begin(name, matrixOf(tl, contents.table), { names, code });
    } else {
      const copies = Object.entries(contents.arrays).map(([key, x]) => [key, tl.clone(x)]);
      this.begin(name, Object.fromEntries(copies));
    }
  }

  apply(label: string, compute: (x: Tensor) => unknown, more?: Partial<Step>): void {
    const { tl } = this;
    const { latest } = this.history;
    const began = performance.now();
    const outputs = tl.tidy(() => {
      const found = outputsOf(compute(resultOf(latest)));
      // A result may be its own input. Reading one makes deferred work count in the time.
      for (const [, x] of found) if (x.dtype !== 'string') x.borrow(() => {});
      return found.map(([name, x]): [string, Tensor] => [name, tl.clone(x)]);
    });
    const ms = performance.now() - began;
    if (!outputs.length) throw new Error(`${label} gives no tensor. Run its example instead`);
    this.history.add({ label, kind: latest.kind, outputs, chosen: 0, ms, ...more });
    this.render();
  }

  addRecipes(kind: Kind): void {
    const buttons = Object.entries(RECIPES[kind]).map(([title, name]) =>
      button(title, () =>
        this.apply(title, (x) => applyRecipe(this.tl, kind, name, x), {
          code: RECIPE_SOURCES[name],
          // Every other recipe for tables keeps the meaning of the columns.
          names: name === 'principalComponents' ? undefined : this.history.latest.names,
        }),
      ),
    );
    byId(`play-${kind}-recipes`).append(...buttons);
  }
}

export async function start(): Promise<void> {
  // These are all the modules that have functions, but for loadGraph.
  const tl = (await createContext({ use: MODULES })) as unknown as Context;
  showFeatures(tl);
  startHelp(tl);
  const playground = new Playground(tl);
  const { history } = playground;
  const open = (file: File): Promise<void> =>
    openFile(tl, file, (contents) => playground.open(file.name, contents));
  const onChange = (id: string, type: string, change: () => void): void =>
    on(id, type, () => {
      change();
      playground.render();
    });
  playground.addRecipes('picture');
  playground.addRecipes('table');
  on('play-form', 'submit', () => {
    const [name, text] = ['play-function', 'play-arguments'].map(
      (id) => byId<HTMLInputElement>(id).value,
    );
    if (name.endsWith('Async'))
      throw new Error(`Use ${name.slice(0, -5)}, which gives the same at once`);
    playground.apply(`${name}(${text})`, (x) => call(tl, name, text, x));
  });
  onChange('play-undo', 'click', () => history.undo());
  onChange('play-redo', 'click', () => history.redo());
  onChange('play-output', 'change', () => {
    history.latest.chosen = byId<HTMLSelectElement>('play-output').selectedIndex;
  });
  on('play-plot', 'change', () => playground.render());
  on('play-save', 'click', () => save(resultOf(history.latest)));
  on('play-picture', 'click', () => playground.begin('sample image', samplePicture(tl)));
  on('play-series', 'click', () => playground.begin('sample series', sampleSeries(tl)));
  onPick(byId('play-file'), ([file]) => open(file));
  onDrop('playground', ({ files }) => open(files[0]));
  playground.begin('sample image', samplePicture(tl));
}
