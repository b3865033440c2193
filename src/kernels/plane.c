#include "kernels/plane.h"

#include "base/memory.h"
#include "kernels/cell.h"

TL_INLINE void move_row(const tl_copy_axis *across, char *out, const char *in, size_t count,
                        size_t cell) {
  ptrdiff_t in_stride = across->in;
  ptrdiff_t out_stride = across->out;
  for (; count--; in += in_stride, out += out_stride) tl_move_cell(out, in, cell);
}

TL_NOINLINE void tl_plane_move(const tl_plane *plane, char *out, const char *in, size_t rows,
                               size_t columns) {
  for (; rows--; in += plane->rows.in, out += plane->rows.out) {
    size_t cell = plane->cell;
    TL_FOR_CELL_SIZE(cell, move_row, &plane->columns, out, in, columns);
  }
}

void tl_plane_shuffle(const tl_plane *plane, char *out, const char *in, size_t rows,
                      size_t columns) {
  for (; rows--; in += plane->rows.in, out += plane->rows.out) {
    tl_shuffle_columns(&plane->shuffle, out, in, columns);
  }
}

TL_INLINE v128_t zip_low(v128_t a, v128_t b, size_t cell) {
  switch (cell) {
  case 1: return wasm_i8x16_shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  case 2: return wasm_i16x8_shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
  case 4: return wasm_i32x4_shuffle(a, b, 0, 4, 1, 5);
  default: return wasm_i64x2_shuffle(a, b, 0, 2);
  }
}

TL_INLINE v128_t zip_high(v128_t a, v128_t b, size_t cell) {
  switch (cell) {
  case 1:
    return wasm_i8x16_shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  case 2: return wasm_i16x8_shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
  case 4: return wasm_i32x4_shuffle(a, b, 2, 6, 3, 7);
  default: return wasm_i64x2_shuffle(a, b, 1, 3);
  }
}

/* Zipping the first half of the vectors with the second, log2(side) times, transposes them. Only
 * the first `loads` lines are read, and the first `stores` written. Lines of narrow cells are half
 * a vector, so that a square fits the registers. */
TL_INLINE void transpose_square(char *out, ptrdiff_t out_stride, const char *in,
                                ptrdiff_t in_stride, size_t cell, int loads, int stores) {
  int side = (int)tl_transposed_side(cell);
  bool halves = cell < 4;
  int count = halves ? side / 2 : side;
  v128_t lines[8];
  v128_t zipped[4];
  TL_UNROLL
  for (int i = 0; i < side; i++) {
    const char *line = in + TL_MIN(i, loads - 1) * in_stride;
    lines[i] = halves ? wasm_v128_load64_zero(line) : wasm_v128_load(line);
  }
  if (halves) {
    TL_UNROLL
    for (int i = 0; i < count; i++) lines[i] = zip_low(lines[i], lines[i + count], cell);
  }
  TL_UNROLL
  for (int done = 1; done < count; done *= 2) {
    TL_UNROLL
    for (int i = 0; i < count; i += 2) {
      zipped[i] = zip_low(lines[i / 2], lines[(i + count) / 2], cell);
      zipped[i + 1] = zip_high(lines[i / 2], lines[(i + count) / 2], cell);
    }
    TL_UNROLL
    for (int i = 0; i < count; i++) lines[i] = zipped[i];
  }
  TL_UNROLL
  for (int i = 0; i < count; i++) {
    if (halves) {
      wasm_v128_store64_lane(out + 2 * i * out_stride, lines[i], 0);
      wasm_v128_store64_lane(out + (2 * i + 1) * out_stride, lines[i], 1);
    } else if (i < stores) {
      wasm_v128_store(out + i * out_stride, lines[i]);
    }
  }
}

TL_INLINE void transpose_strip(char *out, ptrdiff_t out_stride, const char *in, ptrdiff_t in_stride,
                               size_t squares, size_t cell) {
  int side = (int)tl_transposed_side(cell);
  for (; squares--; out += side * out_stride, in += (size_t)side * cell) {
    transpose_square(out, out_stride, in, in_stride, cell, side, side);
  }
}

/* The last square of each direction steps back to end at the edge. */
static TL_NOINLINE void transpose_to(const tl_plane *plane, char *out, ptrdiff_t out_stride,
                                     const char *in, size_t rows, size_t columns) {
  ptrdiff_t in_stride = plane->columns.in;
  size_t cell = plane->cell;
  size_t side = tl_transposed_side(cell);
  for (size_t row = 0, squares; row < rows; row += squares * side) {
    row = TL_MIN(row, rows - side);
    squares = (rows - row) / side;
    for (size_t column = 0; column < columns; column += side) {
      column = TL_MIN(column, columns - side);
      char *to = out + (ptrdiff_t)row * out_stride + column * cell;
      const char *from = in + (ptrdiff_t)column * in_stride + row * cell;
      switch (cell) {
      case 1: transpose_strip(to, out_stride, from, in_stride, squares, 1); break;
      case 2: transpose_strip(to, out_stride, from, in_stride, squares, 2); break;
      case 4: transpose_strip(to, out_stride, from, in_stride, squares, 4); break;
      default: transpose_strip(to, out_stride, from, in_stride, squares, 8);
      }
    }
  }
}

/* Output rows about a multiple of 1 kB apart evict one another from the cache, so they are put
 * together on the stack and written whole: for float32 [1024,1024], 140 us in place of 450. */
void tl_plane_transpose(const tl_plane *plane, char *out, const char *in, size_t rows,
                        size_t columns) {
  enum { STAGE_ROWS = 64, STAGE_WIDTH = 256 };
  ptrdiff_t out_stride = plane->rows.out;
  if (out_stride < STAGE_WIDTH || (out_stride + 16) % 1024 > 32) {
    transpose_to(plane, out, out_stride, in, rows, columns);
    return;
  }
  _Alignas(TL_CACHE_LINE) char stage[STAGE_ROWS * STAGE_WIDTH];
  size_t cell = plane->cell;
  size_t side = tl_transposed_side(cell);
  tl_plane lines = {.columns = {.in = STAGE_WIDTH, .out = out_stride}};
  for (size_t row = 0; row < rows; row += STAGE_ROWS) {
    row = TL_MIN(row, rows - side);
    size_t height = TL_MIN(rows - row, STAGE_ROWS);
    for (size_t column = 0; column < columns; column += STAGE_WIDTH / cell) {
      column = TL_MIN(column, columns - side);
      size_t width = TL_MIN(columns - column, STAGE_WIDTH / cell);
      transpose_to(plane, stage, STAGE_WIDTH,
                   in + (ptrdiff_t)column * plane->columns.in + row * cell, height, width);
      lines.cell = width * cell;
      tl_plane_move(&lines, out + (ptrdiff_t)row * out_stride + column * cell, stage, 1, height);
    }
  }
}

/* Three channels of 4 bytes go as a square with a spare line, four pixels at a time. */
void tl_plane_transpose_three(const tl_plane *plane, char *out, const char *in, size_t rows,
                              size_t columns) {
  ptrdiff_t in_stride = plane->columns.in;
  ptrdiff_t out_stride = plane->rows.out;
  if (rows == 3) {
    for (; columns >= 4; columns -= 4, in += 4 * in_stride, out += 16) {
      transpose_square(out, out_stride, in, in_stride, 4, 4, 3);
    }
  } else {
    /* Each pixel's spare lane is overwritten by the next pixel, so one must be left. */
    for (; rows > 4; rows -= 4, in += 16, out += 48) {
      transpose_square(out, 12, in, in_stride, 4, 3, 4);
    }
  }
  tl_plane_move(plane, out, in, rows, columns);
}
