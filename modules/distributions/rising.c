#include "distributions/rising.h"

#include "distributions/kernels/search.h"
#include "ops/rules.h"

tl_code tl_check_rising(const tl_call *call, const char *name, const double *values, size_t count) {
  size_t bad = tl_first_disorder(values, count);
  if (bad == count) return TL_OK;
  return tl_reject(call, "%s must rise, but value %zu is %g", name, bad, values[bad]);
}
