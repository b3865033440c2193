// Outside a tidy, a chain leaves its intermediates behind, deferred and almost always forgotten.
// Computing each only to park it would cost many times the chain. So one is parked as its recipe,
// with a copy of each input that all such recipes share, and is computed only if it is ever read.
import type { TypedArray } from '../../../js/base/dtypes.js';
import { Parking, type Sweep } from '../../../js/lifetimes/parking.js';
import type { Resource, SpilledStorage } from '../../../js/lifetimes/resource.js';
import type { Runtime } from '../../../js/lifetimes/runtime.js';

/** Where things are in a `packed_recipe`, in words; see exports/recipes.c. */
const NUM_INPUTS = 1;
const FIRST_INPUT = 2;
const INPUT_WORDS = 3;
const ELEMENTS = 1;

/** A smaller input is copied for each recipe. */
const LEAST_SHARED_BYTES = 4096;

interface Recipe {
  readonly words: Uint32Array;
  readonly inputs: readonly Uint8Array[];
}

/** The copy of a storage that a tensor holds. It stays with that tensor, for later recipes. */
function sharedCopy(rt: Runtime, sweep: Sweep, storage: number): Uint8Array | undefined {
  const sharers = sweep.storages.get(storage >>> 2)?.sharers ?? [];
  const holder = sharers.find((it) => it.spilled) ?? sharers.find((it) => !it.isMutable);
  if (!holder) return undefined;
  if (!holder.spilled) {
    holder.spilled = rt.parking.pack(holder);
    holder.spilled.twins.push(holder);
  }
  return new Uint8Array((holder.spilled.elements as TypedArray).buffer);
}

function takeRecipe(rt: Runtime, sweep: Sweep, slot: number): Recipe | undefined {
  const start = rt.exports.packRecipe(slot) >>> 2;
  if (!start) return undefined;
  const { u8, u32 } = rt.heap;
  const words = u32.slice(start, start + u32[start] / 4);
  const inputs: Uint8Array[] = [];
  for (let i = 0; i < words[NUM_INPUTS]; i++) {
    const [storage, elements, bytes] = words.subarray(FIRST_INPUT + i * INPUT_WORDS);
    const copy =
      bytes < LEAST_SHARED_BYTES
        ? u8.slice(elements, elements + bytes)
        : sharedCopy(rt, sweep, storage);
    if (!copy) return undefined;
    inputs.push(copy);
  }
  return { words, inputs };
}

/** Lends `use` the address of a copy of `bytes`. */
function withCopy<R>(rt: Runtime, bytes: Uint8Array, use: (address: number) => R): R {
  return rt.withBlock(bytes.length, (address) => {
    rt.heap.u8.set(bytes, address);
    return use(address);
  });
}

/** The bytes of the result. The inputs before `first` are in linear memory already. */
function compute(rt: Runtime, recipe: Recipe, bytes: number, first = 0): Uint8Array<ArrayBuffer> {
  const { words, inputs } = recipe;
  if (first < inputs.length) {
    return withCopy(rt, inputs[first], (address) => {
      words[FIRST_INPUT + first * INPUT_WORDS + ELEMENTS] = address;
      return compute(rt, recipe, bytes, first + 1);
    });
  }
  return withCopy(rt, new Uint8Array(words.buffer), (address) =>
    rt.withBlock(bytes, (result) => {
      rt.exports.runRecipe(address, result);
      return rt.heap.u8.slice(result, result + bytes);
    }),
  );
}

class SpilledRecipe implements SpilledStorage {
  holds: SpilledStorage['holds'] = [];
  counted: SpilledStorage['counted'];
  readonly twins: Resource[] = [];
  readonly bytes: number;
  readonly #rt: Runtime;
  #content: Recipe | Uint8Array<ArrayBuffer>;

  constructor(rt: Runtime, recipe: Recipe, bytes: number) {
    this.#rt = rt;
    this.#content = recipe;
    this.bytes = bytes;
  }

  get elements(): TypedArray {
    if (!(this.#content instanceof Uint8Array)) {
      this.#rt.checkNotBorrowing();
      this.#content = compute(this.#rt, this.#content, this.bytes);
    }
    return this.#content;
  }
}

export function install(): void {
  Parking.packUncomputed = (resource, sweep) => {
    const rt = resource.rt as Runtime;
    // Another context may not have this module.
    if (!rt.exports.packRecipe) return undefined;
    const recipe = takeRecipe(rt, sweep, resource.slot);
    return recipe && new SpilledRecipe(rt, recipe, rt.exports.totalBytes(resource.slot));
  };
}
