import { on, showError } from '../shell/actions.js';
import { barCell, byId, element, setUsable } from '../shell/dom.js';
import { downloadsSince, showDownloads } from '../shell/downloads.js';
import { formatTime } from '../shell/format.js';
import type { Report } from './worker.js';

/** Bars are logarithmic, and full at this ratio. */
const FULL_BAR = 50;

function measure(): void {
  const worker = new Worker('speed-worker.js', { type: 'module' });
  const finish = (error?: string): void => {
    worker.terminate();
    setUsable('speed-run', true);
    byId('speed-status').textContent = error
      ? ''
      : 'Done. Both sides gave the same results; bars are logarithmic.';
    if (error) showError(error, { 'Try again': measure });
  };
  setUsable('speed-run', false);
  byId('speed-rows').replaceChildren();
  byId('speed-status').textContent = 'Measuring…';
  worker.onerror = () => finish('The worker that measures could not start');
  worker.onmessage = ({ data }: MessageEvent<Report>) => {
    if ('done' in data) return finish(data.error);
    if ('downloads' in data) {
      const scripts = downloadsSince(0).filter(([name]) => name.startsWith('speed'));
      return showDownloads('speed', [...scripts, ...data.downloads]);
    }
    const ratio = data.loopMs / data.tensorMs;
    const figures = [formatTime(data.loopMs), formatTime(data.tensorMs), `${ratio.toFixed(1)}×`];
    const share = Math.max(0, Math.min(1, Math.log(ratio) / Math.log(FULL_BAR)));
    const cells = figures.map((text) => element('td', 'number', text));
    byId('speed-rows').append(
      element('tr', '', element('td', '', data.name), ...cells, barCell(share)),
    );
  };
}

export function start(): void {
  on('speed-run', 'click', measure);
  measure();
}
