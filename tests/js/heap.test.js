// No request can harm the heap, up to and across 4 GiB. Blocks are taken uninitialised and marked at
// both ends, so the host has to find only a few pages of each.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createContext } from 'tensorlet';
import { assertFails, assertTensor, runtimeOf, usage } from './support/context.js';
import { seeded, seeds } from './support/random.js';

const GIB = 2 ** 30;

function blocksOf(tl) {
  const { exports, heap } = runtimeOf(tl);
  const live = [];
  let marks = 0;
  const take = (size) => {
    const start = exports.allocate(size) >>> 0;
    if (!start) return undefined;
    assert.ok(start + size <= heap.u8.length, `${size} bytes at ${start} lie outside memory`);
    for (const other of live) {
      assert.ok(start + size <= other.start || other.start + other.size <= start, 'blocks overlap');
    }
    const block = { start, size, mark: (++marks % 255) + 1 };
    heap.u8[start] = heap.u8[start + size - 1] = block.mark;
    live.push(block);
    return block;
  };
  const free = (block) => {
    const { start, size, mark } = block;
    assert.deepEqual([heap.u8[start], heap.u8[start + size - 1]], [mark, mark], 'overwritten');
    exports.free(start);
    live.splice(live.indexOf(block), 1);
  };
  return { live, take, free };
}

for (const threads of [1, 2]) {
  test(`random allocations near the limit keep apart, on ${threads} threads`, async () => {
    for (const seed of seeds(12)) {
      const random = seeded(seed);
      const tl = await createContext({ threads });
      const before = usage(tl);
      const { live, take, free } = blocksOf(tl);
      const inUse = () => live.reduce((total, { size }) => total + size, 0);
      const sizes = [
        () => Math.ceil(2 ** (32 * random.next())),
        () => random.integer(1, 2 * GIB),
        () => 4 * GIB - random.integer(-64, 2 ** random.integer(0, 26)),
        () => Math.max(1, 4 * GIB - inUse() - random.integer(0, 2 ** random.integer(0, 26))),
        () => Math.max(1, 4 * GIB - tl.memory().heapBytes - random.integer(-70_000, 70_000)),
      ];
      let refused = 0;
      for (let step = 0; step < 300; step++) {
        if (live.length && random.next() < 0.4) free(random.pick(live));
        else refused += !take(random.pick(sizes)());
      }
      assert.ok(refused > 0 && tl.memory().heapBytes > 3 * GIB, `seed ${seed} never came near`);
      while (live.length) free(live[0]);
      free(take(4.2e9) ?? assert.fail(`seed ${seed}: the free space is cut up`));
      assertTensor(
        tl.tidy(() => tl.keep(tl.range(0, 3)).sum()),
        3,
      );
      assert.equal(usage(tl).tensors, before.tensors + 2);
      tl.dispose();
    }
  });
}

test('a request that wraps past the end of memory is refused, and nothing is lost', async () => {
  const tl = await createContext();
  const tensors = [20e6, 1e6, 30e6, 1e6].map((size, i) => tl.fill([size], i + 1, 'uint8'));
  tensors[0].dispose();
  tensors[2].dispose();
  for (const size of [2 ** 32 - 1, 2 ** 32 - 200, 2 ** 32 - 70_000]) {
    assertFails(() => tl.ones([size], 'uint8'), 'RESOURCE_EXHAUSTED');
  }
  const { take, free } = blocksOf(tl);
  for (const size of [4.28e9, 4.24e9]) [take(size)].filter(Boolean).forEach(free);
  for (const i of [1, 3]) assert.ok(tensors[i].data().every((value) => value === i + 1));
  tl.dispose();
});

test('freed memory at the top is used again, also after a refusal', async () => {
  const tl = await createContext();
  const { take, free } = blocksOf(tl);
  const first = take(1.5e9);
  assert.equal(take(3e9), undefined);
  const small = Array.from({ length: 100 }, () => take(2000));
  free(first);
  free(take(2.5e9));
  assert.ok(tl.memory().heapBytes < 2.6e9, `${tl.memory().heapBytes} bytes`);
  free(take(4e9));
  small.forEach(free);
  tl.dispose();
});
