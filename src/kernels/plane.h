/* The two innermost loops of a strided copy, in several forms. kernels/strided.c chooses. */
#pragma once

#include "kernels/simd.h"
#include "kernels/strided.h"

enum { TL_MOST_WEAVE_LOADS = 4 };

/* How to make one vector of output, which holds `columns` whole columns, from a few loads. */
typedef struct tl_weave {
  size_t columns;
  int loads;
  ptrdiff_t offsets[TL_MOST_WEAVE_LOADS];
  uint8_t lanes[TL_MOST_WEAVE_LOADS][16]; /* each output byte's place in the load, if it is there */
} tl_weave;

/* Here strides count bytes. */
typedef struct tl_plane {
  size_t cell; /* bytes that are adjacent in both input and output */
  tl_copy_axis rows;
  tl_copy_axis columns;
  tl_weave weave;
} tl_plane;

/* Copies a part of the plane. */
typedef void tl_plane_copy(const tl_plane *plane, char *out, const char *in, size_t rows,
                           size_t columns);

/* Cell by cell, for any plane. */
tl_plane_copy tl_plane_move;

/* The side of the square that is transposed in registers; 0 for a cell that has none. */
static inline size_t tl_transposed_side(size_t cell) {
  return cell == 1 || cell == 2 ? 8 : cell == 4 ? 4 : cell == 8 ? 2 : 0;
}

/* For a plane whose rows are adjacent in the input and whose columns are in the output. */
tl_plane_copy tl_plane_transpose;
/* The same for cells of 4 bytes in three rows, or in three columns of a dense output. */
tl_plane_copy tl_plane_transpose_three;

/* For narrow columns that are adjacent in the output: channel shuffles, reversals, small steps and
 * repeats. A column is `parts.count` cells, `parts.in` bytes apart in the input. The plan fails
 * where moving the cells one by one is as quick. */
bool tl_plan_weave(tl_plane *plane, tl_copy_axis parts, tl_copy_axis columns);
/* Takes at least weave.columns columns. */
tl_plane_copy tl_plane_weave;
