/* Moves a cell, a run of bytes whose size is fixed for a whole loop, with the fewest loads and
 * stores. No byte outside the cell is read or written. */
#pragma once

#include <string.h>

#include "kernels/simd.h"

/* From here up, memory.copy's wider moves repay the call into the engine. */
enum { TL_LONG_CELL = 1024 };

/* Picks bytes by lanes that are below 16, or TL_NO_LANE for a zero. */
enum { TL_NO_LANE = 0x80 };
#ifdef __wasm_relaxed_simd__
#define tl_swizzle wasm_i8x16_relaxed_swizzle
#else
#define tl_swizzle wasm_i8x16_swizzle
#endif

typedef enum tl_cell_moves { TL_ONE_MOVE, TL_TWO_MOVES, TL_MANY_MOVES } tl_cell_moves;

TL_INLINE void tl_move_unit(char *out, const char *in, size_t unit) {
  if (unit == 16) {
    wasm_v128_store(out, wasm_v128_load(in));
  } else {
    memcpy(out, in, unit);
  }
}

/* `unit` and `moves` are constants. The last move overlaps the one before it. */
TL_INLINE void tl_move_cell(char *out, const char *in, size_t size, size_t unit,
                            tl_cell_moves moves) {
  if (moves != TL_MANY_MOVES) {
    tl_move_unit(out, in, unit);
    if (moves == TL_TWO_MOVES) tl_move_unit(out + size - unit, in + size - unit, unit);
  } else if (size >= TL_LONG_CELL) {
    memcpy(out, in, size);
  } else {
    size_t last = size - 32;
    for (size_t at = 0; at < last; at += 32) {
      tl_move_unit(out + at, in + at, 16);
      tl_move_unit(out + at + 16, in + at + 16, 16);
    }
    tl_move_unit(out + last, in + last, 16);
    tl_move_unit(out + last + 16, in + last + 16, 16);
  }
}

/* Stamps out `loop(..., size, unit, moves)` for each way to move a cell, and runs the right one. */
#define TL_FOR_CELL_SIZE(size, loop, ...)                                                          \
  switch (size) {                                                                                  \
  case 1: loop(__VA_ARGS__, 1, 1, TL_ONE_MOVE); break;                                             \
  case 2: loop(__VA_ARGS__, 2, 2, TL_ONE_MOVE); break;                                             \
  case 3: loop(__VA_ARGS__, 3, 2, TL_TWO_MOVES); break;                                            \
  case 4: loop(__VA_ARGS__, 4, 4, TL_ONE_MOVE); break;                                             \
  case 8: loop(__VA_ARGS__, 8, 8, TL_ONE_MOVE); break;                                             \
  default:                                                                                         \
    if ((size) < 8) loop(__VA_ARGS__, size, 4, TL_TWO_MOVES);                                      \
    else if ((size) < 16) loop(__VA_ARGS__, size, 8, TL_TWO_MOVES);                                \
    else if ((size) <= 32) loop(__VA_ARGS__, size, 16, TL_TWO_MOVES);                              \
    else loop(__VA_ARGS__, size, 16, TL_MANY_MOVES);                                               \
  }
