/* Statistics of windows that move along series. A group's state holds the rows of its window in a
 * ring. */
#pragma once

#include "series/kernels/walk.h"

typedef enum tl_rolling_kind {
  TL_ROLLING_SUM,
  TL_ROLLING_MEAN,
  TL_ROLLING_MIN,
  TL_ROLLING_MAX,
  TL_ROLLING_VARIANCE,
  TL_ROLLING_STD,
  TL_ROLLING_COV,
  TL_ROLLING_CORR,
  TL_ROLLING_QUANTILE,
} tl_rolling_kind;

typedef struct tl_rolling tl_rolling;

struct tl_rolling {
  tl_walk walk;
  tl_rolling_kind kind;
  bool by_time;
  bool gaps;     /* a window need not be full to give a result */
  double enough; /* fewer values than this in a window give NaN */
  double ddof;
  double q;
  uint32_t rows_before; /* in earlier calls, modulo 2^32 */
  uint32_t capacity;    /* of the ring: a power of two, and no less than any window's rows */

  /* Set by the kernel: the size of a group's state, and how it goes to a ring of another size. */
  size_t fixed_bytes;
  size_t row_bytes;
  void (*move)(const tl_rolling *job, void *to, const void *from, uint32_t old_capacity,
               tl_span held);
  /* And for its own use: what the sums of a full window are multiplied by, and `enough` again. */
  double share;
  uint32_t enough_rows;
};

/* These set what the kernel sets, but for `state_bytes`. */
void tl_choose_rolling_summary(tl_rolling *job);
void tl_choose_rolling_quantile(tl_rolling *job);

/* Copies the slots of some rows between rings. */
void tl_move_ring(void *to, uint32_t capacity, const void *from, uint32_t old_capacity,
                  tl_span rows, size_t slot_bytes);
