import type { Context, DType, Stream, Tensor } from 'tensorlet';

export function openStream(tl: Context, dtype: DType, channels: number, chosen: number): Stream {
  const analyse = ({ x }: Record<string, Tensor>) => {
    // Rolling band and z-scores, at O(1) a sample.
    const mean = x.rollingMean(256);
    const std = x.rollingStd(256);
    const z = x.sub(mean).div(std);

    // Correlation, with a fading memory.
    const pairs = (v: Tensor) => v.expandDims(2).mul(v.expandDims(1));
    const scale = z.square().ewm(0.002).rsqrt();
    const correlation = pairs(z).ewm(0.002).mul(pairs(scale));

    // Spectrogram of one channel.
    const signal = x.sub(mean).gather(chosen, 1);
    const spectrum = tl.signal.stft(signal, 128, 16).abs().log();

    return { mean, std, z, correlation, spectrum };
  };

  // Trace once, with time as a symbol...
  const graph = tl.trace(analyse, {
    x: { dtype, shape: ['T', channels] },
  });

  // ...then each frame calls stream.push({ x: chunk }),
  // and computes only what is new.
  const stream = graph.stream({ axes: { x: 0 } });
  graph.dispose();
  return stream;
}
