#include "kernels/sequence.h"

#define WRITE_SEQUENCE(type)                                                                       \
  {                                                                                                \
    type first = *(const type *)start;                                                             \
    type delta = *(const type *)step;                                                              \
    for (size_t i = 0; i < count; i++) ((type *)out)[i] = first + (type)i * delta;                 \
  }                                                                                                \
  break

void tl_sequence(tl_dtype dtype, void *out, size_t count, const void *start, const void *step) {
  switch (dtype) {
  case TL_FLOAT32: WRITE_SEQUENCE(float);
  case TL_FLOAT64: WRITE_SEQUENCE(double);
  case TL_INT32: WRITE_SEQUENCE(uint32_t);
  default: WRITE_SEQUENCE(uint64_t);
  }
}
