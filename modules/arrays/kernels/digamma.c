#include <math.h>

#include "arrays/kernels/special.h"

/* From here up, the asymptotic series is as exact as float64. */
enum { LEAST_ASYMPTOTIC = 10 };

double tl_digamma(double x) {
  static const double pi = 3.141592653589793;
  /* The Bernoulli numbers B(2k) over 2k, from k = 7 down. */
  static const double terms[] = {1. / 12,  -691. / 32760, 1. / 132, -1. / 240,
                                 1. / 252, -1. / 120,     1. / 12};
  double sum = 0;
  if (x <= 0) {
    double fraction = x - rint(x);
    if (!(fabs(fraction) > 0)) return NAN;
    sum = -pi / tan(pi * fraction);
    x = 1 - x;
  }
  while (x < LEAST_ASYMPTOTIC) sum -= 1 / x++;
  double series = 0;
  for (size_t i = 0; i < sizeof terms / sizeof *terms; i++) series = (series + terms[i]) / (x * x);
  return sum + (log(x) - 0.5 / x - series);
}
