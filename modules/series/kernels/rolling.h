/* Statistics of trailing windows along the middle axis of [outer, length, inner] floats. Each
 * series goes through the same arithmetic, in float64, however its frames are cut into calls. */
#pragma once

#include "kernels/reduction/reduce.h"

typedef enum tl_walk_kind {
  TL_ROLLING_SUM,
  TL_ROLLING_MEAN,
  TL_ROLLING_STD,
  TL_ROLLING_MIN,
  TL_ROLLING_MAX,

} tl_walk_kind;

typedef struct tl_walk {
  tl_walk_kind kind;
  bool wide; /* float64, not float32 */
  tl_around shape;
  const void *in;
  void *out;
  uint64_t frames_before; /* in earlier calls with this state */
  bool whole;             /* no call came before, and none will follow */
  void *state;            /* tl_walk_state_bytes, of any content at the first call */

  size_t window;      /* frames */
  size_t min_periods; /* fewer values than this in a window give NaN */

} tl_walk;

uint64_t tl_walk_state_bytes(const tl_walk *walk);
void tl_walk_series(tl_threads *threads, tl_walk *walk);
