// Shows a tensor as a picture, as lines or as a heat map.
import type { Context, Tensor } from 'tensorlet';
import type uPlot from 'uplot';
import { createChart, widthFor, withGaps } from '../shell/chart.js';
import { element, penOf } from '../shell/dom.js';
import { formatCount, formatValue } from '../shell/format.js';
import { glowing, paint } from '../shell/raster.js';
import { asPicture, asTable, hasChannels, type Kind, rangeOf } from './kinds.js';

export type Plot = 'picture' | 'lines' | 'heat';

const COLOURS = [
  '#3b82f6',
  '#f58c28',
  '#22a06b',
  '#d946ef',
  '#ef4444',
  '#14b8c4',
  '#a3a020',
  '#8b6cf0',
];
const MOST_LINES = 16;
/** The share of a chart's height under which a line looks flat. */
const FLAT = 0.02;
/** The width of an axis, in pixels. */
const MARGIN = 80;
const MOST_POINTS = 2000;
const MOST_CELLS = 400;
const LONGEST_SIDE = 2048;

export const canPlot = (x: Tensor): boolean => x.size > 1 && x.dtype !== 'string';

export function bestPlot(x: Tensor, kind: Kind): Plot {
  if (x.rank === 1) return 'lines';
  const columns = x.dim(x.rank - 1);
  if (hasChannels(x) || (kind === 'picture' && x.rank === 2 && columns > 4)) return 'picture';
  return x.rank === 2 && columns <= MOST_LINES && x.dim(0) > columns ? 'lines' : 'heat';
}

function canvasOf(className: string, ariaLabel: string): HTMLCanvasElement {
  return Object.assign(element('canvas', className), { role: 'img', ariaLabel });
}

function drawPicture(tl: Context, x: Tensor, host: HTMLElement): void {
  const { pixels, scale } = asPicture(tl, x);
  const step = (axis: number): string => `::${Math.ceil(pixels.dim(axis) / LONGEST_SIDE)}`;
  const stride = step(pixels.dim(0) > pixels.dim(1) ? 0 : 1);
  const image = tl.toImageData(pixels.at(stride, stride));
  const canvas = canvasOf('picture', 'The result as a picture');
  penOf(Object.assign(canvas, { width: image.width, height: image.height })).putImageData(
    image,
    0,
    0,
  );
  const [black, white] = scale.map(formatValue);
  host.append(canvas, element('p', 'muted', `Black is ${black}, and white ${white}.`));
}

/** Whether one scale for all would flatten a column to a hairline. */
function differInScale(table: Tensor): boolean {
  const [low, high] = rangeOf(table);
  const spans = table.nanMax(0).sub(table.nanMin(0));
  return !!spans
    .greater(0)
    .logicalAnd(spans.less((high - low) * FLAT))
    .any()
    .item();
}

function drawLines(
  tl: Context,
  table: Tensor<'float64'>,
  host: HTMLElement,
  names?: string[],
): uPlot[] {
  const [rows, columns] = table.shape;
  const count = Math.min(rows, MOST_POINTS);
  let points: Tensor = table.slice([0, 0], [-1, Math.min(columns, MOST_LINES)]);
  if (count < rows) {
    // The least and the greatest of each stretch, so that no peak is lost.
    const { min, max } = points.downsampleMinMax(count / 2);
    points = tl.stack([min, max], 1).reshape([count, -1]);
  }
  const places = Array.from({ length: count }, (_, i) => Math.floor((i * rows) / count));
  const lines = points.unstack(1).map((line, i) => ({
    name: names?.[i] ?? `${i}`,
    values: withGaps(line.data() as Float64Array),
    style: { stroke: COLOURS[i % COLOURS.length], dash: i < COLOURS.length ? [] : [5, 3] },
  }));
  const groups = differInScale(points) ? lines.map((line) => [line]) : [lines];
  const charts = groups.map((group) => {
    const keys = group.map(({ name, style }) => {
      const swatch = element('span', 'swatch');
      swatch.style.background = style.stroke;
      return element('span', '', swatch, name);
    });
    if (columns > 1) host.append(element('p', 'chips legend muted', ...keys));
    const chart = createChart(host, {
      height: groups.length > 1 ? 120 : 260,
      series: [{}, ...group.map(({ style }) => style)],
      // One margin for all, so that a row lines up in them.
      yAxis:
        groups.length > 1
          ? { space: 16, size: (_, labels) => Math.max(MARGIN, widthFor(labels)) }
          : {},
    });
    chart.setData([places, ...group.map(({ values }) => values)]);
    return chart;
  });
  const rest = columns - MOST_LINES;
  if (rest > 0) host.append(element('p', 'muted', `${rest} more are in the heat map.`));
  return charts;
}

/** Where cells are merged, the one furthest from the mean stands for them. */
function shrink(tl: Context, table: Tensor, axis: number): Tensor {
  if (table.dim(axis) <= MOST_CELLS) return table;
  const { min, max } = table.downsampleMinMax(MOST_CELLS, axis);
  return tl.where(min.add(max).div(2).less(table.nanMean()), min, max);
}

function drawHeatMap(tl: Context, table: Tensor, host: HTMLElement): void {
  const [low, high] = rangeOf(table);
  const cells = shrink(tl, shrink(tl, table, 0), 1)
    .sub(low)
    .div(high - low || 1);
  const ramp = tl.linspace(0, 1, 64).data();
  const [rows, columns] = table.shape.map(formatCount);
  host.append(
    paint(
      canvasOf('raster', 'The result as a heat map'),
      cells.data() as Float64Array,
      cells.shape,
      glowing,
    ),
    element(
      'p',
      'scale muted',
      formatValue(low),
      paint(canvasOf('', 'The scale of colours'), ramp, [1, ramp.length], glowing),
      formatValue(high),
    ),
    element('p', 'muted', `${rows} rows down, and ${columns} columns across.`),
  );
}

/** Gives the charts that it made, which are the caller's to destroy. */
export function drawPlot(
  tl: Context,
  plot: Plot,
  x: Tensor,
  host: HTMLElement,
  names?: string[],
): uPlot[] {
  let charts: uPlot[] = [];
  tl.tidy(() => {
    if (plot === 'picture') drawPicture(tl, x, host);
    else if (plot === 'heat') drawHeatMap(tl, asTable(tl, x), host);
    else charts = drawLines(tl, asTable(tl, x), host, names);
  });
  return charts;
}
