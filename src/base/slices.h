/* An engine starts wasm in quickly compiled code, and swaps in optimised code only between calls.
 * So a loop that may run long at its first use goes slice by slice. */
#pragma once

#include "base/env.h"

enum { TL_SLICE_ITEMS = 1 << 14 };

/* Does the items [begin, end). Slices come in order, on the calling thread. */
typedef void tl_slice(void *job, size_t begin, size_t end);

static inline void tl_in_slices(size_t count, tl_slice *slice, void *job) {
  tl_slice *volatile never_inlined = slice;
  for (size_t begin = 0; begin < count; begin += TL_SLICE_ITEMS) {
    never_inlined(job, begin, begin + TL_MIN(count - begin, TL_SLICE_ITEMS));
  }
}
