#include "statistics/kernels/distinct.h"

#include <string.h>

#include "base/slices.h"

/* The table starts small enough for the first cache, and grows by this many bits when a quarter
 * full, until it has two slots an element. */
enum { FIRST_BITS = 12, GROWTH_BITS = 4 };

static uint32_t home_of(uint64_t key, int bits) {
  const uint64_t golden = 0x9e3779b97f4a7c15;
  key *= golden;
  return (uint32_t)((key ^ key >> 32) * golden >> (64 - bits));
}

typedef struct numbering {
  const tl_distinct *job;
  int bits;
  size_t most_values;
  uint32_t values;    /* so far */
  uint32_t first_nan; /* its place plus one */
} numbering;

/* Numbers the elements until the table is too full. Slots hold a first place plus one. */
static void number_slice(void *shared, size_t begin, size_t end) {
  numbering *it = shared;
  const tl_distinct *job = it->job;
  int bits = it->bits;
  size_t most_values = it->most_values;
  const uint64_t *keys = job->keys, infinity = (uint64_t)0x7ff << 53;
  uint32_t *table = job->table, *numbers = job->numbers, mask = UINT32_MAX >> (32 - bits);
  bool floats = job->floats, hashed = job->same;
  uint32_t values = it->values, first_nan = it->first_nan;
  if (values > most_values) return;
  for (uint32_t i = (uint32_t)begin; i < end; i++) {
    uint64_t key = keys[i];
    uint32_t held = 0;
    if (floats && key << 1 > infinity) {
      held = job->equal_nan ? first_nan : 0;
      if (!first_nan) first_nan = i + 1;
    } else {
      int ignored = floats && !(key << 1); /* the sign of a zero */
      uint32_t slot = home_of(key << ignored, bits);
      for (; (held = table[slot]); slot = (slot + 1) & mask) {
        if ((keys[held - 1] ^ key) << ignored) continue;
        if (!hashed || job->same(job->elements, held - 1, i)) break;
      }
      if (!held) table[slot] = i + 1;
    }
    if (held) {
      numbers[i] = numbers[held - 1];
    } else {
      job->firsts[values] = i;
      numbers[i] = values++;
      if (values > most_values) break;
    }
  }
  it->values = values;
  it->first_nan = first_nan;
}

size_t tl_number_distinct(const tl_distinct *job) {
  int enough = 64 - __builtin_clzll(2 * (uint64_t)job->count | 1);
  for (int bits = FIRST_BITS;; bits += GROWTH_BITS) {
    size_t most_values = bits < enough ? (size_t)1 << (bits - 2) : SIZE_MAX;
    numbering it = {job, TL_MIN(bits, enough), most_values};
    memset(job->table, 0, sizeof *job->table << it.bits);
    tl_in_slices(job->count, number_slice, &it);
    if (it.values <= most_values) return it.values;
  }
}
