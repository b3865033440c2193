// Draws what each push of the stream gives.
import type { Tensor } from 'tensorlet';
import type uPlot from 'uplot';
import { BLUE, createChart, RED } from '../chart.js';
import { byId } from '../dom.js';
import { type Colour, diverging, glowing, Raster } from './raster.js';

const SHOWN_SAMPLES = 1536;
const COLUMNS = 240;
const BINS = 65;
const ANOMALY = 4;
const ALARM: Colour = [239, 44, 44, 255];

type Floats = Tensor<'float32' | 'float64'>;
export type Results = Record<'x' | 'mean' | 'std' | 'z' | 'correlation' | 'spectrum', Floats>;

export function createBand(): uPlot {
  const edge = { stroke: `${BLUE}55`, points: { show: false } };
  return createChart(byId('live-band'), 190, {
    series: [
      {},
      edge,
      edge,
      { stroke: BLUE, width: 1, points: { show: false } },
      { stroke: RED, paths: () => null, points: { show: true, size: 8, fill: RED } },
    ],
    bands: [{ series: [1, 2], fill: `${BLUE}22` }],
  });
}

export class Charts {
  private readonly band: uPlot;
  private readonly chosen: number;
  private readonly scores: Raster;
  private readonly correlation: Raster;
  private readonly spectrogram = new Raster(byId('live-spectrogram'), COLUMNS, BINS);
  /** Sample number, the band's top and bottom, the value, and the value where it is an anomaly. */
  private readonly lines: (number | null)[][] = [[], [], [], [], []];
  private samples = 0;
  /** A slow average of the spectrum, which centres its colours whatever the data's scale. */
  private level = Number.NaN;

  constructor(band: uPlot, channels: number, chosen: number) {
    this.band = band;
    this.chosen = chosen;
    this.scores = new Raster(byId('live-scores'), COLUMNS, channels);
    this.correlation = new Raster(byId('live-correlation'), channels, channels);
  }

  add(results: Results): void {
    this.addBand(results);
    const { z, correlation, spectrum } = results;
    const [highest, lowest, usual] = [z.max(0), z.min(0), z.mean(0)].map((it) => it.data());
    this.scores.addColumn((row) =>
      highest[row] > ANOMALY || lowest[row] < -ANOMALY ? ALARM : diverging(usual[row] / 6),
    );
    this.correlation.fill(correlation.slice(correlation.dim(0) - 1).data(), diverging);
    for (const frame of spectrum.unstack()) {
      const level = frame.mean().item();
      if (Number.isFinite(level)) this.level = 0.98 * (this.level || level) + 0.02 * level;
      const bins = frame.data();
      this.spectrogram.addColumn((row) => glowing(0.3 + (bins[BINS - 1 - row] - this.level) / 3.5));
    }
  }

  private addBand({ x, mean, std, z }: Results): void {
    const columns = [x, mean, std, z].map((it) => it.gather(this.chosen, 1).data());
    for (let t = 0; t < x.dim(0); t++) {
      const [value, middle, spread, score] = columns.map((column) => column[t]);
      const anomaly = Math.abs(score) > ANOMALY ? value : Number.NaN;
      const point = [this.samples++, middle + 2 * spread, middle - 2 * spread, value, anomaly];
      for (const [i, line] of this.lines.entries())
        line.push(Number.isFinite(point[i]) ? point[i] : null);
    }
    for (const line of this.lines) line.splice(0, line.length - SHOWN_SAMPLES);
  }

  draw(): void {
    this.band.setData(this.lines as uPlot.AlignedData);
    for (const raster of [this.scores, this.correlation, this.spectrogram]) raster.draw();
  }
}
