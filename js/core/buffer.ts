import { type TensorLike, toTensor } from './convert.js';
import { readData } from './download.js';
import type { DataOf, DType } from './dtypes.js';
import { invalid } from './errors.js';
import { addressAt, sizeAt } from './header.js';
import { print } from './print.js';
import { Resource } from './resource.js';
import { counted } from './runtime.js';
import { Tensor } from './tensor.js';
import { withStrings } from './upload.js';
import { integersOf } from './values.js';

const indexOf = (prefix: readonly number[]): number[] => counted(integersOf('an index', prefix));

/**
 * The one mutable thing. An index prefix selects the block under it: `[]` everything, `[i]` a row,
 * a full index one element.
 */
export class TensorBuffer<D extends DType = DType> extends Resource<D> {
  /** A copy of the block under `prefix`, as `data()` gives it. */
  get(prefix: readonly number[] = []): DataOf[D] {
    const { rt } = this;
    const index = indexOf(prefix);
    this.checkAlive();
    if (!this.slot) rt.enter(() => rt.slotOf(this));
    rt.call(() => rt.exports.findBlock(this.slot), index);
    const [offset, count] = rt.readMailbox(2);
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
      const ticket = rt.call(() => rt.exports.freezeBuffer(slot));
      this.forget();
      return new Tensor(rt, ticket);
    });
  }

  get [Symbol.toStringTag](): 'TensorBuffer' {
    return 'TensorBuffer';
  }

  override toString(): string {
    return print('Buffer', this);
  }
}
