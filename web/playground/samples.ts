// The tensors that the playground starts from.
import type { Context, Tensor } from 'tensorlet';

/** Rings and ripples, as uint8 [256, 384, 3]. */
export const samplePicture = (tl: Context): Tensor =>
  tl.tidy(() => {
    const x = tl.linspace(-1.5, 1.5, 384).reshape([1, -1, 1]);
    const y = tl.linspace(-1, 1, 256).reshape([-1, 1, 1]);
    const distance = (cx: number, cy: number): Tensor =>
      x.sub(cx).square().add(y.sub(cy).square()).sqrt();
    const waves = distance(-0.6, 0.2).mul(14).sin().add(distance(0.7, -0.3).mul(11).sin());
    const steps = waves.mul(1.5).round().mul(0.45).add(x.mul(0.6));
    return steps.add([0, 0.9, 1.9]).sin().mul(105).add(135).cast('uint8');
  });

/** Four noisy mixtures of two random walks, as [2000, 4]. */
export const sampleSeries = (tl: Context): Tensor =>
  tl.tidy(() => {
    const walks = tl.randomNormal([2000, 2], 0, 1, 'float64', 1).cumsum(0);
    const mixing = tl.tensor([1, 0.7, -0.6, 0.1, 0, 0.5, 0.3, -0.9], [2, 4]);
    return walks.matMul(mixing).add(tl.randomNormal([2000, 4], 0, 2, 'float64', 2));
  });
