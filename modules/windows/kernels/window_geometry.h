/* The concrete geometry of a window that moves over NHWC images. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Along one axis, tap t of output o reads input o * stride + t * dilation - before, which is
 * padding unless it lies in [0, in). */
typedef struct tl_window_geometry {
  size_t in, out, size, stride, dilation;
  int64_t before;
} tl_window_geometry;

typedef struct tl_images {
  const void *in;
  void *out;
  size_t count, channels; /* of the input */
  tl_window_geometry y, x;
} tl_images;

static inline int64_t tl_geometry_input(const tl_window_geometry *geometry, size_t output,
                                        size_t tap) {
  return (int64_t)((uint64_t)output * geometry->stride + (uint64_t)tap * geometry->dilation) -
         geometry->before;
}

/* The first input under the window of `output`, and how many there are. It is not dilated, and
 * holds at least one. */
static inline size_t tl_geometry_clip(const tl_window_geometry *geometry, size_t output,
                                      size_t *count) {
  int64_t start = tl_geometry_input(geometry, output, 0);
  int64_t end = start + (int64_t)geometry->size;
  size_t first = start > 0 ? (size_t)start : 0;
  *count = (end < (int64_t)geometry->in ? (size_t)end : geometry->in) - first;
  return first;
}

/* Whether neighbouring outputs, and neighbouring taps, read neighbouring inputs. */
static inline bool tl_geometry_is_dense(const tl_window_geometry *geometry) {
  return geometry->stride == 1 && geometry->dilation == 1;
}

/* Whether the axis might as well not be there, so that it can change places with the other. */
static inline bool tl_geometry_is_flat(const tl_window_geometry *geometry) {
  return geometry->in == 1 && geometry->out == 1 && geometry->size == 1 && !geometry->before;
}

/* The outputs [begin, end) whose windows hold no padding; both are within [0, out]. */
typedef struct tl_interior {
  size_t begin, end;
} tl_interior;

/* Those whose taps from `first` to `last` hold none. */
tl_interior tl_geometry_inside(const tl_window_geometry *geometry, size_t first, size_t last);

static inline tl_interior tl_geometry_interior(const tl_window_geometry *geometry) {
  return tl_geometry_inside(geometry, 0, geometry->size - 1);
}

/* Fills `bytes` with line `y` of an image between zeros, as many before it as `x.before` says. A
 * line outside the image is all zeros. */
void tl_pad_line(char *out, size_t bytes, const tl_images *images, size_t pixel_bytes, size_t image,
                 int64_t y);
