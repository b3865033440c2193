/* Times, which are float64 or int64, and the windows and buckets that they mark out. */
#pragma once

#include "kernels/wide.h"
#include "series/kernels/walk.h"

/* NumPy's and pandas's mark for a missing int64 time. */
#define TL_NOT_A_TIME ((uint64_t)1 << 63)

static inline bool tl_time_is_missing(tl_wide time, bool exact) {
  return exact ? time.integer == TL_NOT_A_TIME : __builtin_isnan(time.real);
}

/* The index of the first time that is before the one before it; `count` if there is none. `*latest`
 * is the time before them all, and becomes the last that is in order. A missing time is out of
 * order unless it is skipped. */
size_t tl_first_step_back(const tl_wide *times, size_t count, bool exact, bool skips_missing,
                          tl_wide *latest);

/* The times of a chunk, and of the rows before it that a window may still hold. */
typedef struct tl_timeline {
  bool exact; /* int64 */
  const tl_wide *times;
  uint32_t rows_before;
  uint32_t rows; /* with the chunk's */
  const tl_wide *ring;
  uint32_t mask;
} tl_timeline;

/* Lists the windows of the rows from `first` on, starting the search at `oldest`: those in
 * (t - duration, t] up to the row itself, or all in that span centred on t. Unless the input has
 * `ended`, it stops at a centred window that a later row could join. Returns the count, and lists
 * one more for the rows that are held back. `*most` gets the most rows in any. */
size_t tl_list_spans(tl_span *spans, const tl_timeline *line, uint32_t first, uint32_t oldest,
                     double duration, bool centred, bool ended, uint32_t *most);

/* How many rows each trailing window holds once it is full, if they all hold as many, as those of
 * evenly spaced times do; else 0. The times are in order. */
size_t tl_constant_window(const double *times, size_t count, double duration);

/* Numbered buckets of time: those that start at multiples of an interval, or lie between edges. */
typedef struct tl_buckets {
  bool exact;
  const tl_wide *edges; /* or the interval alone */
  size_t count;         /* of edges; 0 for an interval */
} tl_buckets;

/* Stands for the bucket of a missing time. Times before and after all edges have -1 and the number
 * of the last edge. */
#define TL_NO_BUCKET ((int64_t)TL_NOT_A_TIME)
/* Bucket numbers of float64 times stop here, where they would no longer be exact. */
#define TL_FARTHEST_BUCKET ((int64_t)1 << 53)

/* Cuts the rows into runs that share a bucket, and returns how many there are. */
size_t tl_find_runs(int64_t *buckets, uint32_t *lengths, const tl_buckets *grid,
                    const tl_wide *times, size_t rows);
