#include "kernels/sequence.h"

#define WRITE_SEQUENCE(type, working)                                                              \
  {                                                                                                \
    working first = *(const type *)start;                                                          \
    working delta = *(const type *)step;                                                           \
    working index = 0;                                                                             \
    for (type *to = out; count--; index++) *to++ = (type)(first + index * delta);                  \
  }                                                                                                \
  break

void tl_sequence(tl_dtype dtype, void *out, size_t count, const void *start, const void *step) {
  switch (dtype) {
  case TL_FLOAT32: WRITE_SEQUENCE(float, double);
  case TL_FLOAT64: WRITE_SEQUENCE(double, double);
  case TL_INT32: WRITE_SEQUENCE(uint32_t, uint32_t);
  default: WRITE_SEQUENCE(uint64_t, uint64_t);
  }
}
