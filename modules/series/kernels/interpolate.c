#include "series/kernels/interpolate.h"

#include <math.h>

#include "base/env.h"
#include "distributions/kernels/search.h"

/* How many values are looked up together. */
enum { BATCH = 64 };

void tl_interpolate(double *out, const double *x, size_t count, const double *xs, const double *ys,
                    size_t length) {
  uint32_t above[BATCH];
  size_t first = 0;
  for (size_t at = 0; at < count; at += BATCH, x += BATCH, out += BATCH) {
    size_t size = TL_MIN(count - at, (size_t)BATCH);
    /* A batch that is in order and follows on from the last needs only a short walk. */
    size_t reach = TL_MIN(first + 4 * BATCH, length);
    bool walks = (!first || x[0] >= xs[first - 1]) &&
                 (reach == length || x[size - 1] < xs[reach]) && tl_first_disorder(x, size) == size;
    if (!walks) tl_bounds(above, TL_FLOAT64, xs, length, x, size, true);
    for (size_t i = 0; i < size; i++) {
      if (!walks) first = above[i];
      while (walks && first < length && x[i] >= xs[first]) first++;
      size_t left = first ? first - 1 : 0;
      double y = ys[left];
      if (first && first < length && x[i] != xs[left]) {
        double slope = (ys[first] - y) / (xs[first] - xs[left]);
        /* Beside an infinite y, one end or the other may still give an answer. */
        double line = slope * (x[i] - xs[left]) + y;
        if (isnan(line)) line = slope * (x[i] - xs[first]) + ys[first];
        if (!isnan(line) || y != ys[first]) y = line;
      }
      out[i] = isnan(x[i]) ? x[i] : y;
    }
  }
}
