// Canvas pixels in and out.

import { DTYPES } from '../../../js/base/dtypes.js';
import { checkChoice, invalid, mustBe } from '../../../js/base/errors.js';
import { castTo, toTensor } from '../../../js/tensor/convert.js';
import { run } from '../../../js/tensor/dispatch.js';
import type { Tensor } from '../../../js/tensor/tensor.js';
import type { TensorLike } from '../../../js/tensor/types.js';

/** An `ImageData`, or what stands for one where the host has none: RGBA bytes, row by row. */
export interface Pixels<Data = Uint8ClampedArray | Uint8Array> {
  readonly data: Data;
  readonly width: number;
  readonly height: number;
}

/** The host's `ImageData`, if its types are in scope. */
type HostImageData = typeof globalThis extends { ImageData: { prototype: infer Image } }
  ? Image
  : Pixels<Uint8ClampedArray>;

/**
 * Pixels as uint8 `[height, width, channels]`, keeping the first `channels` of RGBA.
 * @example
 * tl.fromImageData({ data: Uint8Array.of(1, 2, 3, 255), width: 1, height: 1 }, 3); // [[[1, 2, 3]]]
 */
export function fromImageData(image: Pixels, channels = 4): Tensor<'uint8'> {
  if (!image?.data) mustBe('an image', '{ data, width, height }', image);
  checkChoice('channels', channels, 1, 2, 3, 4);
  const rgba = toTensor(image.data, DTYPES.uint8, [image.height, image.width, 4]);
  return run('Slice', [rgba, [0, 0, 0], [-1, -1, channels]]);
}

/**
 * Gray, gray and alpha, RGB or RGBA values as an `ImageData`, or as `{ data, width, height }` where
 * the host has none. Values from 0 to `white` are scaled to bytes, rounded and clamped.
 * @example
 * tl.tensor(tl.toImageData([[0.2]], 1).data); // [51, 51, 51, 255]
 */
export function toImageData(image: TensorLike, white?: number): HostImageData {
  let x = toTensor(image);
  x.checkHasData();
  if (x.rank === 2) x = run('ExpandDims', [x, 2]);
  const [height, width, channels] = x.shape;
  if (x.rank !== 3 || !(channels >= 1 && channels <= 4) || !x.size || x.type.kind === 'c') {
    invalid(`${x.dtype} [${x.shape}] is not an image of 1 to 4 channels`);
  }
  const scale = 255 / Number(white ?? (x.dtype === 'bool' ? 1 : 255));
  if (x.dtype !== 'uint8' || scale !== 1) {
    // The cast saturates, and makes 0 of NaN.
    x = castTo(run('Round', [run('Mul', [castTo(x, DTYPES.float32), scale])]), DTYPES.uint8);
  }
  if (channels % 2) {
    const alpha = [
      [0, 0],
      [0, 0],
      [0, 1],
    ];
    x = run('PadV2', [x, alpha, 255]);
  }
  if (channels < 3) x = run('GatherV2', [x, [0, 0, 0, 1], 2]);
  const data = new Uint8ClampedArray((x.data() as Uint8Array<ArrayBuffer>).buffer);
  const { ImageData: Host } = globalThis as { ImageData?: new (...args: unknown[]) => unknown };
  return (Host ? new Host(data, width, height) : { data, width, height }) as HostImageData;
}
