// Pushes a source through the stream, and keeps the latest results for every channel.
import type { Tensor } from 'tensorlet/core';
import type { Stream } from 'tensorlet/modules';
import type { Context } from './context.js';
import { openStream } from './pipeline.js';
import type { Source } from './sources.js';

/** How many rows the charts show. */
const SPAN = 1536;
const LONGEST_WINDOW = 256;
/** The z-score past which a value is an anomaly. */
const ANOMALY = 4;
const SEARCH_BLOCK = 8192;

const FIELDS = ['x', 'mean', 'std', 'z'] as const;
/** Each is `[rows, channels]`. */
export type Results = Record<(typeof FIELDS)[number], Tensor<'float64'>>;

export interface Mark {
  row: number;
  channel: number;
}

const compare = (a: Mark, b: Mark): number => a.row - b.row || a.channel - b.channel;

function marksIn(z: Tensor, start: number): Mark[] {
  const places = z.abs().greater(ANOMALY).argWhere().cast('int32').data();
  return Array.from({ length: places.length / 2 }, (_, i) => ({
    row: start + places[2 * i],
    channel: places[2 * i + 1],
  }));
}

export class Player {
  /** How many rows before it a row is set against. */
  readonly window: number;
  /** How many rows are shown: those from `start`, and before `end`. */
  readonly span: number;
  end = 0;
  shown!: Results;
  private stream?: Stream;

  constructor(
    private readonly tl: Context,
    readonly source: Source,
  ) {
    this.window = Math.max(8, Math.min(LONGEST_WINDOW, Math.floor(source.length / 4)));
    this.span = Math.min(SPAN, source.length);
    this.seek(this.isFile ? 0 : SPAN + this.window);
  }

  get start(): number {
    return this.end - this.span;
  }

  get isFile(): boolean {
    return Number.isFinite(this.source.length);
  }

  get hasEnded(): boolean {
    return this.end === this.source.length;
  }

  /** A result depends only on its window, so a new stream need start just that far back. */
  seek(wanted: number): void {
    const end = Math.max(this.span, Math.min(wanted, this.source.length));
    this.stream?.dispose();
    this.stream = openStream(this.tl, this.source.names.length, this.window);
    this.end = Math.max(0, end - this.span - this.window);
    this.advance(end - this.end);
  }

  /** Gives the milliseconds that the stream took. */
  advance(wanted: number): number {
    const { tl, span, shown } = this;
    const count = Math.min(wanted, this.source.length - this.end);
    return tl.tidy(() => {
      const x = this.source.rows(this.end, count);
      const began = performance.now();
      const results = { x, ...this.stream?.push({ x }) } as Results;
      const elapsed = performance.now() - began;
      const latest = FIELDS.map((field) => {
        const fresh = results[field];
        const rows =
          count < span ? tl.concat([shown[field].slice(count), fresh]) : fresh.slice(count - span);
        return [field, tl.keep(rows)];
      });
      for (const old of Object.values(shown ?? {})) old.dispose();
      this.shown = Object.fromEntries(latest);
      this.end += count;
      return elapsed;
    });
  }

  /** The anomalies that are shown. */
  marks(): Mark[] {
    return this.tl.tidy(() => marksIn(this.shown.z, this.start));
  }

  /** The next anomaly in a direction: in the whole of a file, or in what shows of a simulation. */
  findMark(from: Mark, direction: 1 | -1): Mark | undefined {
    const pick = (marks: Mark[]): Mark | undefined =>
      (direction > 0 ? marks : marks.reverse()).find((it) => compare(it, from) * direction > 0);
    if (!this.isFile) return pick(this.marks());
    const { length } = this.source;
    const first = Math.min(from.row, length - 1);
    for (
      let at = first - (first % SEARCH_BLOCK);
      at >= 0 && at < length;
      at += direction * SEARCH_BLOCK
    ) {
      const found = pick(this.marksOfBlock(at));
      if (found) return found;
    }
    return undefined;
  }

  private marksOfBlock(start: number): Mark[] {
    const { tl, source, window } = this;
    const lead = Math.min(start, window);
    const count = lead + Math.min(SEARCH_BLOCK, source.length - start);
    const stream = openStream(tl, source.names.length, window);
    const marks = tl.tidy(() =>
      marksIn(stream.push({ x: source.rows(start - lead, count) }).z.slice(lead), start),
    );
    stream.dispose();
    return marks;
  }

  dispose(): void {
    this.stream?.dispose();
    for (const rows of Object.values(this.shown)) rows.dispose();
    this.source.dispose();
  }
}
