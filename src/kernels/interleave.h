/* Joins a few arrays of narrow rows, such as colour planes, side by side. */
#pragma once

#include <stddef.h>

enum { TL_MOST_INTERLEAVED = 4 };

typedef struct tl_strand {
  const char *in;
  size_t row_bytes;
} tl_strand;

/* Each row of `out` is one row of every strand, and has 1 to 16 bytes. */
void tl_interleave(char *out, size_t rows, int count, const tl_strand *strands);
