#include "windows/kernels/window_geometry.h"

#include <string.h>

#include "base/env.h"

/* How many outputs have this tap before input `limit`. */
static size_t outputs_before(const tl_window_geometry *geometry, size_t tap, size_t limit) {
  int64_t room = (int64_t)limit - tl_geometry_input(geometry, 0, tap);
  return room > 0 ? (size_t)TL_MIN((uint64_t)(room - 1) / geometry->stride + 1, geometry->out) : 0;
}

tl_interior tl_geometry_inside(const tl_window_geometry *geometry, size_t first, size_t last) {
  size_t begin = outputs_before(geometry, first, 0);
  size_t end = outputs_before(geometry, last, geometry->in);
  return (tl_interior){begin, TL_MAX(begin, end)};
}

void tl_pad_line(char *out, size_t bytes, const tl_images *images, size_t pixel_bytes, size_t image,
                 int64_t y) {
  size_t done = 0;
  if ((uint64_t)y < images->y.in) {
    size_t line_bytes = images->x.in * pixel_bytes;
    size_t left = (size_t)TL_MIN(images->x.before, (int64_t)(bytes / pixel_bytes)) * pixel_bytes;
    size_t copied = TL_MIN(line_bytes, bytes - left);
    memset(out, 0, left);
    memcpy(out + left, (const char *)images->in + (image * images->y.in + (size_t)y) * line_bytes,
           copied);
    done = left + copied;
  }
  memset(out + done, 0, bytes - done);
}
