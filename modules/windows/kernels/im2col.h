/* The second half of a transposed convolution: adds patches onto the images that they cover. */
#pragma once

#include "base/dtype.h"
#include "windows/kernels/window_geometry.h"

/* `images` has the geometry of the forward convolution, and its `out` is what is added to, in the
 * shape of that convolution's input. Its `in` holds a patch [height, width, channels] for each of
 * `count` pixels of that convolution's output, from pixel `first` on. `type` is float32, float64
 * or int32. */
void tl_add_patches(tl_dtype type, const tl_images *images, size_t first, size_t count);
