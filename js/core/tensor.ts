import { TensorBuffer } from './buffer.js';
import { itemAt, nest, readData, readStored } from './download.js';
import type { DataOf, DType, ItemOf } from './dtypes.js';
import { invalid } from './errors.js';
import { copyOf } from './header.js';
import { print } from './print.js';
import { Resource } from './resource.js';
import { createHandle } from './upload.js';

export type Nested<T> = T | Nested<T>[];

/** Values of one dtype in a shape. A tensor never changes. */
export class Tensor<out D extends DType = DType> extends Resource<D> {
  /** A flat copy: bool as bytes, float16 as float32, complex as re, im, re, im. */
  data(): DataOf[D] {
    return readData(this) as DataOf[D];
  }

  /** Nested JS arrays. */
  array(): Nested<ItemOf<D>> {
    return nest(this.data(), this.type, this.shape) as Nested<ItemOf<D>>;
  }

  /** The one element. */
  item(): ItemOf<D> {
    if (!this.traced && this.size !== 1) invalid(`item() needs one element, not [${this.shape}]`);
    return itemAt(this.data(), this.type, 0) as ItemOf<D>;
  }

  /** The strings of a string tensor as bytes, for strings that are not text. */
  bytes(): Uint8Array<ArrayBuffer>[] {
    if (this.dtype !== 'string') invalid(`bytes() needs strings, not ${this.dtype}`);
    return readStored(this, copyOf) as Uint8Array<ArrayBuffer>[];
  }

  /** A second handle on the same storage, with a lifetime of its own. */
  clone(): Tensor<D> {
    return this.rt.enter(() => this);
  }

  /** A buffer with these values. Writing to it never shows in the tensor. */
  toBuffer(): TensorBuffer<D> {
    this.checkHasData();
    const { rt, type, shape } = this;
    return rt.enter(
      () => new TensorBuffer(rt, createHandle(rt, type, shape, true, rt.slotOf(this))),
    );
  }

  /** The dtype, the shape and the values as NumPy prints them. */
  override toString(): string {
    return print('Tensor', this);
  }

  /** The one element, so that `x > 5` and `Math.abs(x)` mean what they seem to. */
  override valueOf(): ItemOf<D> {
    if (this.type.kind === 'c') invalid('a complex tensor is not a number: use real() or item()');
    if (!this.traced && this.size !== 1) {
      invalid(
        `a tensor of shape [${this.shape}] is not a number: use its methods, such as ` +
          'greater() and add(), or toString() for text',
      );
    }
    return this.item();
  }

  get [Symbol.toStringTag](): 'Tensor' {
    return 'Tensor';
  }

  /** For `JSON.stringify`: the nested values. */
  toJSON(): Nested<ItemOf<D>> {
    return this.array();
  }
}
