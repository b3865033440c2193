/* Single elements of float32, or of float64 where `wide`, read and written as float64. */
#pragma once

#include <stdbool.h>

#include "kernels/simd.h"

TL_INLINE double tl_load_real(bool wide, const void *data, size_t index) {
  return wide ? ((const double *)data)[index] : ((const float *)data)[index];
}

TL_INLINE void tl_store_real(bool wide, void *data, size_t index, double value) {
  if (wide) {
    ((double *)data)[index] = value;
  } else {
    ((float *)data)[index] = (float)value;
  }
}
