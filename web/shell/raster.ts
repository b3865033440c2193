// Heat maps on a canvas, one pixel a value.
import { penOf } from './dom.js';

type Colour = [red: number, green: number, blue: number, alpha: number];

/** Pixels for evenly spaced values, from `low` to 1. */
export interface Palette {
  low: number;
  pixels: Uint32Array;
}

const SHADES = 255;

function paletteOf(low: number, colourOf: (value: number) => Colour): Palette {
  const colours = Array.from({ length: SHADES }, (_, i) =>
    colourOf(low + ((1 - low) * i) / (SHADES - 1)),
  );
  return { low, pixels: new Uint32Array(Uint8ClampedArray.from(colours.flat()).buffer) };
}

/** Blue at −1 and orange at 1, fading into the page's own background. */
export const diverging = paletteOf(-1, (t) =>
  t < 0 ? [59, 130, 246, -255 * t] : [245, 140, 40, 255 * t],
);

/** From deep blue at 0 to yellow at 1. */
export const glowing = paletteOf(0, (t) => [
  20 + 300 * t * t,
  22 + 215 * t ** 2.2,
  60 + 330 * t * (1 - t),
  255,
]);

/** Paints a matrix of values, row by row. NaN is left clear. */
export function paint(
  canvas: HTMLCanvasElement,
  values: ArrayLike<number>,
  [height, width]: readonly number[],
  { low, pixels }: Palette,
): HTMLCanvasElement {
  const image = new ImageData(width, height);
  const painted = new Uint32Array(image.data.buffer);
  for (let i = 0; i < values.length; i++) {
    const share = Math.max(0, Math.min(1, (values[i] - low) / (1 - low)));
    if (!Number.isNaN(share)) painted[i] = pixels[Math.round(share * (SHADES - 1))];
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  penOf(canvas).putImageData(image, 0, 0);
  return canvas;
}
