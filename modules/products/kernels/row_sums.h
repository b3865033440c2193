/* Sums over each row of a table with each of a few queries, as a search needs them. The table is
 * read once, as it is stored, and widened in registers. */
#pragma once

#include "base/dtype.h"
#include "base/parallel.h"

enum {
  TL_ROWS_AT_ONCE = 4, /* a group */
  TL_MOST_BLOCK_ROWS = 64,
  /* Longer sums go by parts, so that they lose little to rounding and fit 32 bits. */
  TL_LONGEST_ROW_SUM = 4096,
  TL_MOST_INT16_QUERY = 255, /* in size */
};

/* The dtype that the table has, and the one that the queries have and sums are worked out in. */
typedef enum tl_widening {
  TL_F32_AS_F32,
  TL_F32_AS_F64,
  TL_F64_AS_F64,
  TL_I8_AS_I8, /* only if tl_sums_bytes() */
  TL_I8_AS_I16,
  TL_I8_AS_F32,
  TL_I8_AS_F64,
  TL_WIDENINGS,
} tl_widening;

/* Groups of rows that one call works on. Each row of a group follows that of the group before. */
typedef struct tl_row_block {
  const char *first[TL_ROWS_AT_ONCE];
  size_t groups, row_bytes;
} tl_row_block;

/* Adds to the sum of each row, group by group, a term for each of `length` elements of the row,
 * from `at` bytes on, and of the query. */
typedef void tl_row_kernel(const tl_row_block *block, size_t at, const char *query, size_t length,
                           double *sums);

/* Whether the engine multiplies bytes without widening them. */
bool tl_sums_bytes(void);
/* For TL_I8_AS_I8. The squares of the rows go to the sums from TL_MOST_BLOCK_ROWS on. */
tl_row_kernel tl_byte_products, tl_byte_products_and_squares;

/* Each term is the product. */
extern tl_row_kernel *const tl_row_products[TL_WIDENINGS];

typedef struct tl_search tl_search;

/* Gives the results of a block with one query, in `sums` that start as zeros. From
 * TL_MOST_BLOCK_ROWS on there are as many again, for its own use from one query to the next. */
typedef void tl_row_finisher(const tl_search *search, const tl_row_block *block, size_t query,
                             double *sums);

struct tl_search {
  const char *table, *queries;
  tl_dtype stored, worked;
  tl_widening widening;
  size_t rows, count, depth; /* `count` is of the queries */
  void *out;
  tl_dtype result;             /* float32, float64 or int32 */
  size_t row_step, query_step; /* in the output, in elements */
  tl_row_finisher *find;
  const double *query_squares; /* for `find` */
};

/* Runs a kernel along the whole depth. It adds to `sums`. */
void tl_sum_rows(const tl_search *search, tl_row_kernel *kernel, const tl_row_block *block,
                 size_t query, double *sums);
void tl_run_search(tl_threads *threads, const tl_search *search);
