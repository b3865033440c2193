/** Gives a function from samples at 48 kHz to Silero VAD's odds of speech in each finished block. */
export async function speechDetector(tl, modelBytes) {
  const resample = ({ x }) => ({ y: tl.signal.resamplePoly(x, 1, 3).expandDims(0) });
  const resampler = tl
    .trace(resample, { x: { dtype: 'float32', shape: ['T'] } })
    .stream({ axes: { x: 0 } });
  const vad = (await tl.loadGraph(modelBytes)).stream({
    axes: { input: 1 },
    blocks: { size: 576, step: 512 },
    state: { state: 'stateN' },
    fixed: { sr: 16000n },
    fetches: 'output',
  });
  return (x) => tl.tidy(() => vad.push({ input: resampler.push({ x }).y }).output.data());
}
