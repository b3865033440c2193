#include "distributions/kernels/merge_sort.h"

#include "tensor/box.h"

typedef struct ordering {
  tl_box *const *strings; /* NULL for numbers, whose keys say it all */
  bool descending;
} ordering;

static uint64_t key_at(tl_dtype dtype, const void *elements, size_t place) {
  if (dtype == TL_STRING) {
    tl_bytes text = tl_box_bytes(((tl_box *const *)elements)[place]);
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof key; i++) {
      key = key << 8 | (i < text.size ? ((const uint8_t *)text.data)[i] : 0);
    }
    return key;
  }
  uint64_t bits = ((const uint64_t *)elements)[place];
  return dtype == TL_FLOAT64 ? tl_key_of_float(bits) : bits ^ (uint64_t)(dtype == TL_INT64) << 63;
}

static bool string_comes_first(ordering order, size_t a, size_t b) {
  const tl_box *low = order.strings[order.descending ? b : a];
  const tl_box *high = order.strings[order.descending ? a : b];
  return low != high && tl_compare_bytes(tl_box_bytes(low), tl_box_bytes(high)) < 0;
}

static void merge(ordering order, tl_ranked *out, const tl_ranked *left, const tl_ranked *middle,
                  const tl_ranked *end) {
  const tl_ranked *right = middle;
  while (left != middle && right != end) {
    bool overtakes = order.strings && right->key == left->key
                         ? string_comes_first(order, right->place, left->place)
                         : right->key < left->key;
    *out++ = *(overtakes ? right : left);
    right += overtakes;
    left += !overtakes;
  }
  while (left != middle) *out++ = *left++;
  while (right != end) *out++ = *right++;
}

const tl_ranked *tl_merge_sort(tl_ranked *room, tl_dtype dtype, const void *elements, size_t count,
                               bool descending) {
  ordering order = {dtype == TL_STRING ? elements : NULL, descending};
  tl_ranked *items = room, *spare = room + count;
  for (size_t i = 0; i < count; i++) {
    items[i] = (tl_ranked){key_at(dtype, elements, i) ^ (descending ? UINT64_MAX : 0), i};
  }
  for (size_t run = 1; run < count; run *= 2) {
    for (size_t at = 0; at < count; at += 2 * run) {
      merge(order, spare + at, items + at, items + TL_MIN(at + run, count),
            items + TL_MIN(at + 2 * run, count));
    }
    tl_ranked *merged = spare;
    spare = items;
    items = merged;
  }
  return items;
}
