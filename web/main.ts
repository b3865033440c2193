import { type Context, createContext } from 'tensorlet';
import { attempt, byId } from './dom.js';
import { startInspector } from './inspector/view.js';
import { startLive } from './live/view.js';
import { startPlayground } from './playground/view.js';
import { startSpeed } from './speed/view.js';

/** Each part has a context of its own, so that its memory figures are its own. */
const PARTS: Record<string, (tl: Context) => unknown> = {
  live: startLive,
  playground: startPlayground,
  inspector: startInspector,
  speed: startSpeed,
};
const started = new Set<string>();

async function show(): Promise<void> {
  const name = Object.keys(PARTS).find((part) => `#${part}` === location.hash) ?? 'live';
  for (const link of document.querySelectorAll<HTMLAnchorElement>('nav a')) {
    const chosen = link.hash === `#${name}`;
    link.ariaCurrent = chosen ? 'page' : null;
    byId(`${link.hash.slice(1)}-part`).hidden = !chosen;
  }
  if (started.has(name)) return;
  started.add(name);
  const tl = await createContext({ defaultFloat: 'float32' });
  const { relaxedSimd, threads } = tl.features;
  const simd = relaxedSimd ? 'relaxed SIMD' : 'SIMD';
  byId('features').textContent = `WebAssembly ${simd}, ${threads} thread${threads > 1 ? 's' : ''}`;
  await PARTS[name](tl);
  byId(`${name}-part`).dataset.ready = 'true';
}

// A dropped file must not replace the page.
for (const type of ['dragover', 'drop']) addEventListener(type, (event) => event.preventDefault());
addEventListener('hashchange', () => attempt(show));
attempt(show);
