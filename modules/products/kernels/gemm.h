/* The matrix product behind MatMul, Einsum and the convolutions. A is never copied: a row of it is
 * a few stretches of memory, which lets it be the patch of an image. B is packed a block at a time,
 * where enough rows share the block to pay for it. */
#pragma once

#include "base/dtype.h"
#include "base/parallel.h"
#include "products/kernels/epilogue.h"

/* Where the rows of A start: at the pixels of lines of images. Steps are in bytes. */
typedef struct tl_row_grid {
  size_t width, height; /* pixels a line, lines an image */
  size_t pixel_step, line_step, image_step;
} tl_row_grid;

/* Byte offsets of one product's operands. */
typedef struct tl_operands {
  size_t a, b;
} tl_operands;

/* out = A times B. No count is zero. */
typedef struct tl_product {
  tl_dtype type; /* float32, float64, int32 or int64 */
  size_t rows, columns;

  const void *a;
  tl_row_grid grid;
  const size_t *runs; /* byte offsets from a row's start */
  size_t run_count;
  size_t run_length; /* elements; the depth is run_count times this */
  bool has_pairs;    /* int32: each element of A and B is two int16, of adjacent depths */
  bool is_delicate;  /* sums in shorter blocks, for less rounding error */

  const void *b;
  bool b_transposed; /* stored a column after another */
  size_t b_step;     /* elements between its stored rows */

  void *out;
  size_t out_step; /* elements between rows */
  tl_epilogue epilogue;
  bool subtracts; /* floats: the product is taken off what `out` holds */

  /* Unless the count is 0, that many products, with their outputs one after another. */
  const tl_operands *batch;
  size_t batch_count;
} tl_product;

/* The scratch that each worker needs, a multiple of the cache line. It depends on no pointer, and
 * in a batch it suffices for fewer rows too. */
size_t tl_product_scratch_bytes(const tl_product *product);
/* The same, for any product whose depth and columns are at most `longest`. */
size_t tl_most_product_scratch_bytes(size_t longest);
void tl_multiply(tl_threads *threads, const tl_product *product, void *scratch);

/* Call it ahead of a product, and not on a worker. It settles which tiles suit the engine. */
void tl_expect_multiplications(uint64_t count);
/* Whether tiles of twice the width are the faster; see tile_trial.h. */
bool tl_uses_double_tiles(void);
