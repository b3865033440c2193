// Draws the results of `run.js --json FILE` as SVG: node chart.js FILE > ../docs/performance.svg
import { readFileSync } from 'node:fs';
import { geometricMean } from './timing.js';

const [LEFT, WIDTH, ROW] = [170, 780, 44];
const TICKS = [0.5, 1, 2, 3, 5, 10, 20, 50];
const GREY = '#7c869b';

const { results } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const families = [...new Set(results.map(({ family }) => family))];
const height = (families.length + 1) * ROW + 10;
const span = Math.log(TICKS.at(-1) / TICKS[0]);
const xOf = (ratio) =>
  (
    LEFT +
    (WIDTH - LEFT - 30) * Math.min(1, Math.max(0, Math.log(ratio / TICKS[0]) / span))
  ).toFixed(0);
const label = (x, y, anchor, text) =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${text}</text>`;

const ticks = TICKS.map(
  (tick) =>
    `<path d="M${xOf(tick)} 4V${height - ROW}" stroke="${GREY}" opacity="${tick === 1 ? 1 : 0.25}"/>` +
    label(xOf(tick), height - ROW + 16, 'middle', `${tick}×`),
);
const rows = families.map((family, i) => {
  const y = (i + 0.5) * ROW;
  const ratios = results.filter((it) => it.family === family).map(({ ratio }) => ratio);
  const dots = ratios.map(
    (ratio, k) =>
      `<circle cx="${xOf(ratio)}" cy="${y - 10 + ((k * 7) % 21)}" r="3.5" fill="#3b82f6" opacity=".6"/>`,
  );
  const mean = `<path d="M${xOf(geometricMean(ratios))} ${y - 17}v34" stroke="#f58c28" stroke-width="4"/>`;
  return label(LEFT - 12, y + 4, 'end', family) + dots.join('') + mean;
});
const caption = 'Speed against the fastest peer: a dot a case, and a bar at the geometric mean';

console.log(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="${GREY}">
<title>${caption}</title>
${[...ticks, ...rows, label((LEFT + WIDTH) / 2, height - 6, 'middle', caption)].join('\n')}
</svg>`);
