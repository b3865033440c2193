/* The two innermost loops of a strided copy, in several forms. kernels/strided.c chooses. */
#pragma once

#include "kernels/byte_shuffle.h"

/* Here strides count bytes. */
typedef struct tl_plane {
  size_t cell; /* bytes that are adjacent in both input and output */
  tl_copy_axis rows;
  tl_copy_axis columns;
  tl_shuffle shuffle;
} tl_plane;

/* Copies a part of the plane. */
typedef void tl_plane_copy(const tl_plane *plane, char *out, const char *in, size_t rows,
                           size_t columns);

/* Cell by cell, for any plane. */
tl_plane_copy tl_plane_move;

/* The side of the square that is transposed in registers; 1 for a cell that has none. */
static inline size_t tl_transposed_side(size_t cell) {
  return cell == 1 ? 8 : cell == 2 || cell == 4 ? 4 : cell == 8 ? 2 : 1;
}

/* For a plane whose rows are adjacent in the input and whose columns are in the output. */
tl_plane_copy tl_plane_transpose;
/* The same for cells of 4 bytes in three rows, or in three columns of a dense output. */
tl_plane_copy tl_plane_transpose_three;

/* For a plane whose `shuffle` is planned. */
tl_plane_copy tl_plane_shuffle;
