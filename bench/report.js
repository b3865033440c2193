import { formatTime, geometricMean } from './timing.js';

const NAME_WIDTH = 50;
/** Their rival is often a hand-written loop, or a peer's slow reference kernel. */
const APART = ['arrays', 'chains', 'dashboard', 'filters', 'layers', 'scans'];
const ratioText = (ratio) => (ratio ? `${ratio.toFixed(2)}x` : '-');

export const heading = (names) =>
  ''.padEnd(NAME_WIDTH) + [...names, 'ratio', 'of limit'].map((name) => name.padStart(10)).join('');

export function row(names, { name, times, ratio, share, notes }) {
  const cells = [
    ...names.map((it) => formatTime(times[it])),
    ratioText(ratio),
    share ? `${Math.round(share * 100)}%` : '-',
  ];
  const line = name.padEnd(NAME_WIDTH) + cells.map((cell) => cell.padStart(10)).join('');
  return [line, ...notes].join('  ');
}

export function summary(results) {
  const rated = results.filter(({ ratio }) => ratio);
  const againstPeers = rated.filter(({ family }) => !APART.includes(family));
  const line = (label, group) =>
    `${label.padEnd(20)}${ratioText(geometricMean(group.map(({ ratio }) => ratio))).padStart(8)}  over ${group.length} cases`;
  const families = [...new Set(rated.map(({ family }) => family))];
  const behind = rated.filter(({ ratio }) => ratio < 1);
  return [
    'Geometric mean against the fastest peer of each case:',
    ...families.map((family) =>
      line(
        family,
        rated.filter((it) => it.family === family),
      ),
    ),
    line('all of the basic ops', againstPeers),
    `Behind: ${behind.map(({ name, ratio }) => `${name} (${ratioText(ratio)})`).join('; ') || 'none'}`,
  ].join('\n');
}
