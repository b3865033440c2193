// Shows which scripts and binaries each part fetched.
import { byId, element } from './dom.js';
import { formatBytes } from './format.js';

/** A file's name, and its size as it was sent. */
export type Download = [name: string, bytes: number];

export const downloadsSince = (time: number): Download[] =>
  (performance.getEntriesByType('resource') as PerformanceResourceTiming[])
    .filter(({ startTime, name }) => startTime >= time && /\.(js|wasm)(\?|$)/.test(name))
    .map(({ name, encodedBodySize }) => [name.replace(/^.*\/|\?.*$/g, ''), encodedBodySize]);

export function showDownloads(part: string, downloads: Download[]): void {
  const sizes = new Map<string, number>();
  for (const [name, bytes] of downloads) sizes.set(name, Math.max(bytes, sizes.get(name) ?? 0));
  const total = [...sizes.values()].reduce((sum, bytes) => sum + bytes, 0);
  const binaries = [...sizes.keys()]
    .filter((name) => name.endsWith('.wasm'))
    .map((name) => name.replace(/[-.].*/, ''));
  const [summary, list] = byId(`${part}-fetched`).children;
  summary.textContent = `This part fetched ${formatBytes(total)}, as this server sends it: ${binaries.join(', ')}`;
  list.replaceChildren(
    ...Array.from(sizes, ([name, bytes]) => element('li', '', `${name}, ${formatBytes(bytes)}`)),
  );
}
