// Draws the rows that a player holds. Nothing here remembers, so any channel shows the same moment.
import type { Tensor } from 'tensorlet/core';
import type uPlot from 'uplot';
import { BLUE, widthFor, withGaps } from '../shell/chart.js';
import { byId, element } from '../shell/dom.js';
import { formatTick } from '../shell/format.js';
import { diverging, glowing, type Palette, paint } from '../shell/raster.js';
import type { Context } from './context.js';
import type { Mark, Player } from './player.js';
import { type TimeAxis, Timeline } from './timeline.js';

/** Rows to a column of a heat map, when there are many. */
const ROWS_A_COLUMN = 8;
const LONGEST_FRAME = 128;
/** A step in time of more than this many usual ones is drawn as a gap. */
const GAP = 4;
const LONGEST_NAME = 11;
const MOST_NAMES = 8;
/** How near a click must be to a mark, in pixels. */
const REACH = 14;

const shorten = (name: string): string =>
  name.length > LONGEST_NAME ? `${name.slice(0, 5)}…${name.slice(6 - LONGEST_NAME)}` : name;

export class Charts {
  private readonly axis: TimeAxis;
  private readonly band: Timeline;
  private readonly scores: Timeline;
  private readonly spectrogram: Timeline;
  private readonly labels: string[];
  private times: number[] = [];

  constructor(
    private readonly tl: Context,
    private readonly player: Player,
    choose: (row: number, channel?: number) => void,
  ) {
    const { names, isDated } = player.source;
    this.labels = names.map(shorten);
    this.axis = { isDated, range: [0, 1], margin: widthFor(this.labels), moment: Number.NaN };
    const edge = { stroke: `${BLUE}55`, points: { show: false } };
    const hidden = [{}, { paths: () => null, points: { show: false } }];
    const noGrid = { grid: { show: false } };
    const stride = Math.ceil(names.length / MOST_NAMES);
    this.band = new Timeline('live-band', this.axis, {
      height: 200,
      series: [{}, edge, edge, { stroke: BLUE, width: 1, points: { filter: lonePoints, size: 3 } }],
      bands: [{ series: [1, 2], fill: `${BLUE}22` }],
    });
    this.scores = new Timeline('live-scores', this.axis, {
      height: 190,
      series: hidden,
      scales: { y: { dir: -1, range: [-0.5, names.length - 0.5] } },
      yAxis: {
        ...noGrid,
        splits: [...names.keys()].filter((channel) => channel % stride === 0),
        values: (_, channels) => channels.map((channel) => this.labels[channel]),
      },
    });
    this.spectrogram = new Timeline('live-spectrogram', this.axis, {
      height: 180,
      series: hidden,
      scales: { y: { range: [0, 0.5] } },
      yAxis: { ...noGrid, splits: [0, 0.25, 0.5], values: ['0', '1/4', '1/2'] },
    });
    const correlation = byId('live-correlation');
    correlation.onpointermove = ({ offsetX, offsetY }) => {
      const { clientWidth, clientHeight } = correlation;
      const shares = [offsetY / clientHeight, offsetX / clientWidth];
      correlation.title = shares.map((it) => names[Math.floor(it * names.length)]).join(' and ');
    };
    this.spectrogram.onClick((time) => choose(this.rowAt(time)));
    this.band.onClick((time, y, pixel) =>
      choose(this.rowAt(nearest(this.band, time, y, pixel)[0])),
    );
    this.scores.onClick((time, y, pixel) => {
      const [markTime, channel] = nearest(this.scores, time, y, pixel);
      choose(this.rowAt(markTime), Math.max(0, Math.min(names.length - 1, Math.round(channel))));
    });
  }

  private rowAt(time: number): number {
    const distances = this.times.map((it) => Math.abs(it - time));
    return this.player.start + distances.indexOf(Math.min(...distances));
  }

  draw(channel: number, row?: number): void {
    const { player, axis } = this;
    const { start, span, source, shown } = player;
    this.times = Array.from({ length: span }, (_, i) => source.timeOf(start + i));
    axis.range = [this.times[0], Math.max(this.times[span - 1], this.times[0] + source.interval)];
    axis.moment = this.times[(row ?? -1) - start] ?? Number.NaN;
    const marks = player.marks();
    this.tl.tidy(() => {
      const [x, mean, std] = [shown.x, shown.mean, shown.std].map((it) => it.gather(channel, 1));
      this.drawBand(
        x,
        mean,
        std,
        marks.filter((mark) => mark.channel === channel),
      );
      this.drawScores(marks);
      this.drawSpectrogram(x.sub(mean));
    });
  }

  drawCorrelation(): void {
    this.tl.tidy(() => {
      const matrix = this.tl.nanCorrcoef(this.player.shown.x, undefined, false);
      const { length } = this.labels;
      paint(byId('live-correlation'), matrix.data(), [length, length], diverging);
    });
  }

  private drawBand(x: Tensor<'float64'>, mean: Tensor, std: Tensor, marks: Mark[]): void {
    const { times, player } = this;
    const series = [mean.add(std.mul(2)), mean.sub(std.mul(2)), x];
    const lines = [[...times], ...series.map((it) => withGaps(it.data() as Float64Array))];
    const values = x.data();
    this.band.marks = marks.map(({ row }) => [
      times[row - player.start],
      values[row - player.start],
    ]);
    for (let i = times.length - 1; i > 0; i--) {
      if (times[i] - times[i - 1] <= GAP * player.source.interval) continue;
      for (const line of lines) line.splice(i, 0, line === lines[0] ? times[i - 1] : null);
    }
    // The margin only grows, so that the charts do not jitter.
    const [low, high] = [x.nanMin().item(), x.nanMax().item()];
    const ticks = [low, high].map((it) =>
      formatTick(it, Math.max((high - low) / 2, Math.abs(high) / 1e9)),
    );
    this.axis.margin = Math.max(this.axis.margin, widthFor(ticks));
    this.band.draw(lines as uPlot.AlignedData);
  }

  private drawScores(marks: Mark[]): void {
    const { span, shown, source } = this.player;
    const columns = span > 400 ? Math.ceil(span / ROWS_A_COLUMN) : span;
    const { min, max } = shown.z.downsampleMinMax(columns);
    const edge = (column: number): number => Math.floor((column * span) / columns);
    this.setStrips(this.scores, min.add(max).div(10), diverging, edge);
    this.scores.marks = marks.map(({ row, channel }) => [source.timeOf(row), channel]);
    this.scores.draw();
  }

  private drawSpectrogram(swing: Tensor): void {
    const { tl, player } = this;
    const frame = Math.max(2, Math.min(LONGEST_FRAME, 2 ** Math.floor(Math.log2(player.span / 4))));
    const hop = Math.max(1, (frame * ROWS_A_COLUMN) / LONGEST_FRAME);
    const levels = tl.signal
      .stft(tl.where(swing.isNaN(), 0, swing), frame, hop)
      .abs()
      .log();
    // Silence is left clear, and the rest is centred on its mean, whatever the data's scale.
    const heard = tl.where(levels.isFinite(), levels, Number.NaN);
    const centred = heard.sub(heard.nanMean());
    const shades = centred.div(centred.nanMax().maximum(3.5)).add(0.3).reverse(1);
    this.setStrips(this.spectrogram, shades, glowing, (column) => column * hop + frame / 2);
    this.spectrogram.draw();
  }

  /** `values` is `[columns, height]`, and `edge` gives the first row of a column. */
  private setStrips(
    timeline: Timeline,
    values: Tensor,
    palette: Palette,
    edge: (column: number) => number,
  ): void {
    const { times } = this;
    const { interval } = this.player.source;
    const upright = values.transpose();
    const canvas = timeline.strips?.image ?? element('canvas', '');
    timeline.strips = {
      image: paint(canvas, upright.data() as Float64Array, upright.shape, palette),
      spans: Array.from({ length: values.dim(0) }, (_, column) => {
        const [first, next] = [edge(column), edge(column + 1)];
        const longest = Math.max(2 * (next - first), GAP) * interval;
        return [times[first], Math.min(times[next] ?? Infinity, times[first] + longest)];
      }),
    };
  }

  dispose(): void {
    for (const { chart } of [this.band, this.scores, this.spectrogram]) chart.destroy();
  }
}

/** The mark within reach of a point, or else the point. */
function nearest({ marks }: Timeline, time: number, y: number, pixel: number[]): number[] {
  const distances = marks.map(([t, at]) => Math.hypot((t - time) / pixel[0], (at - y) / pixel[1]));
  const least = distances.reduce((a, b) => Math.min(a, b), REACH);
  return marks[distances.indexOf(least)] ?? [time, y];
}

/** Values with a gap on each side, which no line reaches. */
function lonePoints({ data }: uPlot, series: number): number[] {
  const values = data[series] as (number | null)[];
  return [...values.keys()].filter(
    (i) => values[i] !== null && (values[i - 1] ?? values[i + 1] ?? null) === null,
  );
}
