import type { Context, Tensor } from 'tensorlet';

const FILTER_SHAPES = [
  [5, 40, 64],
  [3, 64, 128],
  [3, 128, 128],
];

/** A GraphDef to look at before any is dropped: a small audio network with random weights. */
export function sampleModel(tl: Context): Uint8Array {
  return tl.tidy(() => {
    const filters = FILTER_SHAPES.map((shape) => tl.randomNormal(shape, 0, 0.1));
    const weights = tl.randomNormal([128, 12], 0, 0.1);
    const network = ({ features }: Record<string, Tensor>) => {
      const hidden = filters.reduce<Tensor>(
        (x, filter, i) => tl.conv1d(x, filter, i === 1 ? 2 : 1, 'valid').relu(),
        features,
      );
      return { scores: hidden.matMul(weights).softmax() };
    };
    const graph = tl.trace(network, { features: { dtype: 'float32', shape: [1, 'T', 40] } });
    const bytes = graph.save();
    graph.dispose();
    return bytes;
  });
}
