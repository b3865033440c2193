#include "kernels/sequence.h"

#include "base/env.h"
#include "kernels/cast.h"

void tl_sequence(tl_dtype dtype, void *out, size_t count, tl_wide start, tl_wide step) {
  enum { BLOCK = 256 };
  tl_wide block[BLOCK];
  bool real = tl_dtype_in(dtype, TL_FLOATS);
  for (size_t done = 0, length; done < count; done += length) {
    length = TL_MIN(count - done, BLOCK);
    for (size_t i = 0; i < length; i++) {
      if (real) {
        block[i].real = start.real + (double)(done + i) * step.real;
      } else {
        block[i].integer = start.integer + (done + i) * step.integer;
      }
    }
    tl_cast((char *)out + done * tl_width(dtype), dtype, block, real ? TL_FLOAT64 : TL_INT64,
            length);
  }
}
