/* Convolves each channel of NHWC images with its own filter. */
#pragma once

#include "base/parallel.h"
#include "convolution/kernels/depthwise_microkernel.h"

enum { TL_LEAST_LANES = 8 };

typedef struct tl_depthwise {
  tl_dtype type; /* float32 or float64 */
  tl_images images;
  /* The channels of the output, at least TL_LEAST_LANES. Where they outnumber the input's, a tap
   * reads on into the pixels that follow, and so past the end of the images. */
  size_t lanes;
  const void *filter;  /* [height, width, filter_lanes] */
  size_t filter_lanes; /* at least `lanes` */
  tl_epilogue epilogue;
  const void *zeros; /* `lanes` of them */
} tl_depthwise;

/* Each worker needs tl_table_bytes of scratch. */
void tl_convolve_depthwise(tl_threads *threads, const tl_depthwise *depthwise, void *scratch);
