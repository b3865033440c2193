import type { DataOf, DType } from '../base/dtypes.js';
import { invalid } from '../base/errors.js';
import { integersOf } from '../base/values.js';
import { Resource } from '../lifetimes/resource.js';
import type { Runtime } from '../lifetimes/runtime.js';
import { createHandle, withStrings } from '../wasm/handles.js';
import { addressAt, sizeAt } from '../wasm/header.js';
import { counted } from '../wasm/instance.js';
import { toTensor } from './convert.js';
import { readData, readJson } from './download.js';
import { print } from './print.js';
import { type Nested, Tensor } from './tensor.js';
import type { TensorLike } from './types.js';

const indexOf = (prefix: readonly number[]): number[] => counted(integersOf('an index', prefix));

/**
 * The one mutable thing. An index prefix selects the block under it: `[]` everything, `[i]` a row,
 * a full index one element.
 */
export class TensorBuffer<D extends DType = DType> extends Resource<D> {
  /** @internal */ declare readonly rt: Runtime;

  /** @internal */
  get isMutable(): boolean {
    return true;
  }

  /** @internal */
  alike(handle: number): this {
    return new TensorBuffer(this.rt, handle) as this;
  }

  /** A copy of the block under `prefix`, as `data()` gives it. */
  get(prefix: readonly number[] = []): DataOf[D] {
    const { rt } = this;
    const index = indexOf(prefix);
    this.checkAlive();
    if (!this.slot) rt.enter(() => rt.slotOf(this));
    rt.call(() => rt.exports.findBlock(this.slot), index);
    const [offset, count] = rt.readArguments(2);
    return readData(this, offset, count) as DataOf[D];
  }

  data(): DataOf[D] {
    return readData(this) as DataOf[D];
  }

  /** Overwrites the block under `prefix` with as many values as it holds. */
  assign(prefix: readonly number[], values: TensorLike): void {
    this.write(prefix, values, false);
  }

  /** Sets every element of the block under `prefix`. A complex value is `[re, im]`. */
  fill(prefix: readonly number[], value: TensorLike | null): void {
    this.write(prefix, value, true);
  }

  private write(prefix: readonly number[], values: unknown, repeat: boolean): void {
    const { rt, type } = this;
    const index = indexOf(prefix);
    rt.enter(() => {
      const slot = rt.slotOf(this);
      const paired = type.kind === 'c' && Array.isArray(values);
      const source = toTensor(paired ? toTensor(values).data() : values, type);
      source.checkHasData();
      const count = sizeAt(rt, source.slot);
      if (repeat && count !== 1) invalid(`fill takes one value, not [${source.shape}]`);
      const assign = (elements: number): number =>
        rt.call(() => rt.exports.assignBlock(slot, elements, count, repeat), index);
      if (type.kind === 'S') withStrings(rt, source.bytes(), assign);
      else assign(addressAt(rt, source.slot));
    });
  }

  /** A tensor on this storage, with no copy. The buffer is used up. */
  freeze(): Tensor<D> {
    const { rt } = this;
    return rt.enter(() => {
      const slot = rt.slotOf(this);
      const handle = rt.call(() => rt.exports.freezeBuffer(slot));
      this.forget();
      return new Tensor(rt, handle);
    });
  }

  get [Symbol.toStringTag](): 'TensorBuffer' {
    return 'TensorBuffer';
  }

  override toString(): string {
    return print('Buffer', this);
  }

  /** As a tensor's. */
  toJSON(): Nested<number | boolean | string> {
    return readJson(this);
  }
}

/** A buffer on the storage of a tensor, which it copies when it is first written. */
export function bufferOf<D extends DType>(x: Tensor<D>): TensorBuffer<D> {
  x.checkHasData();
  const { rt, type, shape } = x;
  return rt.enter(() => new TensorBuffer(rt, createHandle(rt, type, shape, true, rt.slotOf(x))));
}
