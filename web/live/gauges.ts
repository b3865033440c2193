// The frame rate, the compute time and the memory, over each half second.
import type { CoreContext } from 'tensorlet/core';
import { BLUE } from '../shell/chart.js';
import { byId, penOf, setText } from '../shell/dom.js';
import { formatBytes, formatCount, formatTime } from '../shell/format.js';

const PERIOD_MS = 500;
const READINGS = 60;

export class Gauges {
  private readonly tl: CoreContext;
  private readonly memory: number[] = [];
  private since = performance.now();
  private frames = 0;
  private computeMs = 0;
  private values = 0;

  constructor(tl: CoreContext) {
    this.tl = tl;
  }

  /** Starts afresh, for a source of which so many values have been streamed. */
  reset(values: number): void {
    this.values = values;
    this.memory.length = 0;
    setText('live-compute', '–');
    this.idle();
    this.showMemory();
  }

  /** For a frame in which nothing is streamed. */
  idle(): void {
    setText('live-fps', '–');
    setText('live-count', formatCount(this.values));
    this.restart();
  }

  private restart(): void {
    this.since = performance.now();
    this.frames = this.computeMs = 0;
  }

  addFrame(computeMs: number, values: number): void {
    this.frames++;
    this.computeMs += computeMs;
    this.values += values;
    const elapsed = performance.now() - this.since;
    if (elapsed < PERIOD_MS) return;
    byId('live-fps').textContent = ((1000 * this.frames) / elapsed).toFixed(0);
    byId('live-compute').textContent = formatTime(this.computeMs / this.frames);
    byId('live-count').textContent = formatCount(this.values);
    this.showMemory();
    this.restart();
  }

  private showMemory(): void {
    const { heapBytes, tensors } = this.tl.memory();
    Object.assign(byId('live-memory'), {
      textContent: formatBytes(heapBytes),
      title: `${tensors} tensors`,
    });
    if (this.memory.push(heapBytes) > READINGS) this.memory.shift();
    const canvas = byId<HTMLCanvasElement>('live-memory-trace');
    const pen = penOf(canvas);
    const scale = (0.7 * canvas.height) / heapBytes;
    pen.reset();
    pen.fillStyle = `${BLUE}88`;
    for (const [i, bytes] of this.memory.entries())
      pen.fillRect(2 * i, canvas.height, 2, -bytes * scale);
  }
}
