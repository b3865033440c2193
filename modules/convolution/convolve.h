/* Convolutions of NHWC images in a working dtype, each by the kernel that suits its shape. */
#pragma once

#include "ops/rules.h"
#include "products/kernels/epilogue.h"
#include "windows/kernels/window_geometry.h"

/* Nothing in it is empty. */
typedef struct tl_convolution {
  tl_dtype type;
  tl_images images;
  const void *filter;    /* [height, width, group_channels, out_channels] */
  size_t group_channels; /* how many channels of the input go into one of the output */
  size_t out_channels;
  tl_epilogue epilogue;
  /* Allows Winograd's method, in which an output carries rounding errors from outside its window.
   */
  bool approximates;
} tl_convolution;

typedef tl_code tl_convolver(tl_env *env, const tl_convolution *convolution);

tl_convolver tl_convolve;
/* Runs it backwards: `images.in` has the shape of its output, and `images.out` that of its input.
 * It has one group and no epilogue, and adds to what `images.out` holds. */
tl_convolver tl_convolve_transposed;

/* Hands `convolver` a band of lines at a time, each a copy with its padding in place and with
 * `slack` readable bytes after it. */
tl_code tl_convolve_in_bands(tl_env *env, const tl_convolution *whole, size_t slack,
                             tl_convolver *convolver);

/* The same two for NDHWC volumes, with no epilogue. `planes` describes one plane of each volume,
 * but its filter is whole: [depth, height, width, group_channels, out_channels]. */
tl_code tl_convolve_volumes(tl_env *env, const tl_convolution *planes,
                            const tl_window_geometry *depth);
tl_code tl_convolve_volumes_transposed(tl_env *env, const tl_convolution *planes,
                                       const tl_window_geometry *depth);
