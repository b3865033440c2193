/* A depthwise convolution whose pixels fit one vector, with any strides. Spare lanes work on the
 * pixel that follows, and are overwritten. */
#pragma once

#include "convolution/kernels/depthwise.h"

/* Float32, with no padding, and with a readable vector after the images and after the filter, which
 * is [height, width, channels]. The epilogue is left to the caller. */
void tl_convolve_narrow(tl_threads *threads, const tl_images *images, const float *filter);
