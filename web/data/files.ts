// Reads a visitor's file, whatever its name says, and puts that name on every error.
import type { CoreContext, Tensor } from 'tensorlet/core';
import { fromNpy, fromNpz } from 'tensorlet/npy';
import { messageOf, showError } from '../shell/actions.js';
import { penOf } from '../shell/dom.js';
import type { Conventions } from './cells.js';
import { Ambiguity, readCsv } from './csv.js';
import type { Table } from './table.js';

export type Contents =
  { arrays: Record<string, Tensor> } | { table: Table } | { picture: ImageBitmap };

async function read(tl: CoreContext, file: File, given: Conventions): Promise<Contents> {
  if (file.type.startsWith('image/')) {
    const picture = await createImageBitmap(file).catch(() => {
      throw new Error('it is not a picture that this browser can read');
    });
    return { picture };
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const head = String.fromCharCode(...bytes.subarray(0, 6));
  if (/\.(xlsx?|ods|numbers)$/i.test(file.name)) {
    throw new Error('it is a workbook. Save its sheet as "CSV UTF-8"');
  }
  if (head.startsWith('PK\x03\x04') || /\.npz$/i.test(file.name))
    return { arrays: fromNpz(tl, bytes) };
  if (head === '\x93NUMPY' || /\.npy$/i.test(file.name))
    return { arrays: { '': fromNpy(tl, bytes) } };
  return { table: readCsv(bytes, given) };
}

/** Lends `use` what the file holds. Where that is ambiguous, the visitor is asked first. */
export async function openFile(
  tl: CoreContext,
  file: File,
  use: (contents: Contents) => void,
  given: Conventions = {},
): Promise<void> {
  let contents: Contents | undefined;
  try {
    contents = await read(tl, file, given);
    use(contents);
  } catch (error) {
    const message = `${file.name}: ${messageOf(error).replace(/^fromNp[yz]: /, '')}`;
    const remedies = Object.entries(error instanceof Ambiguity ? error.answers : {}).map(
      ([label, answer]) => [label, () => openFile(tl, file, use, { ...given, ...answer })],
    );
    showError(message, Object.fromEntries(remedies));
  } finally {
    if (contents && 'arrays' in contents)
      for (const x of Object.values(contents.arrays)) x.dispose();
  }
}

/** uint8 `[height, width, 3]`, as the picture looks on white paper. */
export function pixelsOf(
  tl: CoreContext,
  picture: ImageBitmap,
  height = picture.height,
  width = picture.width,
): Tensor {
  const pen = penOf(Object.assign(document.createElement('canvas'), { width, height }));
  pen.fillStyle = 'white';
  pen.fillRect(0, 0, width, height);
  pen.drawImage(picture, 0, 0, width, height);
  const rgba = new Uint8Array(pen.getImageData(0, 0, width, height).data.buffer);
  return tl.tidy(() => tl.tensor(rgba, [height, width, 4]).slice([0, 0, 0], [-1, -1, 3]));
}

/** float64 `[rows, columns]`. */
export const matrixOf = (tl: CoreContext, { columns }: Table): Tensor =>
  tl.tidy(() =>
    tl.stack(
      columns.map(({ values }) => values),
      1,
    ),
  );
