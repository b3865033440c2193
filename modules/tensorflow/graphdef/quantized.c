#include "tensorflow/graphdef/quantized.h"

void tl_dequantize(tl_tensor *tensor, tl_dtype stored, const void *levels, double scale,
                   double min) {
  for (size_t i = 0; i < tensor->size; i++) {
    double value = (double)tl_load_integer(stored, levels, i) * scale + min;
    if (tensor->dtype == TL_FLOAT32) {
      ((float *)tensor->data)[i] = (float)value;
    } else {
      value = __builtin_floor(value + 0.5);
      ((int32_t *)tensor->data)[i] =
          value > INT32_MIN ? (int32_t)TL_MIN(value, INT32_MAX) : INT32_MIN;
    }
  }
}
