#include "statistics/kernels/sorter.h"

#include <string.h>

#include "base/slices.h"
#include "kernels/simd.h"

/* Longer runs of 64-bit keys that agree in their top bits get a radix sort of their own. */
enum { MOST_INSERTED = 16 };

static void make_keys_32(tl_sorter *sort, const uint32_t *in, size_t count) {
  bool floats = sort->dtype == TL_FLOAT32;
  uint32_t flip_bits = (sort->dtype == TL_UINT32 ? 0 : 1U << 31) ^ (sort->descending ? ~0U : 0);
  v128_t flip = wasm_u32x4_splat(flip_bits), places = wasm_i32x4_make(0, 1, 2, 3), zero = {0};
  v128_t least = ~zero, most = zero;
  tl_keyed *items = sort->items;
  for (size_t i = 0; i < count; i += 4) {
    v128_t x = wasm_v128_load(in + i);
    if (count - i < 4) {
      v128_t inside = wasm_u32x4_lt(places, wasm_u32x4_splat((uint32_t)count));
      x = tl_select32(x, wasm_v128_load32_splat(in), inside);
    }
    if (floats) {
      x = wasm_f32x4_add(x, zero);
      x = tl_select32(wasm_i32x4_splat(INT32_MAX), x ^ wasm_u32x4_shr(wasm_i32x4_shr(x, 31), 1),
                      wasm_f32x4_ne(x, x));
    }
    x ^= flip;
    least = wasm_u32x4_min(least, x);
    most = wasm_u32x4_max(most, x);
    wasm_v128_store(items + i, wasm_i32x4_shuffle(places, x, 0, 4, 1, 5));
    wasm_v128_store(items + i + 2, wasm_i32x4_shuffle(places, x, 2, 6, 3, 7));
    places = wasm_i32x4_add(places, wasm_i32x4_splat(4));
  }
  /* The least is the complement of the most of the complements, so one maximum finds both. */
  v128_t both = wasm_u32x4_max(wasm_i64x2_shuffle(~least, most, 0, 2),
                               wasm_i64x2_shuffle(~least, most, 1, 3));
  both = wasm_u32x4_max(both, wasm_u64x2_shr(both, 32));
  sort->least = ~wasm_u32x4_extract_lane(both, 0);
  sort->most = wasm_u32x4_extract_lane(both, 2);
}

typedef struct wide_keying {
  const tl_sorter *sort;
  const uint64_t *in;
  uint64_t least;
  uint64_t most;
} wide_keying;

static void make_wide_keys(void *shared, size_t begin, size_t end) {
  wide_keying *job = shared;
  const tl_sorter *sort = job->sort;
  const uint64_t sign = (uint64_t)1 << 63, infinity = (uint64_t)0x7ff << 52, *in = job->in;
  bool floats = sort->dtype == TL_FLOAT64;
  uint64_t flip = (sort->dtype == TL_UINT64 ? 0 : sign) ^ (sort->descending ? UINT64_MAX : 0);
  uint64_t least = job->least, most = job->most, *keys = sort->wide_keys;
  for (size_t i = begin; i < end; i++) {
    uint64_t key = in[i];
    if (floats) {
      uint64_t magnitude = key & ~sign, negative = 0 - (key >> 63);
      key = magnitude > infinity ? infinity + 1 : (magnitude ^ negative) - negative;
    }
    keys[i] = key ^= flip;
    least = TL_MIN(least, key);
    most = TL_MAX(most, key);
  }
  job->least = least;
  job->most = most;
}

static void take_top_bits(void *shared, size_t begin, size_t end) {
  const wide_keying *job = shared;
  uint64_t least = job->least, *keys = job->sort->wide_keys;
  tl_keyed *items = job->sort->items;
  int dropped = job->sort->dropped_bits;
  for (size_t i = begin; i < end; i++) items[i] = (keys[i] -= least) >> dropped << 32 | i;
}

static void make_keys_64(tl_sorter *sort, const uint64_t *in, size_t count) {
  wide_keying job = {sort, in, UINT64_MAX, 0};
  tl_in_slices(count, make_wide_keys, &job);
  uint64_t span = job.most - job.least;
  sort->dropped_bits = TL_MAX(32 - __builtin_clzll(span | 1), 0);
  tl_in_slices(count, take_top_bits, &job);
  sort->least = 0;
  sort->most = (uint32_t)(span >> sort->dropped_bits);
}

void tl_make_keys(tl_sorter *sort, const void *in, size_t count) {
  if (tl_width(sort->dtype) == 4) {
    make_keys_32(sort, in, count);
  } else {
    make_keys_64(sort, in, count);
  }
}

/* Sorts a run of items by the bits that their keys left out. */
static void settle_ties(const tl_sorter *sort, tl_keyed *run, tl_keyed *spare, size_t count) {
  uint32_t mask = UINT32_MAX >> (32 - sort->dropped_bits), any = 0, all = mask;
  for (size_t i = 0; i < count; i++) {
    uint32_t place = tl_place_of(run[i]), key = (uint32_t)sort->wide_keys[place] & mask;
    tl_keyed item = (tl_keyed)key << 32 | place;
    size_t at = i;
    for (; count <= MOST_INSERTED && at && run[at - 1] > item; at--) run[at] = run[at - 1];
    run[at] = item;
    any |= key;
    all &= key;
  }
  if (count > MOST_INSERTED && tl_sort_keyed(run, spare, count, all, any) != run) {
    memcpy(run, spare, count * sizeof *run);
  }
}

const tl_keyed *tl_sort_items(const tl_sorter *sort, size_t count, size_t kept) {
  tl_keyed *sorted = tl_sort_keyed(sort->items, sort->spare, count, sort->least, sort->most);
  tl_keyed *spare = sorted == sort->items ? sort->spare : sort->items;
  for (size_t begin = 0, end; sort->dropped_bits && begin < kept; begin = end) {
    uint32_t key = tl_key_of(sorted[begin]);
    for (end = begin + 1; end < count && tl_key_of(sorted[end]) == key;) end++;
    if (end - begin > 1) settle_ties(sort, sorted + begin, spare, end - begin);
  }
  return sorted;
}
