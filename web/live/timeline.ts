// A chart along the dashboard's time axis. All have the same margins, so a moment lines up in them.
import type uPlot from 'uplot';
import { type ChartOptions, createChart, RED } from '../shell/chart.js';
import { byId } from '../shell/dom.js';

/** What every timeline shares. */
export interface TimeAxis {
  isDated: boolean;
  range: [from: number, to: number];
  /** The width of the labels on the left, in pixels. */
  margin: number;
  /** The time of the chosen row, or NaN. */
  moment: number;
}

/** A heat map, each of whose columns has its own stretch of time. */
export interface Strips {
  image: HTMLCanvasElement;
  spans: [from: number, to: number][];
}

/** Joins neighbouring columns of one width, which can then be drawn at once. */
function evenRuns(spans: Strips['spans']) {
  const runs: { first: number; count: number; from: number; to: number }[] = [];
  for (const [first, [from, to]] of spans.entries()) {
    const last = runs.at(-1);
    const isEven = last && Math.abs(((to - from) * last.count) / (last.to - last.from) - 1) < 1e-3;
    if (isEven && last.to === from) Object.assign(last, { count: last.count + 1, to });
    else runs.push({ first, count: 1, from, to });
  }
  return runs;
}

export class Timeline {
  readonly chart: uPlot;
  strips?: Strips;
  /** Anomalies, as points in the chart's own units. */
  marks: [time: number, y: number][] = [];

  constructor(
    id: string,
    private readonly axis: TimeAxis,
    options: ChartOptions,
  ) {
    this.chart = createChart(byId(id), {
      ...options,
      isDated: axis.isDated,
      padding: [8, 22, 0, 0],
      scales: { ...options.scales, x: { range: () => axis.range } },
      yAxis: { ...options.yAxis, size: () => axis.margin },
      hooks: { draw: [() => this.drawOver()] },
    });
  }

  /** Draws, with these lines if it has any. */
  draw(lines: uPlot.AlignedData = [this.axis.range, [0, 0]]): void {
    this.chart.setData(lines);
  }

  /** Gives the time and the y of each click, and how much of each a pixel is. */
  onClick(take: (time: number, y: number, pixel: [time: number, y: number]) => void): void {
    const { chart } = this;
    chart.over.addEventListener('click', ({ clientX, clientY }) => {
      const { left, top } = chart.over.getBoundingClientRect();
      const at = (shift: number): number[] => [
        chart.posToVal(clientX - left + shift, 'x'),
        chart.posToVal(clientY - top + shift, 'y'),
      ];
      const [[time, y], [nextTime, nextY]] = [at(0), at(1)];
      take(time, y, [nextTime - time, nextY - y]);
    });
  }

  private drawOver(): void {
    const { chart, strips } = this;
    const { ctx: pen, bbox } = chart;
    const xOf = (time: number): number => Math.round(chart.valToPos(time, 'x', true));
    pen.save();
    pen.imageSmoothingEnabled = false;
    for (const { first, count, from, to } of evenRuns(strips?.spans ?? [])) {
      const { image } = strips as Strips;
      const width = Math.min(xOf(to), bbox.left + bbox.width) - xOf(from);
      pen.drawImage(image, first, 0, count, image.height, xOf(from), bbox.top, width, bbox.height);
    }
    pen.fillStyle = '#7c869b';
    pen.fillRect(xOf(this.axis.moment) - 1, bbox.top, 2, bbox.height);
    pen.fillStyle = RED;
    for (const [time, y] of this.marks) {
      pen.beginPath();
      pen.arc(xOf(time), chart.valToPos(y, 'y', true), 3.5 * devicePixelRatio, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.restore();
  }
}
