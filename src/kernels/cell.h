/* Moves a cell, a run of bytes whose size is fixed for a whole loop, so that its branches are
 * predicted. No byte outside the cell is read or written. */
#pragma once

#include <string.h>

#include "kernels/simd.h"

/* From here up, memory.copy's wider moves repay the call into the engine. */
enum { TL_LONG_CELL = 1024 };

TL_INLINE void tl_move_unit(char *out, const char *in, size_t unit) {
  if (unit == 16) {
    wasm_v128_store(out, wasm_v128_load(in));
  } else {
    memcpy(out, in, unit);
  }
}

/* The first and the last `unit` bytes, which may overlap or be the same. */
TL_INLINE void tl_move_ends(char *out, const char *in, size_t size, size_t unit) {
  tl_move_unit(out, in, unit);
  if (__builtin_constant_p(size) && size == unit) return;
  tl_move_unit(out + size - unit, in + size - unit, unit);
}

TL_INLINE void tl_move_cell(char *out, const char *in, size_t size) {
  if (size >= TL_LONG_CELL) {
    memcpy(out, in, size);
  } else if (size > 32) {
    size_t last = size - 32;
    for (size_t at = 0; at < last; at += 32) tl_move_ends(out + at, in + at, 32, 16);
    tl_move_ends(out + last, in + last, 32, 16);
  } else if (size >= 16) {
    tl_move_ends(out, in, size, 16);
  } else if (size >= 8) {
    tl_move_ends(out, in, size, 8);
  } else if (size >= 4) {
    tl_move_ends(out, in, size, 4);
  } else if (size >= 2) {
    tl_move_ends(out, in, size, 2);
  } else {
    *out = *in;
  }
}

/* Runs `loop(..., size)`, stamped out for the common elements. Short cells get a copy with no
 * memory.copy in it, around which V8 would spill the loop's registers. */
#define TL_FOR_CELL_SIZE(size, loop, ...)                                                          \
  if ((size) == 1)                                                                                 \
    loop(__VA_ARGS__, 1);                                                                          \
  else if ((size) == 4)                                                                            \
    loop(__VA_ARGS__, 4);                                                                          \
  else if ((size) == 8)                                                                            \
    loop(__VA_ARGS__, 8);                                                                          \
  else if ((size) < TL_LONG_CELL)                                                                  \
    loop(__VA_ARGS__, (size) % TL_LONG_CELL);                                                      \
  else                                                                                             \
    loop(__VA_ARGS__, size)
