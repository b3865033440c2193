// Runs what the visitor asks for, and says in the page why it failed.
import { byId, element } from './dom.js';

type Action = () => unknown;

/** What the visitor can do about an error, by the label of its button. */
export type Remedies = Record<string, Action>;

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export function button(label: string, action: Action): HTMLButtonElement {
  const onclick = (): unknown => attempt(action);
  return Object.assign(element('button', '', label), { type: 'button', onclick });
}

/** The message floats over the page, so that nothing moves under a finger. */
export function showError(error?: unknown, remedies: Remedies = {}): void {
  const all: Remedies = error === undefined ? {} : { ...remedies, Dismiss: () => {} };
  byId('alert').hidden = error === undefined;
  byId('error').textContent = error === undefined ? '' : messageOf(error);
  byId('remedies').replaceChildren(
    ...Object.entries(all).map(([label, action]) => button(label, action)),
  );
  if (Object.keys(remedies).length) byId('remedies').querySelector('button')?.focus();
}

export async function attempt(action: Action): Promise<void> {
  showError();
  try {
    await action();
  } catch (error) {
    showError(error);
  }
}

export function on(id: string, type: string, action: Action): void {
  byId(id).addEventListener(type, (event) => {
    event.preventDefault();
    if (!byId(id).ariaDisabled) attempt(action);
  });
}

export function onPick(input: HTMLInputElement, take: (files: File[]) => unknown): void {
  input.addEventListener('change', () => {
    const files = [...(input.files ?? [])];
    input.value = '';
    if (files.length) attempt(() => take(files));
  });
}

/** Takes what is dropped anywhere on the page, while a part is shown. */
export function onDrop(part: string, take: (dropped: DataTransfer) => unknown): void {
  addEventListener('drop', ({ dataTransfer }) => {
    if (!byId(`${part}-part`).hidden && dataTransfer?.files.length) {
      attempt(() => take(dataTransfer));
    }
  });
}
