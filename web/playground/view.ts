import type { Context, Tensor } from 'tensorlet';
import { toNpy } from 'tensorlet/npy';
import { attempt, byId, element, formatShape, formatTime, on, onFiles } from '../dom.js';
import {
  type Call,
  firstTensor,
  functionsOf,
  PICTURE_RECIPES,
  parseArguments,
  SERIES_RECIPES,
} from './calls.js';
import { readFile, samplePicture, sampleSeries } from './inputs.js';
import { colourOfStep, drawMemory } from './memory.js';
import { isPicture, preview } from './preview.js';

interface Step {
  label: string;
  result: Tensor;
  ms?: number;
}

const LONGEST_LABEL = 60;

function rowOf({ label, result, ms }: Step, index: number): HTMLElement {
  const swatch = element('span', 'swatch');
  swatch.style.background = colourOfStep(index);
  const short = label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL)}…` : label;
  return element(
    'tr',
    '',
    element('td', 'code', swatch, short),
    element('td', 'code', `${result.dtype} ${formatShape(result.shape)}`),
    element('td', 'number', ms === undefined ? '' : formatTime(ms)),
  );
}

function save(x: Tensor): void {
  const href = URL.createObjectURL(new Blob([toNpy(x)]));
  Object.assign(element('a', ''), { href, download: 'result.npy' }).click();
  URL.revokeObjectURL(href);
}

export function startPlayground(tl: Context): void {
  const functions = functionsOf(tl);
  const picker = byId<HTMLSelectElement>('play-function');
  const argumentsBox = byId<HTMLInputElement>('play-arguments');
  const steps: Step[] = [];
  const latest = (): Tensor => steps[steps.length - 1].result;

  function render(): void {
    byId('play-steps').replaceChildren(...steps.map(rowOf));
    byId<HTMLButtonElement>('play-undo').disabled = steps.length < 2;
    preview(tl, latest());
    drawMemory(
      tl,
      steps.map(({ result }) => result),
    );
  }

  function apply([name, text]: Call): void {
    picker.value = name;
    argumentsBox.value = text;
    const args = parseArguments(text, latest());
    const start = performance.now();
    const result = tl.tidy(() => firstTensor(functions.get(name)?.(...args)));
    steps.push({ label: `${name}(${text})`, result, ms: performance.now() - start });
    render();
  }

  function begin(label: string, result: Tensor): void {
    for (const step of steps.splice(0, steps.length, { label, result })) step.result.dispose();
    const recipes = Object.entries(isPicture(result) ? PICTURE_RECIPES : SERIES_RECIPES);
    byId('play-recipes').replaceChildren(
      ...recipes.map(([title, call]) =>
        Object.assign(element('button', '', title), { onclick: () => attempt(() => apply(call)) }),
      ),
    );
    render();
  }

  picker.append(...Array.from(functions.keys(), (name) => new Option(name)));
  on('play-form', 'submit', () => apply([picker.value, argumentsBox.value]));
  on('play-undo', 'click', () => {
    steps.pop()?.result.dispose();
    render();
  });
  on('play-save', 'click', () => save(latest()));
  on('play-picture', 'click', () => begin('sample image', samplePicture(tl)));
  on('play-series', 'click', () => begin('sample series', sampleSeries(tl)));
  onFiles('play-file', async ([file]) => begin(file.name, await readFile(tl, file)));
  begin('sample image', samplePicture(tl));
}
