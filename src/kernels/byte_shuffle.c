#include "kernels/byte_shuffle.h"

#include <string.h>

#include "kernels/simd.h"

enum { NO_LANE = 0x80 };

/* Loads that the plan does not need repeat the first, which changes nothing. */
static TL_NOINLINE void finish_plan(tl_shuffle *shuffle) {
  for (int i = shuffle->count; i < TL_MOST_SHUFFLE_LOADS; i++)
    shuffle->loads[i] = shuffle->loads[0];
}

/* Covers the sources with loads, each starting at the lowest byte that is left. */
static bool cover(tl_shuffle *shuffle, const ptrdiff_t *sources, ptrdiff_t stride) {
  size_t bytes = shuffle->columns * shuffle->column_bytes;
  ptrdiff_t covered = PTRDIFF_MIN;
  for (shuffle->count = 0;; shuffle->count++) {
    ptrdiff_t start = PTRDIFF_MAX;
    for (size_t i = 0; i < bytes; i++) {
      if (sources[i] >= covered && sources[i] < start) start = sources[i];
    }
    if (start == PTRDIFF_MAX) return true;
    if (shuffle->count == TL_MOST_SHUFFLE_LOADS) return false;
    tl_shuffle_load *load = &shuffle->loads[shuffle->count];
    load->offset = (uintptr_t)start;
    load->stride = stride;
    covered = start + 16;
    for (size_t i = 0; i < 16; i++) {
      size_t lane = (size_t)sources[i] - (size_t)start;
      load->lanes[i] = lane < 16 ? (uint8_t)lane : NO_LANE;
    }
  }
}

bool tl_plan_shuffle(tl_shuffle *shuffle, size_t cell, const tl_copy_axis *parts,
                     const tl_copy_axis *columns) {
  size_t column_bytes = parts->count * cell;
  if (column_bytes > 16 || columns->out != (ptrdiff_t)column_bytes) return false;
  shuffle->column_bytes = column_bytes;
  shuffle->columns = 16 / column_bytes;
  /* A row costs about four vectors to start and finish. */
  if (columns->count < 4 * shuffle->columns) return false;
  ptrdiff_t sources[16];
  for (size_t i = 0; i < 16; i++) {
    sources[i] = (ptrdiff_t)(i / column_bytes) * columns->in +
                 (ptrdiff_t)(i % column_bytes / cell) * parts->in + (ptrdiff_t)(i % cell);
  }
  while (!cover(shuffle, sources, columns->in)) {
    if (!--shuffle->columns) return false;
  }
  finish_plan(shuffle);
  return shuffle->columns * parts->count > (size_t)shuffle->count;
}

void tl_plan_interleave(tl_shuffle *shuffle) {
  size_t column_bytes = shuffle->column_bytes;
  size_t start = 0;
  shuffle->columns = 16 / column_bytes;
  for (tl_shuffle_load *load = shuffle->loads; load < shuffle->loads + shuffle->count; load++) {
    size_t size = (size_t)load->stride;
    for (size_t i = 0; i < 16; i++) {
      size_t byte = i % column_bytes - start;
      load->lanes[i] = byte < size ? (uint8_t)(i / column_bytes * size + byte) : NO_LANE;
    }
    start += size;
  }
  finish_plan(shuffle);
}

/* Each store's spare bytes are overwritten by the next. */
TL_INLINE void store_vectors(const tl_shuffle *shuffle, char *out, uintptr_t in, size_t first,
                             size_t vectors, int loads) {
  uintptr_t from[TL_MOST_SHUFFLE_LOADS];
  size_t steps[TL_MOST_SHUFFLE_LOADS];
  v128_t lanes[TL_MOST_SHUFFLE_LOADS];
  TL_UNROLL
  for (int i = 0; i < loads; i++) {
    const tl_shuffle_load *load = &shuffle->loads[i];
    from[i] = in + load->offset + first * (size_t)load->stride;
    steps[i] = shuffle->columns * (size_t)load->stride;
    lanes[i] = wasm_v128_load(load->lanes);
  }
  for (size_t step = shuffle->columns * shuffle->column_bytes; vectors--; out += step) {
    v128_t shuffled = wasm_i32x4_const_splat(0);
    TL_UNROLL
    for (int i = 0; i < loads; i++) {
      shuffled =
          wasm_v128_or(shuffled, tl_swizzle(wasm_v128_load((const void *)from[i]), lanes[i]));
      from[i] += steps[i];
    }
    wasm_v128_store(out, shuffled);
  }
}

void tl_shuffle_columns(const tl_shuffle *shuffle, char *out, const char *in, size_t count) {
  size_t width = shuffle->column_bytes;
  size_t group = TL_MIN(shuffle->columns, count);
  char last[16];
  for (size_t done = 0, vectors; done < count; done += vectors * group) {
    /* Near the end a vector goes to the stack, and steps back so as to load no missing column. */
    size_t room = (count - done) * width;
    vectors = room < 16 ? 1 : (room - 16) / (group * width) + 1;
    done = TL_MIN(done, count - group);
    char *target = room < 16 ? last : out + done * width;
    if (shuffle->count == 1) {
      store_vectors(shuffle, target, (uintptr_t)in, done, vectors, 1);
    } else {
      store_vectors(shuffle, target, (uintptr_t)in, done, vectors, TL_MOST_SHUFFLE_LOADS);
    }
    if (room < 16) memcpy(out + done * width, last, group * width);
  }
}
