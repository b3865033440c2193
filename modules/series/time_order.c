#include "series/time_order.h"

#include <math.h>

#include "ops/rules.h"
#include "series/kernels/times.h"

tl_code tl_check_time_order(const tl_call *call, const char *name, const tl_tensor *times,
                            bool skips_missing, bool goes_on, tl_wide *latest) {
  bool exact = times->dtype == TL_INT64;
  const tl_wide *values = times->data;
  if (!goes_on) *latest = exact ? (tl_wide){.integer = TL_NOT_A_TIME + 1} : (tl_wide){-INFINITY};
  size_t bad = tl_first_step_back(values, times->size, exact, skips_missing, latest);
  if (bad == times->size) return TL_OK;
  if (tl_time_is_missing(values[bad], exact))
    return tl_reject(call, "%s[%zu] is missing", name, bad);
  double step =
      exact ? (double)(latest->integer - values[bad].integer) : latest->real - values[bad].real;
  return tl_reject(call, "%s must not go backwards, but %s[%zu] is %g before the one before it",
                   name, name, bad, step);
}
