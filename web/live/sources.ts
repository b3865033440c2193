// Where the live dashboard's rows come from.
import type { Tensor } from 'tensorlet/core';
import { datesOf } from 'tensorlet/npy';
import { type Contents, matrixOf } from '../data/files.js';
import { type Column, type Table, withTime } from '../data/table.js';
import { formatShape, plural } from '../shell/format.js';
import type { Context } from './context.js';

export interface Source {
  label: string;
  names: string[];
  /** Infinite for a simulation. */
  length: number;
  /** What the time axis is called, if it is not the number of the row. */
  timeName?: string;
  isDated: boolean;
  /** The usual time from one row to the next. */
  interval: number;
  timeOf(row: number): number;
  /** float64 `[count, channels]`. A simulation must be read in order. */
  rows(start: number, count: number): Tensor;
  dispose(): void;
}

const GROUP = 8;
const MOST_CHANNELS = 128;

/** Groups of sensors that drift together, each with a gliding hum, noise and rare spikes. */
export function simulate(tl: Context, channels = 64): Source {
  const drifts = new Float64Array(channels / GROUP + 1);
  const noise = (): number => Math.random() + Math.random() + Math.random() - 1.5;
  let phase = 0;
  function fillRow(row: Float64Array, time: number): void {
    for (let group = 0; group < drifts.length; group++) {
      drifts[group] = 0.97 * drifts[group] + 0.22 * noise();
    }
    phase += 1.3 + 0.9 * Math.sin(time / 300);
    for (let channel = 0; channel < channels; channel++) {
      const group = Math.floor(channel / GROUP);
      const common = drifts[drifts.length - 1] * Math.cos(group * 1.1 + time / 9000);
      const hum = 0.3 * Math.sin(phase * (1 - group / 12) + channel);
      const spike = Math.random() < 0.0003 ? 5 * Math.sign(noise()) : 0;
      row[channel] = 20 + drifts[group] + 0.9 * common + hum + 0.3 * noise() + spike;
    }
  }
  return {
    label: `${channels} simulated sensors. Drop a CSV, .npy or .npz file here to see your own.`,
    names: Array.from({ length: channels }, (_, i) => `sensor ${i}`),
    length: Number.POSITIVE_INFINITY,
    isDated: false,
    interval: 1,
    timeOf: (row) => row,
    rows(start, count) {
      const values = new Float64Array(count * channels);
      for (let t = 0; t < count; t++) fillRow(values.subarray(t * channels), start + t);
      return tl.tensor(values, [count, channels]);
    },
    dispose() {},
  };
}

/** The longer axis of the largest array is time. Arrays of another length are left out. */
function tableOfArrays(arrays: Record<string, Tensor>): Table {
  const all = Object.entries(arrays);
  const usable = all.filter(
    ([, x]) => x.size > 1 && x.squeeze().rank <= 2 && !/string|complex/.test(x.dtype),
  );
  if (!usable.length) {
    const found = all.map(([, x]) => `${x.dtype} ${formatShape(x.shape)}`).join(', ') || 'nothing';
    throw new Error(`it holds ${found}, but this needs real numbers as [time, channels]`);
  }
  const [, largest] = usable.reduce((a, b) => (b[1].size > a[1].size ? b : a));
  const length = Math.max(...largest.shape);
  const kept = usable.filter(([, x]) => x.shape.includes(length));
  const [time] = kept.flatMap(([name, x]) => {
    const values = kept.length > 1 && x.size === length && datesOf(x)?.data();
    return values ? { name, values, isDated: true } : [];
  });
  const columns = kept.flatMap(([name, array]): Column[] => {
    if (name === time?.name) return [];
    const x = array.squeeze().cast('float64');
    const channels = x.rank === 1 ? [x] : x.unstack(x.dim(0) === length ? 1 : 0);
    return channels.map((channel, i) => ({
      name: name && x.rank === 1 ? name : `${name || 'channel'} ${i}`,
      // The least int64 is NumPy's missing time.
      values: channel.data().map((it) => (array.dtype === 'int64' && it === -(2 ** 63) ? NaN : it)),
    }));
  });
  const others = all.filter((entry) => !kept.includes(entry)).map(([name]) => name);
  const notes = others.length
    ? [`Arrays of another shape are left out: ${others.join(', ')}.`]
    : [];
  return withTime({ columns, time, notes });
}

/** The rows that have a time, in its order. */
function orderOf(times: Float64Array, notes: string[]): Int32Array {
  const rows = Int32Array.from(times.keys()).filter((row) => Number.isFinite(times[row]));
  const missing = times.length - rows.length;
  if (missing) notes.push(`Left out for having no time: ${plural(missing, 'row')}.`);
  if (rows.every((row, i) => !i || times[rows[i - 1]] <= times[row])) return rows;
  notes.push('The rows were put in order of time.');
  return rows.sort((a, b) => times[a] - times[b] || a - b);
}

export function replay(tl: Context, name: string, contents: Contents): Source {
  if ('picture' in contents) throw new Error('it is a picture. The playground takes those');
  const table =
    'table' in contents ? contents.table : tl.tidy(() => tableOfArrays(contents.arrays));
  const { time, notes } = table;
  const columns = table.columns.slice(0, MOST_CHANNELS);
  if (table.columns.length > MOST_CHANNELS)
    notes.push(`Only the first ${MOST_CHANNELS} are shown.`);
  const unordered = time?.values ?? Float64Array.from(columns[0].values.keys());
  const order = orderOf(unordered, notes);
  const { length } = order;
  if (length < 2) throw new Error(`it has ${plural(length, 'row')}, and a chart needs two`);
  const times = Float64Array.from(order, (row) => unordered[row]);
  const steps = times.subarray(1).map((next, i) => next - times[i] || Number.NaN);
  const matrix = tl.tidy(() => {
    const x = matrixOf(tl, { ...table, columns }).gather(order);
    return tl.where(x.isFinite(), x, Number.NaN);
  });
  const size = `${plural(length, 'row')} of ${plural(columns.length, 'channel')}`;
  const along = time ? `, along ${time.name}` : '';
  return {
    label: [`${name}: ${size}${along}.`, ...notes].join(' '),
    names: columns.map((column) => column.name),
    length,
    timeName: time?.name,
    isDated: !!time?.isDated,
    interval: tl.tidy(() => tl.nanQuantile(steps, 0.5).item()) || 1,
    timeOf: (row) => times[row],
    rows: (start, count) => matrix.slice([start, 0], [count, -1]),
    dispose: () => matrix.dispose(),
  };
}
