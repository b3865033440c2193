/* The concrete geometry of a window that moves over NHWC images. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Along one axis, tap t of output o reads input o * stride + t * dilation - before, which is
 * padding unless it lies in [0, in). */
typedef struct tl_sweep {
  size_t in, out, size, stride, dilation;
  int64_t before;
} tl_sweep;

typedef struct tl_images {
  const void *in;
  void *out;
  size_t count, channels; /* of the input */
  tl_sweep y, x;
} tl_images;

static inline int64_t tl_sweep_input(const tl_sweep *sweep, size_t output, size_t tap) {
  return (int64_t)((uint64_t)output * sweep->stride + (uint64_t)tap * sweep->dilation) -
         sweep->before;
}

/* Whether neighbouring outputs, and neighbouring taps, read neighbouring inputs. */
static inline bool tl_sweep_is_dense(const tl_sweep *sweep) {
  return sweep->stride == 1 && sweep->dilation == 1;
}

/* Whether the axis might as well not be there, so that it can change places with the other. */
static inline bool tl_sweep_is_flat(const tl_sweep *sweep) {
  return sweep->in == 1 && sweep->out == 1 && sweep->size == 1 && !sweep->before;
}

/* The outputs [begin, end) whose windows hold no padding; both are within [0, out]. */
typedef struct tl_interior {
  size_t begin, end;
} tl_interior;

/* Those whose taps from `first` to `last` hold none. */
tl_interior tl_sweep_inside(const tl_sweep *sweep, size_t first, size_t last);

static inline tl_interior tl_sweep_interior(const tl_sweep *sweep) {
  return tl_sweep_inside(sweep, 0, sweep->size - 1);
}

/* Fills `bytes` with line `y` of an image between zeros, as many before it as `x.before` says. A
 * line outside the image is all zeros. */
void tl_pad_line(char *out, size_t bytes, const tl_images *images, size_t pixel_bytes, size_t image,
                 int64_t y);
