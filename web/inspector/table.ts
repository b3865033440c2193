// The table of a model's nodes or, after a run, of its steps.
import { on } from '../shell/actions.js';
import { barCell, byId, element } from '../shell/dom.js';
import { formatTime } from '../shell/format.js';

export interface Row {
  name: string;
  op: string;
  /** The dtype and shape of its output. */
  fact: string;
  problem?: string;
  ms?: number;
}

type Key = 'name' | 'op' | 'ms';

const KEYS: Key[] = ['name', 'op', 'ms'];
const MOST_ROWS = 400;

export class NodeTable {
  private rows: Row[] = [];
  /** With none, the rows are in the model's order. */
  private key?: Key;
  private isReversed = false;

  constructor() {
    on('model-filter', 'input', () => this.render());
    for (const key of KEYS) on(`model-by-${key}`, 'click', () => this.sortBy(key));
  }

  show(rows: Row[], key?: Key): void {
    Object.assign(this, { rows, key, isReversed: false });
    this.render();
  }

  /** Each press moves on: sorted, reversed, and back in the model's order. */
  private sortBy(key: Key): void {
    const isAgain = key === this.key;
    this.key = isAgain && this.isReversed ? undefined : key;
    this.isReversed = isAgain && !this.isReversed;
    this.render();
  }

  private sorted(): Row[] {
    const { key, rows } = this;
    if (!key) return rows;
    const sign = this.isReversed ? -1 : 1;
    return rows.toSorted(
      (a, b) => sign * (key === 'ms' ? (b.ms ?? 0) - (a.ms ?? 0) : a[key].localeCompare(b[key])),
    );
  }

  private render(): void {
    for (const key of KEYS) {
      const order = (key === 'ms') === this.isReversed ? 'ascending' : 'descending';
      (byId(`model-by-${key}`).parentElement as HTMLElement).ariaSort =
        key === this.key ? order : null;
    }
    const filter = byId<HTMLInputElement>('model-filter').value.toLowerCase();
    const shown = this.sorted().filter(({ name, op }) =>
      `${name} ${op}`.toLowerCase().includes(filter),
    );
    const longest = this.rows.reduce((most, { ms = 0 }) => Math.max(most, ms), Number.MIN_VALUE);
    const lines = shown
      .slice(0, MOST_ROWS)
      .map(({ name, op, fact, problem, ms }) =>
        element(
          'tr',
          '',
          element('td', 'code', name),
          element('td', problem ? 'problem' : '', problem ? `${op}: ${problem}` : op),
          element('td', 'code', fact),
          element('td', 'number', ms === undefined ? '' : formatTime(ms)),
          barCell((ms ?? 0) / longest),
        ),
      );
    const rest = shown.length - lines.length;
    if (rest) lines.push(element('tr', '', element('td', 'muted', `${rest} more: use the filter`)));
    byId('model-nodes').replaceChildren(...lines);
  }
}
