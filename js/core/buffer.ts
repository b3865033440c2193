import { type TensorLike, toTensor } from './convert.js';
import { readData } from './download.js';
import type { DataOf, DType } from './dtypes.js';
import { invalid } from './errors.js';
import { addressAt } from './header.js';
import { print } from './print.js';
import { Resource } from './resource.js';
import { Tensor } from './tensor.js';
import { withStrings } from './upload.js';
import { integersOf } from './values.js';

function indexOf(prefix: readonly number[]): number[] {
  const index = integersOf('an index', prefix);
  return [index.length, ...index];
}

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
    rt.call(() => {
      rt.post(index);
      return rt.exports.findBlock(this.slot);
    });
    const { f64 } = rt.heap;
    const at = rt.findMailbox();
    return readData(this, f64[at], f64[at + 1]) as DataOf[D];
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
      const source = toTensor(paired ? toTensor(values).data() : values, type, undefined, true);
      if (source.traced) source.data();
      if (repeat && source.size !== 1) invalid(`fill takes one value, not [${source.shape}]`);
      const assign = (elements: number): number =>
        rt.call(() => {
          rt.post(index);
          return rt.exports.assign(slot, elements, source.size, repeat);
        });
      if (type.kind === 'S') withStrings(rt, source.bytes(), assign);
      else assign(addressAt(rt, source.slot));
    });
  }

  /** A tensor on this storage, with no copy. The buffer is used up. */
  freeze(): Tensor<D> {
    const { rt } = this;
    return rt.enter(() => {
      const slot = rt.slotOf(this);
      const ticket = rt.call(() => rt.exports.freeze(slot));
      this.forget();
      return new Tensor(rt, ticket);
    });
  }

  override toString(): string {
    return print('Buffer', this);
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}
