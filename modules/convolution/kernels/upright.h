/* Depthwise convolution of few channels, with strides of 1 and no dilation. A whole line stands in
 * for a pixel, and its values for the channels, so the tiles stand upright. */
#pragma once

#include "convolution/kernels/depthwise.h"

/* How often the filter has each tap's weights. */
enum { TL_UPRIGHT_REPEATS = 2 * TL_LEAST_LANES };

/* For each worker, in whole cache lines. */
uint64_t tl_upright_scratch_bytes(const tl_depthwise *depthwise);
/* `lanes` is the values in a line of output, and `filter` is [width, height, TL_UPRIGHT_REPEATS,
 * channels]. `filter_lanes` and `zeros` are not used. */
void tl_convolve_upright(tl_threads *threads, const tl_depthwise *depthwise, void *scratch);
