// Shows every output of a step: plotted where it can be, and always as text.
import type { Context } from 'tensorlet';
import type uPlot from 'uplot';
import { byId, element } from '../shell/dom.js';
import { formatShape } from '../shell/format.js';
import type { Step } from './history.js';
import { bestPlot, canPlot, drawPlot, type Plot } from './plots.js';

/** A call such as `unstack` may give thousands. The rest are reached by choosing them. */
const MOST_OUTPUTS = 12;

let charts: uPlot[] = [];

export function preview(tl: Context, { outputs, chosen, kind, names }: Step): void {
  for (const chart of charts) chart.destroy();
  const wanted = byId<HTMLSelectElement>('play-plot').value as Plot | '';
  const shown = [...new Set([chosen, ...outputs.keys()])].slice(0, MOST_OUTPUTS);
  const host = byId('play-outputs');
  host.replaceChildren();
  charts = shown.flatMap((index) => {
    const [name, x] = outputs[index];
    const type = element('span', '', `${x.dtype} ${formatShape(x.shape)}`);
    const plot = element('div', '');
    const values = Object.assign(element('pre', 'values', x.toString()), { tabIndex: 0 });
    host.append(
      element('figure', '', element('figcaption', '', name || 'Result', type), plot, values),
    );
    const labels = x.rank === 2 && x.dim(1) === names?.length ? names : undefined;
    return canPlot(x) ? drawPlot(tl, wanted || bestPlot(x, kind), x, plot, labels) : [];
  });
  const rest = outputs.length - shown.length;
  if (rest) host.append(element('p', 'muted', `${rest} more: choose one under "Continue with".`));
}
