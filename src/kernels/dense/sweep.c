#include "kernels/dense/sweep.h"

#include "base/env.h"

/* How many outputs have this tap before input `limit`. */
static size_t outputs_before(const tl_sweep *sweep, size_t tap, size_t limit) {
  int64_t room = (int64_t)limit - tl_sweep_input(sweep, 0, tap);
  return room > 0 ? (size_t)TL_MIN((uint64_t)(room - 1) / sweep->stride + 1, sweep->out) : 0;
}

tl_interior tl_sweep_interior(const tl_sweep *sweep) {
  size_t begin = outputs_before(sweep, 0, 0);
  size_t end = outputs_before(sweep, sweep->size - 1, sweep->in);
  return (tl_interior){begin, TL_MAX(begin, end)};
}
