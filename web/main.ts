// Shows the part that the address names. Each is a bundle of its own, with a context of its own,
// so that its download and its memory figures are its own.
import { messageOf, showError } from './shell/actions.js';
import { byId } from './shell/dom.js';
import { type Download, downloadsSince, showDownloads } from './shell/downloads.js';

const PARTS = ['live', 'playground', 'inspector', 'speed'];

const started = new Set<string>();
const downloads = new Map<string, Download[]>();
let shown = '';
let shownSince = performance.now();
let failures = 0;

/** What is fetched while a part shows is that part's. */
function noteDownloads(): Download[] {
  const all = [...(downloads.get(shown) ?? []), ...downloadsSince(shownSince)];
  // The speed part reports what its worker fetches.
  if (shown && shown !== 'speed') showDownloads(shown, all);
  return all;
}

async function start(name: string): Promise<void> {
  started.add(name);
  const section = byId(`${name}-part`);
  section.ariaBusy = 'true';
  try {
    // A browser remembers an import that failed, by its address.
    const address = `./${name}.js${failures ? `?retry=${failures}` : ''}`;
    const part = await import(address);
    await part.start();
    section.dataset.ready = 'true';
  } catch (error) {
    failures++;
    started.delete(name);
    showError(`This part could not start: ${messageOf(error)}`, {
      'Try again': show,
      'Reload the page': () => location.reload(),
    });
  }
  section.ariaBusy = null;
}

function show(): void {
  downloads.set(shown, noteDownloads());
  shown = PARTS.find((part) => `#${part}` === location.hash) ?? 'live';
  shownSince = performance.now();
  showError();
  for (const link of document.querySelectorAll<HTMLAnchorElement>('nav a')) {
    const isChosen = link.hash === `#${shown}`;
    link.ariaCurrent = isChosen ? 'page' : null;
    byId(`${link.hash.slice(1)}-part`).hidden = !isChosen;
  }
  if (!started.has(shown)) start(shown);
}

// A dropped file must not replace the page.
for (const type of ['dragover', 'drop']) addEventListener(type, (event) => event.preventDefault());
addEventListener('keydown', ({ key }) => key === 'Escape' && showError());
addEventListener('hashchange', show);
new PerformanceObserver(noteDownloads).observe({ type: 'resource' });
show();
