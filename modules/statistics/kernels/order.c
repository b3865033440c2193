#include "statistics/kernels/order.h"

#include <math.h>
#include <string.h>

#include "kernels/reduction/reduce.h"
#include "kernels/simd.h"
#include "statistics/kernels/sorter.h"

/* Spare entries in each array of the workspace, which are written in whole vectors. */
enum { PADDING = 16 };

/* ---- Top-k: the k largest elements lie in the k groups with the largest maxima ---- */

/* Elements a group, or 0 to sort the whole row. Sorting a maximum costs about as much as sifting
 * nine elements. */
static TL_NOINLINE size_t group_size(const tl_ordering *job) {
  if (!job->descending || job->length < 48) return 0;
  size_t each = job->length / job->kept;
  return TL_MIN((size_t)(3 * sqrt((double)each)), each / 2) & ~(size_t)3;
}

static const tl_keyed *select_largest(const tl_ordering *job, tl_sorter *sort, const char *row,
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
  tl_make_keys(sort, maxima, groups);
  const tl_keyed *best = tl_sort_items(sort, groups, job->kept);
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
  tl_make_keys(sort, gathered, count + 1);
  tl_keyed *items = sort->items, threshold = items[count];
  size_t passed = 0;
  for (size_t i = 0; i < count; i++) {
    tl_keyed item = items[i];
    items[passed] = item;
    passed += item < threshold;
  }
  sort->most = tl_key_of(threshold);
  best = tl_sort_items(sort, passed, job->kept);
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
  tl_sorter sort = {job->dtype, job->descending, items, items + room,
                    .wide_keys = items + 2 * room};
  for (size_t r = begin; r < end; r++) {
    const char *row = (const char *)job->in + r * length * tl_width(job->dtype);
    const tl_keyed *sorted;
    if (size) {
      sorted = select_largest(job, &sort, row, size, (char *)items + bytes - room * sizeof *items);
    } else {
      tl_make_keys(&sort, row, length);
      sorted = tl_sort_items(&sort, length, job->kept);
    }
    write_kept(job, r, row, sorted);
  }
}

void tl_order(tl_threads *threads, tl_ordering *job) {
  size_t cost = TL_MIN(job->length, (size_t)1 << 24) * (group_size(job) ? 4 : 50);
  tl_parallel_for(threads, job->rows, 1, cost, order_task, job);
}
