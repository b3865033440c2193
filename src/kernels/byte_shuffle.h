/* Builds dense output from narrow pieces by byte swizzles: channel shuffles, reversals, small
 * steps, repeats, and colour planes side by side. A column is the piece of at most 16 bytes whose
 * pattern repeats. */
#pragma once

#include "kernels/strided.h"

enum { TL_MOST_SHUFFLE_LOADS = 4 };

typedef struct tl_shuffle_load {
  uint8_t lanes[16]; /* each output byte's place in the load, if it is there */
  uintptr_t offset;  /* bytes, for the first column; it wraps when negative */
  ptrdiff_t stride;  /* bytes a column */
} tl_shuffle_load;

/* How to make one vector of output, which holds `columns` whole columns, from a few loads. */
typedef struct tl_shuffle {
  size_t column_bytes;
  size_t columns;
  int count;
  tl_shuffle_load loads[TL_MOST_SHUFFLE_LOADS];
} tl_shuffle;

/* A column is `parts->count` cells, `parts->in` bytes apart in the input. Strides count bytes. The
 * plan fails where moving the cells one by one is as quick. */
bool tl_plan_shuffle(tl_shuffle *shuffle, size_t cell, const tl_copy_axis *parts,
                     const tl_copy_axis *columns);
/* A column is `loads[i].stride` bytes of each of `count` dense arrays, whose addresses are the
 * offsets. The caller has set those, and `column_bytes`. */
void tl_plan_interleave(tl_shuffle *shuffle);

/* Writes `count` columns; a strided plan needs at least shuffle->columns. `in` is added to each
 * offset. */
void tl_shuffle_columns(const tl_shuffle *shuffle, char *out, const char *in, size_t count);
