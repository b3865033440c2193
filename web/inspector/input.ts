// One input of a model: its shape, and either a value to fill it with or a file.
import type { DType, Tensor } from 'tensorlet/core';
import type { Port } from 'tensorlet/modules';
import type { Dim } from '../../js/tools/sizes.js';
import { type Contents, matrixOf, openFile, pixelsOf } from '../data/files.js';
import { onPick } from '../shell/actions.js';
import { element } from '../shell/dom.js';
import { formatShape } from '../shell/format.js';
import type { Context } from './context.js';

const parseShape = (text: string): Dim[] =>
  text
    .replace(/^\s*[[(]|[\])]\s*$/g, '')
    .split(',')
    .map((dim) => dim.trim())
    .filter(Boolean)
    .map((dim) => (/^(\?|-1|None)$/.test(dim) ? null : /^\d+$/.test(dim) ? Number(dim) : dim));

const box = (value: string, placeholder: string): HTMLInputElement =>
  Object.assign(element('input', ''), { value, placeholder, spellcheck: false });

export class Input {
  readonly row: HTMLElement;
  private readonly shapeBox: HTMLInputElement;
  private readonly valueBox: HTMLInputElement;
  private readonly dtype: DType;
  private file?: { tensor: Tensor; label: string };

  constructor(
    private readonly tl: Context,
    readonly port: Port,
    onFile: () => void,
  ) {
    this.dtype = (port.dtype ?? 'float32') as DType;
    this.shapeBox = box(port.shape ? formatShape(port.shape) : '', 'such as [1, T, 40]');
    this.valueBox = box('', this.dtype === 'string' ? 'text' : '0');
    const picker = Object.assign(element('input', ''), { type: 'file' });
    picker.ariaLabel = `A file for ${port.name}`;
    onPick(picker, ([file]) =>
      openFile(tl, file, (contents) => {
        this.take(file.name, contents);
        onFile();
      }),
    );
    for (const it of [this.shapeBox, this.valueBox])
      it.addEventListener('input', () => this.dispose());
    this.row = element(
      'div',
      'call',
      element('label', 'grow', `${port.name} (${this.dtype})`, this.shapeBox),
      element('label', 'fill', 'Filled with', this.valueBox),
      element('label', 'button', 'From a file', picker),
    );
  }

  /** As it is typed; undefined if nothing is. */
  get shape(): Dim[] | undefined {
    const { value } = this.shapeBox;
    return value.trim() ? parseShape(value) : undefined;
  }

  /** Says what `tensorOf` gives. */
  describe(shape: number[]): string {
    const what =
      this.file?.label ?? (this.valueBox.value || (this.dtype === 'string' ? '""' : 'zeros'));
    return `${what} of ${formatShape(shape)}`;
  }

  tensorOf(shape: number[]): Tensor {
    if (this.file) return this.file.tensor;
    const { value } = this.valueBox;
    if (this.dtype === 'string') return this.tl.broadcastTo(value, shape);
    const number = /^(true|false)$/i.test(value) ? Number(/^t/i.test(value)) : Number(value);
    if (Number.isNaN(number)) throw new Error(`${this.port.name} takes a number, not "${value}"`);
    return this.tl.fill(shape, number).cast(this.dtype);
  }

  take(name: string, contents: Contents): void {
    const { tl, port } = this;
    const tensor = tl.tidy(() => {
      let x = this.read(contents);
      // A single example gains the axes of its batch.
      while (x.rank < (port.shape?.length ?? 0)) x = x.expandDims(0);
      const fits = (dim: Dim, axis: number): boolean =>
        typeof dim !== 'number' || dim === x.dim(axis);
      if (port.shape && (x.rank !== port.shape.length || !port.shape.every(fits))) {
        throw new Error(
          `it is ${formatShape(x.shape)}, but ${port.name} takes ${formatShape(port.shape)}`,
        );
      }
      // A picture's greys may be cut to whole numbers, but a file's own values must fit.
      return 'picture' in contents ? tl.clone(x.cast(this.dtype)) : tl.tensor(x, null, this.dtype);
    });
    this.dispose();
    const isScaled = 'picture' in contents && this.dtype.startsWith('float');
    this.file = { tensor, label: isScaled ? `${name}, from 0 to 1,` : name };
    this.shapeBox.value = formatShape(tensor.shape);
    Object.assign(this.valueBox, { value: '', placeholder: name });
  }

  private read(contents: Contents): Tensor {
    if ('table' in contents) {
      const matrix = matrixOf(this.tl, contents.table);
      return matrix.dim(1) === 1 && this.port.shape?.at(-1) !== 1 ? matrix.flatten() : matrix;
    }
    if ('picture' in contents) return this.fit(contents.picture);
    const arrays = Object.values(contents.arrays);
    const named = new Map(Object.entries(contents.arrays)).get(this.port.name);
    if (!named && arrays.length !== 1) throw new Error(`it has no array named ${this.port.name}`);
    return named ?? arrays[0];
  }

  /** At the input's size, and with its channels where it has them. */
  private fit(picture: ImageBitmap): Tensor {
    const dims = (this.shape ?? [])
      .slice(-3)
      .map((dim) => (typeof dim === 'number' ? dim : undefined));
    const isChannels = (dim?: number): boolean => dim === 1 || dim === 3;
    const areFirst = isChannels(dims[0]) && !isChannels(dims[2]);
    const [height, width, channels] = areFirst ? [dims[1], dims[2], dims[0]] : dims;
    let x = pixelsOf(this.tl, picture, height, width);
    if (channels === 1) x = x.mean(2, true);
    if (this.dtype.startsWith('float')) x = x.div(255);
    if (this.dtype === 'int8') x = x.sub(128);
    return areFirst ? x.transpose([2, 0, 1]) : x;
  }

  /** Lets go of its file. */
  dispose(): void {
    this.file?.tensor.dispose();
    this.file = undefined;
    this.valueBox.placeholder = this.dtype === 'string' ? 'text' : '0';
  }
}
