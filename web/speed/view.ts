import { barCell, byId, element, formatTime, on, showError } from '../dom.js';
import type { Report } from './worker.js';

/** Bars are logarithmic, and full at this ratio. */
const FULL_BAR = 50;

function measure(): void {
  const button = byId<HTMLButtonElement>('speed-run');
  const worker = new Worker('speed-worker.js', { type: 'module' });
  const finish = (error?: string): void => {
    worker.terminate();
    button.disabled = false;
    byId('speed-status').textContent = error
      ? ''
      : 'Done. Both sides gave the same results; bars are logarithmic.';
    if (error) showError(error);
  };
  button.disabled = true;
  byId('speed-rows').replaceChildren();
  byId('speed-status').textContent = 'Measuring…';
  worker.onerror = () => finish('The worker that measures could not start');
  worker.onmessage = ({ data }: MessageEvent<Report>) => {
    if ('done' in data) return finish(data.error);
    const ratio = data.loopMs / data.tensorMs;
    const figures = [formatTime(data.loopMs), formatTime(data.tensorMs), `${ratio.toFixed(1)}×`];
    const share = Math.max(0, Math.min(1, Math.log(ratio) / Math.log(FULL_BAR)));
    const cells = figures.map((text) => element('td', 'number', text));
    byId('speed-rows').append(
      element('tr', '', element('td', '', data.name), ...cells, barCell(share)),
    );
  };
}

export function startSpeed(): void {
  on('speed-run', 'click', measure);
  measure();
}
