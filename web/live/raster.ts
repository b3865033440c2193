// Heat maps on a canvas, one pixel a value.

export type Colour = readonly [red: number, green: number, blue: number, alpha: number];
export type Palette = (value: number) => Colour;

const CLEAR: Colour = [0, 0, 0, 0];

/** Blue below zero and orange above, fading into the page's own background. */
export const diverging: Palette = (value) => {
  const alpha = 255 * Math.min(1, Math.abs(value));
  return Number.isNaN(value) ? CLEAR : value < 0 ? [59, 130, 246, alpha] : [245, 140, 40, alpha];
};

/** From deep blue at 0 to yellow at 1. */
export const glowing: Palette = (value) => {
  const t = Math.max(0, Math.min(1, value || 0));
  return [20 + 300 * t * t, 22 + 215 * t ** 2.2, 60 + 330 * t * (1 - t), 255];
};

export class Raster {
  private readonly pen: CanvasRenderingContext2D;
  private readonly image: ImageData;

  constructor(canvas: HTMLCanvasElement, width: number, height: number) {
    Object.assign(canvas, { width, height });
    this.pen = canvas.getContext('2d') as CanvasRenderingContext2D;
    this.image = new ImageData(width, height);
  }

  /** Moves the picture left by one pixel, and fills the last column from the top. */
  addColumn(colourOf: (row: number) => Colour): void {
    const { data, width, height } = this.image;
    data.copyWithin(0, 4);
    for (let row = 0; row < height; row++) data.set(colourOf(row), 4 * ((row + 1) * width - 1));
  }

  fill(values: ArrayLike<number>, palette: Palette): void {
    for (let i = 0; i < values.length; i++) this.image.data.set(palette(values[i]), 4 * i);
  }

  draw(): void {
    this.pen.putImageData(this.image, 0, 0);
  }
}
