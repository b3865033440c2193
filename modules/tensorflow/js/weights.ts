// The weight manifest of a TF.js model, and the shards that it describes.

import { DTYPES, type DTypeInfo, dtypeNamed } from '../../../js/base/dtypes.js';
import { invalid, show, TensorletError } from '../../../js/base/errors.js';
import { integersOf } from '../../../js/base/values.js';
import { current } from '../../../js/lifetimes/runtime.js';
import { castTo } from '../../../js/tensor/convert.js';
import { Tensor } from '../../../js/tensor/tensor.js';
import { createHandle, upload } from '../../../js/wasm/handles.js';
import { addressAt } from '../../../js/wasm/header.js';
import { identify } from '../../models/js/identify.js';
import { join } from '../../models/js/sources.js';

interface WeightEntry {
  name: string;
  shape: number[];
  dtype: string;
  quantization?: { dtype: string; scale?: number; min?: number };
}

/** Its weights lie end to end in its shards, which may cut one anywhere. */
export interface WeightGroup {
  paths: string[];
  weights: WeightEntry[];
}

export type Weights = Map<string, [WeightEntry, Uint8Array | Uint8Array[]]>;

const storedType = (entry: WeightEntry): DTypeInfo =>
  dtypeNamed((entry.quantization ?? entry).dtype);

const countOf = ({ shape }: WeightEntry): number =>
  integersOf('a shape', shape).reduce(
    (count, dim) => (dim < 0 ? invalid(`a weight has the shape [${shape}]`) : count * dim),
    1,
  );

/** Of a string weight, only the four bytes that give each length. */
export const leastBytes = (entry: WeightEntry): number => countOf(entry) * storedType(entry).width;

/**
 * The manifest gives only the total, so the shard at fault is a guess: the converter cuts all but
 * the last to one size, usually whole kilobytes.
 */
function refuseShards({ paths }: WeightGroup, shards: Uint8Array[], missing: number): never {
  const sizes = shards.map((shard) => shard.length);
  const usual = sizes.slice(0, -1).reduce((most, size) => Math.max(most, size), 0);
  const suspects = [
    shards.findIndex(identify),
    sizes.findIndex((size, i) => size < (i < sizes.length - 1 ? Math.max(usual, sizes[i + 1]) : 0)),
    sizes.findIndex((size) => size % 1024 && !((size + missing) % 1024) && usual % 1024),
    sizes.length - 1,
  ];
  const index = suspects.find((it) => it >= 0) ?? invalid('some weights have no shard');
  const size = sizes[index];
  // After a gap, the lengths of strings are misread, and the total with them.
  const expected = index < sizes.length - 1 && size < usual ? usual : size + missing;
  const what = identify(shards[index]) ?? 'cut off, or of another model: fetch it again';
  throw new TensorletError(
    'DATA_LOSS',
    `the shard ${paths[index]} has ${size} bytes, not ${expected}. It is ${what}`,
  );
}

/** Finds each weight of a group in its shards. */
export function cutWeights(group: WeightGroup, shards: Uint8Array[], weights: Weights): void {
  const bytes = join(shards);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  const take = (size: number): Uint8Array => {
    at += size;
    return bytes.subarray(at - size, at);
  };
  for (const entry of group.weights) {
    if (entry.dtype !== 'string') {
      weights.set(entry.name, [entry, take(leastBytes(entry))]);
      continue;
    }
    const strings: Uint8Array[] = [];
    let left = countOf(entry);
    for (; left && at + 4 <= bytes.length; left--) {
      strings.push(take(4 + view.getUint32(at, true)).subarray(4));
    }
    at += 4 * left;
    weights.set(entry.name, [entry, strings]);
  }
  if (at !== bytes.length) refuseShards(group, shards, at - bytes.length);
}

/** As `type`, which may be wider than the converter stores, as int64 is. Inside a public call. */
export function toWeight(
  entry: WeightEntry,
  data: Uint8Array | Uint8Array[],
  type: DTypeInfo,
): Tensor {
  const rt = current;
  const { shape, quantization } = entry;
  if (Array.isArray(data)) return new Tensor(rt, upload(rt, DTYPES.string, shape, data));
  const create = (as: DTypeInfo): Tensor => new Tensor(rt, createHandle(rt, as, shape, false));
  const stored = storedType(entry);
  if (stored.kind === 'S' || (quantization && !/^(uint8|uint16|float16)$/.test(stored.name))) {
    invalid(`weights cannot be quantised as ${show(stored.name)}`);
  }
  // A bool may be any byte, and becomes 0 or 1 by the cast.
  let weight = create(stored.kind === 'b' ? DTYPES.uint8 : stored);
  rt.heap.u8.set(data, addressAt(rt, weight.slot));
  if (quantization && stored.kind === 'u') {
    const { scale, min } = quantization as Record<string, unknown> as Record<string, number>;
    if (!Number.isFinite(scale) || !Number.isFinite(min)) invalid('a scale or a min is missing');
    const levels = weight;
    weight = create(entry.dtype === 'int32' ? DTYPES.int32 : DTYPES.float32);
    rt.exports.dequantize(weight.slot, levels.slot, scale, min);
  }
  return castTo(weight, type);
}
