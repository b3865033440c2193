#include "kernels/plane.h"

#include "base/memory.h"
#include "kernels/cell.h"

TL_INLINE void move_cells(const tl_plane *plane, char *out, const char *in, size_t rows,
                          size_t columns, size_t size, size_t unit, tl_cell_moves moves) {
  tl_copy_axis down = plane->rows;
  tl_copy_axis across = plane->columns;
  for (; rows--; in += down.in, out += down.out) {
    const char *from = in;
    char *to = out;
    for (size_t left = columns; left--; from += across.in, to += across.out) {
      tl_move_cell(to, from, size, unit, moves);
    }
  }
}

TL_NOINLINE void tl_plane_move(const tl_plane *plane, char *out, const char *in, size_t rows,
                               size_t columns) {
  size_t size = plane->cell;
  TL_FOR_CELL_SIZE(size, move_cells, plane, out, in, rows, columns)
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

/* Zipping the first half of the vectors with the second, log2(side) times, transposes them.
 * Only the first `loads` lines are read, and the first `stores` written. Bytes go in squares of 8,
 * since one of 16 would not fit the registers. */
TL_INLINE void transpose_square(char *out, ptrdiff_t out_stride, const char *in,
                                ptrdiff_t in_stride, size_t cell, int loads, int stores) {
  int side = (int)tl_transposed_side(cell);
  v128_t lines[8];
  v128_t zipped[8];
  int count = side;
  TL_UNROLL
  for (int i = 0; i < side; i++) {
    const char *line = in + TL_MIN(i, loads - 1) * in_stride;
    lines[i] = cell == 1 ? wasm_v128_load64_zero(line) : wasm_v128_load(line);
  }
  if (cell == 1) {
    count = 4;
    TL_UNROLL
    for (int i = 0; i < 4; i++) lines[i] = zip_low(lines[i], lines[i + 4], 1);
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
    if (cell == 1) {
      wasm_v128_store64_lane(out + 2 * i * out_stride, lines[i], 0);
      wasm_v128_store64_lane(out + (2 * i + 1) * out_stride, lines[i], 1);
    } else if (i < stores) {
      wasm_v128_store(out + i * out_stride, lines[i]);
    }
  }
}

/* The last square of each direction steps back to end at the edge. */
TL_INLINE void transpose_cells(char *out, ptrdiff_t out_stride, const char *in, ptrdiff_t in_stride,
                               size_t rows, size_t columns, size_t cell) {
  size_t side = tl_transposed_side(cell);
  for (size_t column = 0; column < columns; column += side) {
    column = TL_MIN(column, columns - side);
    for (size_t row = 0; row < rows; row += side) {
      row = TL_MIN(row, rows - side);
      transpose_square(out + (ptrdiff_t)row * out_stride + column * cell, out_stride,
                       in + (ptrdiff_t)column * in_stride + row * cell, in_stride, cell, (int)side,
                       (int)side);
    }
  }
}

static TL_NOINLINE void transpose_to(const tl_plane *plane, char *out, ptrdiff_t out_stride,
                                     const char *in, size_t rows, size_t columns) {
  ptrdiff_t in_stride = plane->columns.in;
  switch (plane->cell) {
  case 1: transpose_cells(out, out_stride, in, in_stride, rows, columns, 1); break;
  case 2: transpose_cells(out, out_stride, in, in_stride, rows, columns, 2); break;
  case 4: transpose_cells(out, out_stride, in, in_stride, rows, columns, 4); break;
  default: transpose_cells(out, out_stride, in, in_stride, rows, columns, 8);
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

/* Covers the sources with loads, each starting at the lowest byte that is left. */
static bool cover(tl_weave *weave, const ptrdiff_t *sources, size_t bytes) {
  memset(weave->lanes, TL_NO_LANE, sizeof weave->lanes);
  ptrdiff_t covered = PTRDIFF_MIN;
  for (weave->loads = 0;; weave->loads++) {
    ptrdiff_t start = PTRDIFF_MAX;
    for (size_t i = 0; i < bytes; i++) {
      if (sources[i] >= covered && sources[i] < start) start = sources[i];
    }
    if (start == PTRDIFF_MAX) return true;
    if (weave->loads == TL_MOST_WEAVE_LOADS) return false;
    weave->offsets[weave->loads] = start;
    covered = start + 16;
    for (size_t i = 0; i < bytes; i++) {
      size_t lane = (size_t)(sources[i] - start);
      if (lane < 16) weave->lanes[weave->loads][i] = (uint8_t)lane;
    }
  }
}

bool tl_plan_weave(tl_plane *plane, tl_copy_axis parts, tl_copy_axis columns) {
  tl_weave *weave = &plane->weave;
  size_t cell = plane->cell;
  size_t column_bytes = parts.count * cell;
  if (column_bytes > 16 || columns.out != (ptrdiff_t)column_bytes) return false;
  weave->columns = 16 / column_bytes;
  if (columns.count < 2 * weave->columns) return false;
  ptrdiff_t sources[16];
  size_t bytes = 0;
  for (ptrdiff_t column = 0; column < (ptrdiff_t)weave->columns; column++) {
    for (ptrdiff_t part = 0; part < (ptrdiff_t)parts.count; part++) {
      ptrdiff_t first = column * columns.in + part * parts.in;
      for (size_t i = 0; i < cell; i++) sources[bytes++] = first + (ptrdiff_t)i;
    }
  }
  while (!cover(weave, sources, weave->columns * column_bytes)) {
    if (!--weave->columns) return false;
  }
  return weave->columns * parts.count >= (size_t)TL_MAX(weave->loads, 2);
}

TL_INLINE v128_t weave_vector(const char *in, const ptrdiff_t *offsets, const v128_t *lanes,
                              int loads) {
  v128_t woven = tl_swizzle(wasm_v128_load(in + offsets[0]), lanes[0]);
  TL_UNROLL
  for (int i = 1; i < loads; i++) {
    woven = wasm_v128_or(woven, tl_swizzle(wasm_v128_load(in + offsets[i]), lanes[i]));
  }
  return woven;
}

static TL_NOINLINE void store_up_to_vector(char *out, v128_t vector, size_t bytes) {
  if (bytes == 16) {
    wasm_v128_store(out, vector);
  } else {
    tl_store_partial(out, vector, bytes);
  }
}

/* Each store's spare bytes are overwritten by the next. The last steps back to end at the edge. */
TL_INLINE void weave_rows(const tl_plane *plane, char *out, const char *in, size_t rows,
                          size_t columns, int loads) {
  const tl_weave *weave = &plane->weave;
  ptrdiff_t offsets[TL_MOST_WEAVE_LOADS];
  v128_t lanes[TL_MOST_WEAVE_LOADS];
  TL_UNROLL
  for (int i = 0; i < loads; i++) {
    offsets[i] = weave->offsets[i];
    lanes[i] = wasm_v128_load(weave->lanes[i]);
  }
  size_t row_bytes = columns * (size_t)plane->columns.out;
  size_t out_step = weave->columns * (size_t)plane->columns.out;
  ptrdiff_t in_step = (ptrdiff_t)weave->columns * plane->columns.in;
  ptrdiff_t last = (ptrdiff_t)(columns - weave->columns) * plane->columns.in;
  for (; rows--; in += plane->rows.in, out += plane->rows.out) {
    const char *from = in;
    char *end = out + row_bytes;
    char *to = out;
    for (; end - to >= 16; to += out_step, from += in_step) {
      wasm_v128_store(to, weave_vector(from, offsets, lanes, loads));
    }
    for (; to < end; to += out_step, from += in_step) {
      if ((size_t)(end - to) < out_step) {
        to = end - out_step;
        from = in + last;
      }
      store_up_to_vector(to, weave_vector(from, offsets, lanes, loads), out_step);
    }
  }
}

void tl_plane_weave(const tl_plane *plane, char *out, const char *in, size_t rows, size_t columns) {
  switch (plane->weave.loads) {
  case 1: weave_rows(plane, out, in, rows, columns, 1); break;
  case 2: weave_rows(plane, out, in, rows, columns, 2); break;
  case 3: weave_rows(plane, out, in, rows, columns, 3); break;
  default: weave_rows(plane, out, in, rows, columns, 4);
  }
}
