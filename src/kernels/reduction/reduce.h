/* Reductions of the middle axis of [outer, length, inner], built on the folds. */
#pragma once

#include "base/parallel.h"
#include "kernels/reduction/fold.h"

/* An array seen around one axis. */
typedef struct tl_around {
  size_t outer;
  size_t length;
  size_t inner;
} tl_around;

/* The flags apply to the kind in the low bits. */
enum {
  TL_REDUCE_SUM,
  TL_REDUCE_PROD,
  TL_REDUCE_MAX,
  TL_REDUCE_MIN,
  TL_REDUCE_KIND = 3,
  TL_REDUCE_AVERAGES = 4,
  TL_REDUCE_SKIPS_NAN = 8,
};

/* A fold, and how its totals become results. */
typedef struct tl_reducer {
  tl_fold_kind kind;
  uint64_t flip;  /* applied to elements */
  uint64_t undo;  /* what the totals owe to the flip: an XOR for extremes, for sums a bias a term */
  tl_dtype input; /* what the fold reads; rarer dtypes are cast to it first */
  tl_dtype total;
  unsigned how; /* TL_REDUCE_* */
} tl_reducer;

/* Complex sums are sums of twice as many floats, and so are not asked for here. */
tl_reducer tl_reducer_for(unsigned how, tl_dtype dtype);

/* The reducer that takes up the totals of another. */
static inline tl_reducer tl_reducer_merging(tl_reducer reducer) {
  reducer.kind = tl_folds[reducer.kind].merge;
  reducer.flip = 0;
  return reducer;
}

/* Takes `count` columns of a [rows, stride] array into their totals, at the best speed for the
 * shape. */
void tl_reduce_into(const tl_reducer *reducer, void *totals, const void *in, size_t rows,
                    size_t stride, size_t count);
/* Writes the results for totals of `terms` elements each, and spoils the totals. */
void tl_reduce_finish(const tl_reducer *reducer, void *out, tl_dtype dtype, void *totals,
                      size_t count, size_t terms);

/* Computes the elements of a reduction as they are needed. It is asked for a piece of a slab, or
 * for at most TL_MOST_FETCHED elements of whole rows. */
typedef struct tl_reduce_source {
  const void *(*fetch)(struct tl_reduce_source *source, size_t first, size_t count, int worker);
} tl_reduce_source;
enum { TL_MOST_FETCHED = 1 << 16 };

typedef struct tl_reduce_pass {
  tl_reducer reducer;
  tl_around shape;
  size_t pieces; /* of the axis, each with a total of its own: out is [outer, pieces, inner] */
  const void *in;
  void *out;
  tl_dtype dtype; /* of results; TL_NO_DTYPE leaves totals for another pass */
  size_t terms;
  tl_reduce_source *source; /* stands in for `in`, if it is set */
} tl_reduce_pass;

/* Into how many pieces a long axis is cut, so that threads can share it. */
size_t tl_reduce_pieces(const tl_around *shape);
/* The rows of each piece but the last, which has the rest. */
static inline size_t tl_piece_rows(const tl_around *shape, size_t pieces) {
  return shape->length / pieces & ~(size_t)(shape->inner == 1 ? 15 : 0);
}
void tl_reduce(tl_threads *threads, tl_reduce_pass *pass);
