/* Copies a block of B into the order in which the tiles read it. Steps are in bytes. */
#pragma once

#include <stddef.h>

typedef struct tl_packing {
  const char *b;
  size_t b_step; /* between its stored rows */
  size_t width;  /* of an element: 4 or 8 */
  size_t depth, columns;
  char *packed;
  size_t panel_step; /* has room for the depth rounded up to a multiple of 4 */
} tl_packing;

typedef void tl_packer(const tl_packing *packing);

/* Into panels. What fills up the last one is arbitrary. */
tl_packer tl_pack_panels;
/* The same, of a B that is stored a column after another. */
tl_packer tl_pack_transposed_panels;
/* Into a column after another. */
tl_packer tl_pack_columns;
