#pragma once

#include "quantized/kernels/convolution.h"

/* Writes the windows of `count` output pixels from `first` on, over the channels of one group, as
 * rows of lanes that are `step` bytes apart. Padding, and the rest of a row, holds the zero point,
 * so it adds nothing whatever it is multiplied by. Up to two vectors past the last row are written.
 */
void tl_encode_windows(const tl_integer_convolution *c, size_t group, size_t first, size_t count,
                       char *out, size_t step);
