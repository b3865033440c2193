// The tensors that the playground starts from.
import type { Context, Tensor } from 'tensorlet';
import { fromNpy } from 'tensorlet/npy';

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

/** Three random walks, as [2000, 3]. */
export const sampleSeries = (tl: Context): Tensor =>
  tl.tidy(() => tl.randomNormal([2000, 3], 0, 1, 'float32', 1).cumsum(0));

export async function readFile(tl: Context, file: File): Promise<Tensor> {
  if (!file.type.startsWith('image/')) return fromNpy(tl, new Uint8Array(await file.arrayBuffer()));
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not an image that this browser can read`);
  });
  const pen = new OffscreenCanvas(bitmap.width, bitmap.height).getContext(
    '2d',
  ) as OffscreenCanvasRenderingContext2D;
  pen.drawImage(bitmap, 0, 0);
  return tl.fromImageData(pen.getImageData(0, 0, bitmap.width, bitmap.height), 3);
}
