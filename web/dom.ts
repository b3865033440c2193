// Small helpers for the page. Text from files only ever goes in as text.

export const byId = <T extends HTMLElement = HTMLElement>(id: string): T =>
  document.getElementById(id) as T;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** A table cell with a bar `share` of its width. */
export function barCell(share: number): HTMLElement {
  const bar = element('span', 'bar');
  bar.style.width = `${100 * share}%`;
  return element('td', 'bar-cell', bar);
}

export function showError(error?: unknown): void {
  const box = byId('error');
  box.hidden = error === undefined;
  box.textContent = error instanceof Error ? error.message : String(error ?? '');
}

/** Runs what the user asked for, and shows in the page why it failed, if it does. */
export async function attempt(action: () => unknown): Promise<void> {
  showError();
  try {
    await action();
  } catch (error) {
    showError(error);
  }
}

export function on(id: string, type: string, action: () => unknown): void {
  byId(id).addEventListener(type, (event) => {
    event.preventDefault();
    attempt(action);
  });
}

/** Takes files from a file input, or dropped on the page while that input's part is shown. */
export function onFiles(id: string, take: (files: File[]) => unknown): void {
  const input = byId<HTMLInputElement>(id);
  const offer = (list?: FileList | null): void => {
    const files = [...(list ?? [])];
    input.value = '';
    if (files.length) attempt(() => take(files));
  };
  input.addEventListener('change', () => offer(input.files));
  addEventListener(
    'drop',
    (event) => input.closest('[hidden]') || offer(event.dataTransfer?.files),
  );
}

export const formatTime = (ms: number): string =>
  ms < 1 ? `${Math.round(ms * 1000)} µs` : `${Number(ms.toPrecision(3))} ms`;

export const formatBytes = (bytes: number): string =>
  bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

export const formatShape = (shape: readonly unknown[] | null): string =>
  shape ? `[${shape.map((dim) => dim ?? '?').join(', ')}]` : '[…]';
