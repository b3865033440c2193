import type { Context, Stream } from 'tensorlet';
import { byId, element, on, onFiles, showError } from '../dom.js';
import { Charts, createBand, type Results } from './charts.js';
import { Gauges } from './gauges.js';
import { openStream } from './pipeline.js';
import { replay, type Source, simulate } from './sources.js';

/** The text of pipeline.ts, from the bundler. */
declare const PIPELINE_SOURCE: string;

const SAMPLES_A_FRAME = 16;
/** Enough to fill the charts before the first paint. */
const FRAMES_AHEAD = 270;

function showCode(): void {
  const body = PIPELINE_SOURCE.slice(PIPELINE_SOURCE.indexOf('  const analyse'), -2);
  const lines = body.split('\n').map((line) => `${line.slice(2)}\n`);
  byId('live-code').append(
    ...lines.map((line) => element('span', line.includes('//') ? 'comment' : '', line)),
  );
}

export function startLive(tl: Context): void {
  const band = createBand();
  const gauges = new Gauges(tl);
  const picker = byId<HTMLSelectElement>('live-channel');
  let source = simulate(tl);
  let stream: Stream | undefined;
  let charts: Charts;
  let paused = false;

  /** Gives the milliseconds that the stream took. */
  const step = (): number =>
    tl.tidy(() => {
      const x = source.next(SAMPLES_A_FRAME);
      const start = performance.now();
      const results = stream?.push({ x });
      const elapsed = performance.now() - start;
      charts.add({ ...results, x } as Results);
      return elapsed;
    });

  function restart(): void {
    stream?.dispose();
    stream = openStream(tl, source.dtype, source.channels, picker.selectedIndex);
    charts = new Charts(band, source.channels, picker.selectedIndex);
    for (let i = 0; i < FRAMES_AHEAD; i++) step();
    charts.draw();
    gauges.restart();
  }

  function use(next: Source): void {
    if (next !== source) source.dispose?.();
    source = next;
    byId('live-source').textContent = source.label;
    byId('live-simulate').hidden = !source.dispose;
    picker.replaceChildren(
      ...Array.from({ length: source.channels }, (_, i) => new Option(`${i}`)),
    );
    restart();
  }

  function pause(wanted: boolean): void {
    paused = wanted;
    byId('live-pause').textContent = paused ? 'Resume' : 'Pause';
  }

  function frame(): void {
    requestAnimationFrame(frame);
    try {
      if (paused || byId('live-part').hidden) {
        gauges.restart();
      } else {
        gauges.addFrame(step(), SAMPLES_A_FRAME * source.channels);
        charts.draw();
      }
    } catch (error) {
      pause(true);
      showError(error);
    }
  }

  on('live-channel', 'change', restart);
  on('live-pause', 'click', () => pause(!paused));
  on('live-simulate', 'click', () => use(simulate(tl)));
  onFiles('live-file', async ([file]) => use(await replay(tl, file)));
  showCode();
  use(source);
  pause(matchMedia('(prefers-reduced-motion: reduce)').matches);
  frame();
}
