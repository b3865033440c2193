import type { Tensor } from 'tensorlet/core';
import type { Stream } from 'tensorlet/modules';
import type { Context } from './context.js';

export function openStream(tl: Context, channels: number, window: number): Stream {
  const analyse = ({ x }: Record<string, Tensor>) => {
    // Each row is set against those before it.
    // Gaps are skipped.
    const minPeriods = Math.min(window, 32);
    const past = x.shift();
    const mean = past.rollingMean(window, { minPeriods });
    const std = past.rollingStd(window, { minPeriods });
    return { mean, std, z: x.sub(mean).div(std) };
  };

  // Trace once, with time as a symbol...
  const graph = tl.trace(analyse, {
    x: { dtype: 'float64', shape: ['T', channels] },
  });

  // ...then each frame calls stream.push({ x: rows }),
  // and computes only what is new.
  const stream = graph.stream({ axes: { x: 0 } });
  graph.dispose();
  return stream;
}
