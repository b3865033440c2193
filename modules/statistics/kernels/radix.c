#include "statistics/kernels/radix.h"

#include <string.h>

#include "base/slices.h"
#include "kernels/simd.h"

enum {
  MOST_RANKED = 96, /* up to here, comparing all pairs beats four passes of counting */
  WIDEST_DIGIT = 11,
  LEAST_FOR_WIDE_DIGITS = 2000, /* below it, 8-bit digits save more in counters than a pass costs */
};

/* An item goes after those with smaller keys and the earlier ones with its own. No branch depends
 * on the data. */
static void sort_by_rank(tl_keyed *out, const tl_keyed *items, size_t count) {
  _Alignas(16) int32_t keys[MOST_RANKED + 4], ranks[MOST_RANKED];
  uint8_t taken[MOST_RANKED];
  for (size_t i = 0; i < count; i += 4) {
    v128_t second = wasm_v128_load(items + i + (i + 2 < count ? 2 : 0));
    v128_t four = wasm_i32x4_shuffle(wasm_v128_load(items + i), second, 1, 3, 5, 7);
    wasm_v128_store(keys + i, four ^ wasm_i32x4_splat(INT32_MIN));
    wasm_v128_store32_lane(taken + i, (v128_t){0}, 0);
  }
  wasm_v128_store(keys + count, wasm_i32x4_splat(INT32_MAX));
  for (size_t i = 0; i < count; i += 4) {
    v128_t own = wasm_v128_load(keys + i), rank = {0};
    for (size_t j = 0; j < count; j += 4) {
      TL_UNROLL
      for (size_t k = 0; k < 4; k++) {
        rank = wasm_i32x4_sub(rank, wasm_i32x4_gt(own, wasm_v128_load32_splat(keys + j + k)));
      }
    }
    wasm_v128_store(ranks + i, rank);
  }
  for (size_t i = 0; i < count; i++) out[ranks[i] + taken[ranks[i]]++] = items[i];
}

static void counts_to_starts(uint32_t *counts, size_t buckets) {
  v128_t base = {0}, zero = {0};
  for (size_t i = 0; i < buckets; i += 4) {
    v128_t own = wasm_v128_load(counts + i);
    v128_t sums = wasm_i32x4_add(own, wasm_i32x4_shuffle(zero, own, 3, 4, 5, 6));
    sums = wasm_i32x4_add(sums, wasm_i64x2_shuffle(zero, sums, 1, 2));
    wasm_v128_store(counts + i, wasm_i32x4_add(base, wasm_i32x4_sub(sums, own)));
    base = wasm_i32x4_add(base, wasm_i32x4_shuffle(sums, sums, 3, 3, 3, 3));
  }
}

typedef struct radix_pass {
  tl_keyed *out;
  const tl_keyed *items;
  uint32_t *starts;
  uint32_t *next; /* the counts of the next digit; NULL if there is none */
  uint32_t least;
  int shift;
  int bits;
} radix_pass;

static void count_first_digit(void *shared, size_t begin, size_t end) {
  const radix_pass pass = *(radix_pass *)shared;
  uint32_t mask = (1U << pass.bits) - 1;
  for (size_t i = begin; i < end; i++) pass.next[(tl_key_of(pass.items[i]) - pass.least) & mask]++;
}

/* Moves the items into the buckets of one digit, and meanwhile counts the next. */
static void distribute(void *shared, size_t begin, size_t end) {
  const radix_pass pass = *(radix_pass *)shared;
  uint32_t mask = (1U << pass.bits) - 1;
  const tl_keyed *item = pass.items + begin, *stop = pass.items + end;
  if (!pass.next) {
    for (; item != stop; item++) {
      pass.out[pass.starts[(tl_key_of(*item) - pass.least) >> pass.shift & mask]++] = *item;
    }
    return;
  }
  for (; item != stop; item++) {
    uint32_t digits = (tl_key_of(*item) - pass.least) >> pass.shift;
    pass.out[pass.starts[digits & mask]++] = *item;
    pass.next[digits >> pass.bits & mask]++;
  }
}

tl_keyed *tl_sort_keyed(tl_keyed *items, tl_keyed *spare, size_t count, uint32_t least,
                        uint32_t most) {
  if (least >= most) return items;
  if (count <= MOST_RANKED) {
    sort_by_rank(spare, items, count);
    return spare;
  }
  int span = 32 - __builtin_clz(most - least);
  int widest = count < LEAST_FOR_WIDE_DIGITS ? 8 : WIDEST_DIGIT;
  int passes = (span + widest - 1) / widest;
  int bits = TL_MAX((span + passes - 1) / passes, 2);
  size_t buckets = (size_t)1 << bits;
  _Alignas(16) uint32_t counts[2][1 << WIDEST_DIGIT];
  memset(counts[0], 0, buckets * sizeof(uint32_t));
  tl_in_slices(count, count_first_digit,
               &(radix_pass){NULL, items, NULL, counts[0], least, 0, bits});
  for (int pass = 0; pass < passes; pass++) {
    uint32_t *starts = counts[pass & 1];
    uint32_t *next = pass + 1 < passes ? counts[~pass & 1] : NULL;
    if (next) memset(next, 0, buckets * sizeof(uint32_t));
    counts_to_starts(starts, buckets);
    tl_in_slices(count, distribute,
                 &(radix_pass){spare, items, starts, next, least, pass * bits, bits});
    tl_keyed *sorted = spare;
    spare = items;
    items = sorted;
  }
  return items;
}

void tl_sort_bytes(uint8_t *out, const uint8_t *in, size_t rows, size_t length, bool is_signed) {
  for (; rows; rows--) {
    /* Two sets, so that equal neighbours do not wait for each other. */
    uint32_t counts[2][256] = {0};
    const uint8_t *end = in + length;
    for (; end - in >= 2; in += 2) {
      counts[0][in[0]]++;
      counts[1][in[1]]++;
    }
    if (in != end) counts[0][*in++]++;
    for (int rank = 0; rank < 256; rank++) {
      int byte = rank ^ is_signed << 7;
      size_t count = counts[0][byte] + counts[1][byte];
      memset(out, byte, count);
      out += count;
    }
  }
}
