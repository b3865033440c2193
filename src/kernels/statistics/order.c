#include "kernels/statistics/order.h"

#include <math.h>
#include <string.h>

#include "kernels/cast.h"
#include "kernels/simd.h"
#include "kernels/statistics/radix.h"
#include "kernels/statistics/reduce.h"

/* Longer runs of 64-bit keys that agree in their top bits get a radix sort of their own. */
enum { MOST_INSERTED = 16 };
/* Spare entries in each array of the workspace, which are written in whole vectors. */
enum { PADDING = 16 };

/* One sort. A key is an unsigned integer that is ordered as its element is. 64-bit elements are
 * sorted by the 32 highest bits in which their keys differ, and ties are settled afterwards. */
typedef struct sorter {
  tl_dtype dtype;
  bool descending;
  tl_keyed *items, *spare;
  uint32_t least, most;
  uint64_t *wide_keys; /* by place, less the least of them */
  int dropped_bits;
} sorter;

static void make_keys_32(sorter *sort, const uint32_t *in, size_t count) {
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

static void make_keys_64(sorter *sort, const uint64_t *in, size_t count) {
  const uint64_t sign = (uint64_t)1 << 63, infinity = (uint64_t)0x7ff << 52;
  bool floats = sort->dtype == TL_FLOAT64;
  uint64_t flip = (sort->dtype == TL_UINT64 ? 0 : sign) ^ (sort->descending ? UINT64_MAX : 0);
  uint64_t least = UINT64_MAX, most = 0, *keys = sort->wide_keys;
  for (size_t i = 0; i < count; i++) {
    uint64_t key = in[i];
    if (floats) {
      uint64_t magnitude = key & ~sign, negative = 0 - (key >> 63);
      key = magnitude > infinity ? infinity + 1 : (magnitude ^ negative) - negative;
    }
    keys[i] = key ^= flip;
    least = TL_MIN(least, key);
    most = TL_MAX(most, key);
  }
  int dropped = TL_MAX(32 - __builtin_clzll((most - least) | 1), 0);
  tl_keyed *items = sort->items;
  for (size_t i = 0; i < count; i++) items[i] = (keys[i] -= least) >> dropped << 32 | i;
  sort->dropped_bits = dropped;
  sort->least = 0;
  sort->most = (uint32_t)((most - least) >> dropped);
}

static TL_NOINLINE void make_keys(sorter *sort, const void *in, size_t count) {
  if (tl_width(sort->dtype) == 4) {
    make_keys_32(sort, in, count);
  } else {
    make_keys_64(sort, in, count);
  }
}

/* Sorts a run of items by the bits that their keys left out. */
static void settle_ties(const sorter *sort, tl_keyed *run, tl_keyed *spare, size_t count) {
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

/* Only the first `kept` of the result have to be in order. */
static TL_NOINLINE const tl_keyed *sort_items(const sorter *sort, size_t count, size_t kept) {
  tl_keyed *sorted = tl_sort_keyed(sort->items, sort->spare, count, sort->least, sort->most);
  tl_keyed *spare = sorted == sort->items ? sort->spare : sort->items;
  for (size_t begin = 0, end; sort->dropped_bits && begin < kept; begin = end) {
    uint32_t key = tl_key_of(sorted[begin]);
    for (end = begin + 1; end < count && tl_key_of(sorted[end]) == key;) end++;
    if (end - begin > 1) settle_ties(sort, sorted + begin, spare, end - begin);
  }
  return sorted;
}

/* ---- Top-k: the k largest elements lie in the k groups with the largest maxima ---- */

/* Elements a group, or 0 to sort the whole row. Sorting a maximum costs about as much as sifting
 * nine elements. */
static TL_NOINLINE size_t group_size(const tl_ordering *job) {
  if (!job->descending || job->length < 48) return 0;
  size_t each = job->length / job->kept;
  return TL_MIN((size_t)(3 * sqrt((double)each)), each / 2) & ~(size_t)3;
}

static const tl_keyed *select_largest(const tl_ordering *job, sorter *sort, const char *row,
                                      size_t size, char *gathered) {
  size_t width = tl_width(job->dtype), whole = job->length / size, rest = job->length % size;
  size_t groups = whole + (rest > 0);
  tl_reducer reducer = tl_reducer_for(TL_REDUCE_MAX, job->dtype);
  const tl_fold *fold = &tl_folds[reducer.kind];
  /* At most half of the row is gathered, so the second half of its room is free. */
  char *maxima = gathered + (job->length / 2 + 1) * width;
  uint32_t *chosen = (uint32_t *)(maxima + groups * width);
  fold->rows(maxima, row, whole, size, reducer.flip);
  if (rest) fold->rows(maxima + whole * width, row + whole * size * width, 1, rest, reducer.flip);
  if (reducer.undo) tl_reduce_finish(&reducer, maxima, job->dtype, maxima, groups, size);
  make_keys(sort, maxima, groups);
  const tl_keyed *best = sort_items(sort, groups, job->kept);
  memset(chosen, 0, groups * sizeof *chosen);
  for (size_t i = 0; i < job->kept; i++) chosen[tl_place_of(best[i])] = 1;
  for (uint32_t group = 0, taken = 0; group < groups; group++) {
    uint32_t wanted = chosen[group];
    chosen[taken] = group;
    taken += wanted;
  }
  size_t count = 0;
  for (size_t i = 0; i < job->kept; i++) {
    size_t taken = chosen[i] < whole ? size : rest;
    for (size_t at = 0; at < taken * width; at += 16) {
      wasm_v128_store(gathered + count * width + at,
                      wasm_v128_load(row + chosen[i] * size * width + at));
    }
    count += taken;
  }

  /* The least chosen maximum gets a key too, and whatever is below it drops out. */
  memcpy(gathered + count * width, maxima + tl_place_of(best[job->kept - 1]) * width, width);
  make_keys(sort, gathered, count + 1);
  tl_keyed *items = sort->items, threshold = items[count];
  size_t passed = 0;
  for (size_t i = 0; i < count; i++) {
    tl_keyed item = items[i];
    items[passed] = item;
    passed += item < threshold;
  }
  sort->most = tl_key_of(threshold);
  best = sort_items(sort, passed, job->kept);
  for (size_t i = 0; i < job->kept; i++) {
    uint32_t place = tl_place_of(best[i]);
    items[i] = chosen[place / size] * size + place % size;
  }
  return items;
}

static TL_NOINLINE void write_kept(const tl_ordering *job, size_t r, const void *row,
                                   const tl_keyed *sorted) {
  size_t kept = job->kept;
  if (job->places) {
    uint32_t *out = job->places + r * kept;
    for (size_t i = 0; i < kept; i++) out[i] = tl_place_of(sorted[i]);
  }
  if (job->values && tl_width(job->dtype) == 4) {
    uint32_t *out = (uint32_t *)job->values + r * kept;
    for (size_t i = 0; i < kept; i++) out[i] = ((const uint32_t *)row)[tl_place_of(sorted[i])];
  } else if (job->values) {
    uint64_t *out = (uint64_t *)job->values + r * kept;
    for (size_t i = 0; i < kept; i++) out[i] = ((const uint64_t *)row)[tl_place_of(sorted[i])];
  }
}

/* ---- Quantiles ---- */

static double float_at(tl_dtype dtype, const void *row, tl_keyed item) {
  uint32_t place = tl_place_of(item);
  return dtype == TL_FLOAT32 ? ((const float *)row)[place] : ((const double *)row)[place];
}

/* From the nearer end, as NumPy does, but right beside an infinity too. */
static double blend(double low, double high, double fraction) {
  double span = high - low;
  if (!fraction) return low;
  if (!isfinite(span)) return low * (1 - fraction) + high * fraction;
  return fraction < 0.5 ? low + span * fraction : high - span * (1 - fraction);
}

static void write_quantiles(const tl_ordering *job, size_t r, const void *row,
                            const tl_keyed *sorted) {
  size_t count = job->length;
  while (count && isnan(float_at(job->dtype, row, sorted[count - 1]))) {
    count = job->skips_nan ? count - 1 : 0;
  }
  for (size_t i = 0; i < job->kept; i++) {
    double quantile = NAN;
    if (count) {
      double position = job->fractions[i] * (double)(count - 1);
      size_t below = (size_t)position, above = TL_MIN(below + 1, count - 1);
      quantile = blend(float_at(job->dtype, row, sorted[below]),
                       float_at(job->dtype, row, sorted[above]), position - (double)below);
    }
    tl_cast((char *)job->values + (i * job->rows + r) * tl_width(job->dtype), job->dtype, &quantile,
            TL_FLOAT64, 1);
  }
}

/* Two arrays of items, then wide keys and the elements that top-k gathers, where there are any. */
uint64_t tl_ordering_workspace(const tl_ordering *job) {
  uint64_t arrays = 2U + (tl_width(job->dtype) == 8) + (group_size(job) > 0);
  return arrays * ((uint64_t)job->length + PADDING) * sizeof(tl_keyed);
}

static void order_task(void *shared, size_t begin, size_t end, int worker) {
  const tl_ordering *job = shared;
  size_t length = job->length, room = length + PADDING, size = group_size(job);
  size_t bytes = (size_t)tl_ordering_workspace(job);
  tl_keyed *items = (tl_keyed *)(job->workspace + (size_t)worker * bytes);
  sorter sort = {job->dtype, job->descending, items, items + room, .wide_keys = items + 2 * room};
  for (size_t r = begin; r < end; r++) {
    const char *row = (const char *)job->in + r * length * tl_width(job->dtype);
    const tl_keyed *sorted;
    if (size) {
      sorted = select_largest(job, &sort, row, size, (char *)items + bytes - room * sizeof *items);
    } else {
      make_keys(&sort, row, length);
      sorted = sort_items(&sort, length, job->fractions ? length : job->kept);
    }
    (job->fractions ? write_quantiles : write_kept)(job, r, row, sorted);
  }
}

void tl_order(tl_threads *threads, tl_ordering *job) {
  size_t cost = TL_MIN(job->length, (size_t)1 << 24) * (group_size(job) ? 4 : 50);
  tl_parallel_for(job->rows > 1 ? threads : NULL, job->rows, 1, cost, order_task, job);
}
