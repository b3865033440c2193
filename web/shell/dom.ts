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

export function setText(id: string, text: string): void {
  // A screen reader would announce the same text again.
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Greys a button out. Unlike `disabled`, this leaves the focus on it. */
export function setUsable(id: string, isUsable: boolean): void {
  byId(id).ariaDisabled = isUsable ? null : 'true';
}

/** A table cell with a bar `share` of its width. */
export function barCell(share: number): HTMLElement {
  const bar = element('span', 'bar');
  bar.style.width = `${100 * share}%`;
  return element('td', 'bar-cell', bar);
}

export const penOf = (canvas: HTMLCanvasElement): CanvasRenderingContext2D =>
  canvas.getContext('2d') as CanvasRenderingContext2D;
