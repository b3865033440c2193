/* Moves cells, runs of bytes of one size, from and to the places that indices name. */
#pragma once

#include "base/dtype.h"
#include "base/parallel.h"

/* The place of an index that is out of range. */
#define TL_NOWHERE UINT32_MAX

/* Whether every one of the int32 indices is in [0, limit). */
bool tl_indices_within(const int32_t *indices, size_t count, size_t limit);
/* Turns tuples of `depth` int64 (if `wide`) or int32 indices into row-major places among `dims`.
 * Returns whether all were in range. */
bool tl_index_places(uint32_t *places, const void *indices, bool wide, size_t count, int depth,
                     const int64_t *dims);

/* `in` is `rows` rows of `length` cells, and from each of them `out` gets `count`. A cell from
 * TL_NOWHERE is left as it is. */
typedef struct tl_gather_job {
  char *out;
  const char *in;
  const uint32_t *places;
  size_t cell;
  size_t rows;
  size_t length;
  size_t count;
  size_t unit; /* the bytes that places are counted in; 0 for whole cells */
} tl_gather_job;

void tl_gather_cells(tl_threads *threads, tl_gather_job job);

/* Writes or adds cells of `dtype` to their places in order, skipping TL_NOWHERE. Bools add up by
 * or, and strings are only written. */
void tl_scatter_cells(tl_dtype dtype, bool adds, void *out, const void *in, const uint32_t *places,
                      size_t count, size_t cell);

size_t tl_count_true(const bool *flags, size_t count);
/* Writes the index of each true flag, in order, as `rank` coordinates among `dims`. */
void tl_locate_true(int64_t *out, const bool *flags, size_t count, int rank, const int64_t *dims);
