/* The geometry of an op that moves a window over images, for its rule, its kernel and its streams
 * alike. Images have two spatial axes, or three. Such an op declares these attributes first, in
 * this order; one that has no data format has its dilations or its `ksize` in that place. */
#pragma once

#include "ops/rules.h"
#include "windows/kernels/window_geometry.h"

enum {
  TL_STRIDES_ATTR,
  TL_PADDING_ATTR,
  TL_FORMAT_ATTR,
  TL_DILATIONS_ATTR, /* of a pool, `ksize` */
  TL_EXPLICIT_PADDINGS_ATTR,
  TL_WINDOW_ATTR_COUNT,
};

/* The choices of `padding`. */
typedef enum tl_padding { TL_SAME, TL_VALID, TL_EXPLICIT } tl_padding;

#define TL_WINDOW_ATTRS(paddings)                                                                  \
  {"strides", TL_ATTR_INTS}, {"padding", TL_ATTR_STRING, .choices = (paddings)},                   \
      {"data_format", TL_ATTR_STRING, .optional = true, .choices = "NHWC|NCHW"}

#define TL_VOLUME_ATTRS                                                                            \
  {"strides", TL_ATTR_INTS}, {"padding", TL_ATTR_STRING, .choices = "SAME|VALID"},                 \
      {"data_format", TL_ATTR_STRING, .optional = true, .choices = "NDHWC|NCDHW"}

typedef struct tl_window_axis {
  int axis; /* of the images */
  tl_dim size, stride, dilation;
  tl_dim span;          /* from the first tap to the last, both included */
  tl_dim before, after; /* padding */
  tl_dim in, out;       /* lengths */
} tl_window_axis;

typedef struct tl_window {
  tl_padding padding;
  int channel_axis;
  int count;              /* of spatial axes */
  tl_window_axis axes[3]; /* in the order that the images have them */
} tl_window;

/* Checks the attributes and works out the window over `images`, as far as it is known. `filter`
 * starts with the window's sizes, and is NULL for a pool. The images have rank 4 or 5. A max pool
 * across channels comes out as a window of one pixel. */
tl_code tl_read_window(const tl_call *call, const tl_fact *images, const tl_fact *filter,
                       tl_window *window);
/* Ties the batch and the spatial lengths of `result` to those of `images`, backwards where exact.
 */
tl_code tl_unify_windowed(const tl_call *call, const tl_window *window, tl_fact *images,
                          tl_fact *result);
/* The time rule of such an op. A filter, if it has one, is input 1. */
tl_code tl_time_windowed(tl_call *call, tl_timing *timing);
tl_window_geometry tl_geometry_of(const tl_window_axis *axis);
/* A concrete window's last two axes in the kernels' form, with no data. A window over images that
 * are one pixel wide is laid on its side, so that kernels see a long line. */
tl_images tl_images_of(const tl_window *window, const tl_tensor *images);
