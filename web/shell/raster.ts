// Heat maps on a canvas, one pixel a value.
import { penOf } from './dom.js';

type Colour = readonly [red: number, green: number, blue: number, alpha: number];
export type Palette = (value: number) => Colour;

/** Blue at −1 and orange at 1, fading into the page's own background. */
export const diverging: Palette = (value) => {
  const alpha = 255 * Math.min(1, Math.abs(value));
  return value < 0 ? [59, 130, 246, alpha] : [245, 140, 40, alpha];
};

/** From deep blue at 0 to yellow at 1. */
export const glowing: Palette = (value) => {
  const t = Math.max(0, Math.min(1, value));
  return [20 + 300 * t * t, 22 + 215 * t ** 2.2, 60 + 330 * t * (1 - t), 255];
};

/** Paints a matrix of values, row by row. NaN is left clear. */
export function paint(
  canvas: HTMLCanvasElement,
  values: ArrayLike<number>,
  [height, width]: readonly number[],
  palette: Palette,
): HTMLCanvasElement {
  const image = new ImageData(width, height);
  for (let i = 0; i < values.length; i++) {
    if (!Number.isNaN(values[i])) image.data.set(palette(values[i]), 4 * i);
  }
  penOf(Object.assign(canvas, { width, height })).putImageData(image, 0, 0);
  return canvas;
}
