/* Weighted sums of rows of float32. */
#pragma once

#include <stddef.h>

typedef struct tl_weighted_row {
  size_t offset; /* in elements */
  float weight;
} tl_weighted_row;

/* Writes `length` elements. It may read a whole vector at the end of a row. */
void tl_blend_rows(float *out, const float *in, const tl_weighted_row *rows, size_t count,
                   size_t length);
