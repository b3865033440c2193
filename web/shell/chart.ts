import uPlot from 'uplot';
import { formatTick } from './format.js';

export const BLUE = '#3b82f6';
export const RED = '#ef4444';

const DAY = 86_400_000;
const FAINT = { stroke: '#8892a633', width: 1 };
/** Its greys suit light and dark alike. */
const AXIS = { stroke: '#7c869b', grid: FAINT, ticks: { ...FAINT, size: 4 }, gap: 3 };
/** Of a digit in an axis's font, in pixels, generously. */
const DIGIT_WIDTH = 7.7;

/** By the least step between ticks: their format, and that for the first of a year or of a day. */
const DATES = [
  [365 * DAY, '{YYYY}', null, null, null, null, null, null, 1],
  [28 * DAY, '{MMM}', '\n{YYYY}', null, null, null, null, null, 1],
  [DAY, '{D} {MMM}', '\n{YYYY}', null, null, null, null, null, 1],
  [60_000, '{HH}:{mm}', '\n{D} {MMM} {YYYY}', null, '\n{D} {MMM}', null, null, null, 1],
  [1000, '{HH}:{mm}:{ss}', '\n{D} {MMM} {YYYY}', null, '\n{D} {MMM}', null, null, null, 1],
  [1, '{HH}:{mm}:{ss}.{fff}', '\n{D} {MMM} {YYYY}', null, '\n{D} {MMM}', null, null, null, 1],
];

const numbers: uPlot.Axis.Values = (_chart, ticks, _axis, _space, step) =>
  ticks.map((tick) => formatTick(tick, step));

/** The width of an axis that has room for these labels. */
export const widthFor = (labels: string[] | null): number =>
  10 + DIGIT_WIDTH * Math.max(3, ...(labels ?? []).map(({ length }) => length));

export interface ChartOptions extends Partial<Omit<uPlot.Options, 'axes'>> {
  height: number;
  /** Whether x is milliseconds since 1970, to be shown as dates in UTC. */
  isDated?: boolean;
  xAxis?: uPlot.Axis;
  yAxis?: uPlot.Axis;
}

/** A chart that fills the width of its host, until it is destroyed. */
export function createChart(host: HTMLElement, options: ChartOptions): uPlot {
  const { height, isDated = false, xAxis, yAxis, scales, hooks, ...rest } = options;
  const resizing = new ResizeObserver(
    () => host.clientWidth && chart.setSize({ width: host.clientWidth, height }),
  );
  const chart: uPlot = new uPlot(
    {
      series: [{}, {}],
      legend: { show: false },
      cursor: { show: false },
      ...rest,
      width: host.clientWidth,
      height,
      ms: 1,
      tzDate: (time) => uPlot.tzDate(new Date(time), 'Etc/UTC'),
      scales: { ...scales, x: { time: isDated, ...scales?.x } },
      axes: [
        {
          ...AXIS,
          space: 90,
          ...(isDated ? { size: 42, values: DATES } : { size: 24, values: numbers }),
          ...xAxis,
        },
        { ...AXIS, values: numbers, size: (_, labels) => widthFor(labels), ...yAxis },
      ],
      hooks: { ...hooks, destroy: [() => resizing.disconnect()] },
    },
    [],
    host,
  );
  resizing.observe(host);
  return chart;
}

/** A chart draws a gap for null. */
export const withGaps = (values: ArrayLike<number>): (number | null)[] =>
  Array.from(values, (value) => (Number.isFinite(value) ? value : null));
