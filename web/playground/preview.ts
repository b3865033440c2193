// Shows a tensor as a picture or as lines where its shape suggests one, and always as text.
import type { Context, Tensor } from 'tensorlet';
import type uPlot from 'uplot';
import { createChart } from '../chart.js';
import { byId } from '../dom.js';

const LINE_COLOURS = ['#3b82f6', '#f58c28', '#22a06b', '#d946ef'];
const MOST_POINTS = 100_000;
const LONGEST_SIDE = 8192;

let chart: uPlot | undefined;

const isReal = (x: Tensor): boolean => x.size > 1 && !/string|complex/.test(x.dtype);

export const isPicture = (x: Tensor): boolean => x.rank === 3 && [1, 3, 4].includes(x.dim(2));

/** Anything but uint8 is stretched from its least finite value to its greatest. */
function drawPicture(tl: Context, x: Tensor): void {
  const values = x.cast('float32');
  const finite = tl.where(values.isFinite(), values, Number.NaN);
  const low = finite.nanMin();
  const stretched = values.sub(low).div(finite.nanMax().sub(low)).mul(255);
  const pixels = x.dtype === 'uint8' ? x : stretched.round().cast('uint8');
  const image = tl.toImageData(pixels) as ImageData;
  const canvas = Object.assign(byId<HTMLCanvasElement>('play-image'), {
    width: image.width,
    height: image.height,
  });
  canvas.getContext('2d')?.putImageData(image, 0, 0);
}

function drawLines(x: Tensor): void {
  chart ??= createChart(byId('play-plot'), 280, {
    series: [{}, ...LINE_COLOURS.map((stroke) => ({ stroke, points: { show: false } }))],
  });
  const columns = x
    .cast('float64')
    .reshape([x.dim(0), -1])
    .unstack(1);
  const lines = LINE_COLOURS.map((_, i) =>
    Array.from(columns[i]?.data() ?? [], (value) => (Number.isFinite(value) ? value : null)),
  );
  chart.setData([[...lines[0].keys()], ...lines]);
}

export function preview(tl: Context, x: Tensor): void {
  const narrow = x.rank === 1 || (x.rank === 2 && x.dim(1) <= LINE_COLOURS.length);
  const asLines = isReal(x) && narrow && x.dim(0) <= MOST_POINTS;
  const fits = x.shape.every((dim) => dim <= LONGEST_SIDE);
  const asPicture = isReal(x) && !narrow && fits && (x.rank === 2 || isPicture(x));
  byId('play-plot').hidden = !asLines;
  byId('play-image').hidden = !asPicture;
  byId('play-values').textContent = x.toString();
  tl.tidy(() => {
    if (asLines) drawLines(x);
    if (asPicture) drawPicture(tl, x);
  });
}
