// Where the live dashboard's samples come from.
import type { Context, Tensor } from 'tensorlet';
import { fromNpy } from 'tensorlet/npy';

export interface Source {
  label: string;
  channels: number;
  dtype: 'float32' | 'float64';
  /** The next `count` samples of every channel, as [count, channels]. */
  next(count: number): Tensor;
  dispose?(): void;
}

const GROUP = 8;
const MOST_CHANNELS = 128;

/** Groups of sensors that drift together, each with a gliding hum, noise and rare spikes. */
export function simulate(tl: Context, channels = 64): Source {
  const drifts = new Float64Array(channels / GROUP + 1);
  const noise = (): number => Math.random() + Math.random() + Math.random() - 1.5;
  let time = 0;
  let phase = 0;
  function fillSample(row: Float32Array): void {
    for (let group = 0; group < drifts.length; group++) {
      drifts[group] = 0.985 * drifts[group] + 0.22 * noise();
    }
    phase += 1.3 + 0.9 * Math.sin(time++ / 500);
    for (let channel = 0; channel < channels; channel++) {
      const group = Math.floor(channel / GROUP);
      const common = drifts[drifts.length - 1] * Math.cos(group * 1.1 + time / 9000);
      const hum = 0.22 * Math.sin(phase * (1 - group / 12) + channel);
      const spike = Math.random() < 0.0006 ? 6 * Math.sign(noise()) : 0;
      row[channel] = 20 + drifts[group] + 0.9 * common + hum + 0.3 * noise() + spike;
    }
  }
  return {
    label: `${channels} simulated sensor channels, streamed through one traced graph.`,
    channels,
    dtype: 'float32',
    next(count) {
      const values = new Float32Array(count * channels);
      for (let t = 0; t < count; t++) fillSample(values.subarray(t * channels));
      return tl.tensor(values, [count, channels]);
    },
  };
}

/** Plays a file round and round. Its longer axis is time. */
export async function replay(tl: Context, file: File): Promise<Source> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const table = tl.tidy(() => {
    const x = fromNpy(tl, bytes);
    if (x.rank < 1 || x.rank > 2 || !x.size || /string|complex/.test(x.dtype)) {
      throw new Error(
        `${file.name} is ${x.dtype} [${x.shape}], but this needs real numbers as [time, channels]`,
      );
    }
    const matrix = x.reshape([x.dim(0), -1]);
    const rows = matrix.dim(0) < matrix.dim(1) ? matrix.transpose() : matrix;
    const kept = rows.slice([0, 0], [-1, Math.min(rows.dim(1), MOST_CHANNELS)]);
    return kept.cast(x.dtype === 'float32' ? 'float32' : 'float64');
  });
  const [length, channels] = table.shape;
  const which = channels === MOST_CHANNELS ? `the first ${channels}` : channels;
  let position = 0;
  return {
    label: `${file.name}: ${length} samples of ${which} channels, played in a loop.`,
    channels,
    dtype: table.dtype as Source['dtype'],
    next: (count) => table.gather(Int32Array.from({ length: count }, () => position++ % length)),
    dispose: () => table.dispose(),
  };
}
