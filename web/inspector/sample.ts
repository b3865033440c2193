import type { Tensor } from 'tensorlet/core';
import type { Context } from './context.js';

const FILTER_SHAPES = [
  [1, 5, 40, 64],
  [1, 3, 64, 128],
  [1, 3, 128, 128],
];

/** A GraphDef to look at before any is dropped: a small audio network with random weights. */
export function sampleModel(tl: Context): Uint8Array {
  const random = (shape: number[]): Tensor => {
    const length = shape.reduce((a, b) => a * b);
    return tl.tensor(
      Float32Array.from({ length }, () => (Math.random() - 0.5) / 3),
      shape,
    );
  };
  return tl.tidy(() => {
    const filters = FILTER_SHAPES.map(random);
    const weights = random([128, 12]);
    const network = ({ features }: Record<string, Tensor>) => {
      const layer = (x: Tensor, filter: Tensor, i: number): Tensor => {
        const strides = [1, 1, i === 1 ? 2 : 1, 1];
        return tl.op('Conv2D', [x, filter], { strides, padding: 'VALID' })[0].relu();
      };
      const hidden = filters.reduce(layer, features.expandDims(1));
      return { scores: hidden.squeeze([1]).matMul(weights).sigmoid() };
    };
    const graph = tl.trace(network, { features: { dtype: 'float32', shape: [1, 'T', 40] } });
    const bytes = graph.save();
    graph.dispose();
    return bytes;
  });
}
