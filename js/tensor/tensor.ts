import type { DataOf, DType, ItemOf } from '../base/dtypes.js';
import { invalid } from '../base/errors.js';
import { Resource } from '../lifetimes/resource.js';
import type { Runtime } from '../lifetimes/runtime.js';
import { copyOf } from '../wasm/header.js';
import { itemAt, nest, readData, readJson, readStored } from './download.js';
import { print } from './print.js';

export type Nested<T> = T | Nested<T>[];

/** Values of one dtype in a shape. A tensor never changes. */
export class Tensor<out D extends DType = DType> extends Resource<D> {
  /** @internal */ declare readonly rt: Runtime;

  /** @internal */
  get isMutable(): boolean {
    return false;
  }

  /** @internal */
  alike(handle: number): this {
    return new Tensor(this.rt, handle) as this;
  }

  /** A flat copy: bool as bytes, float16 as float32, complex as re, im, re, im. */
  data(): DataOf[D] {
    return readData(this) as DataOf[D];
  }

  /** Nested JS arrays. The types do not know the rank, so they take the one that is asked for. */
  array<T extends Nested<ItemOf<D>> = Nested<ItemOf<D>>>(): T {
    const { type } = this;
    const nested = (data: unknown): T => nest(data as number[], type, this.shape) as T;
    const needsNoCopy = this.slot && type.kind === 'f' && type.width > 2;
    return needsNoCopy ? this.borrow(nested) : nested(this.data());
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

  /** For `JSON.stringify`: the nested values. An integer past ±2⁵³ is text, so that it stays exact. */
  toJSON(): Nested<number | boolean | string> {
    return readJson(this);
  }
}
