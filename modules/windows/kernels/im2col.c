#include "windows/kernels/im2col.h"

#include "base/env.h"
#include "kernels/tile_helpers.h"

/* Adds `count` stretches of `bytes`. A tail goes lane by lane, since a load that overlaps a
 * narrower store has to wait for it. */
TL_INLINE void add_onto(tl_dtype type, char *out, size_t out_step, const char *in, size_t in_step,
                        size_t count, size_t bytes) {
  for (; count; count--, out += out_step, in += in_step) {
    size_t at = 0;
    for (; at + VECTOR_BYTES <= bytes; at += VECTOR_BYTES)
      wasm_v128_store(out + at, lanes_add(type, wasm_v128_load(out + at), wasm_v128_load(in + at)));
    for (; at < bytes; at += lane_bytes(type)) {
      v128_t sum = lanes_add(type, lanes_splat(type, out + at), lanes_splat(type, in + at));
      tl_store_partial(out + at, sum, lane_bytes(type) & 12);
    }
  }
}

/* One row of taps of the pixels [begin, end) of a line, whose patches are `patch_bytes` apart. */
static TL_NOINLINE void add_tap_row(tl_dtype type, const tl_window_geometry *across, size_t begin,
                                    size_t end, size_t pixel_bytes, char *line, const char *taps,
                                    size_t patch_bytes) {
  for (size_t tap = 0; tap < across->size; tap++) {
    tl_interior inside = tl_geometry_inside(across, tap, tap);
    size_t x = TL_MAX(inside.begin, begin);
    size_t stop = TL_MIN(inside.end, end);
    if (x >= stop) continue;
    char *out = line + (size_t)tl_geometry_input(across, x, tap) * pixel_bytes;
    const char *in = taps + (x - begin) * patch_bytes + tap * pixel_bytes;
    size_t step = across->stride * pixel_bytes;
    type == TL_FLOAT32 ? add_onto(TL_FLOAT32, out, step, in, patch_bytes, stop - x, pixel_bytes)
                       : add_onto(type, out, step, in, patch_bytes, stop - x, pixel_bytes);
  }
}

void tl_add_patches(tl_dtype type, const tl_images *images, size_t first, size_t count) {
  const tl_window_geometry *down = &images->y;
  const tl_window_geometry *across = &images->x;
  size_t pixel_bytes = images->channels * lane_bytes(type);
  size_t row_bytes = across->size * pixel_bytes;
  const char *patches = images->in;
  for (size_t line = first / across->out, begin = first % across->out; count; line++, begin = 0) {
    size_t pixels = TL_MIN(count, across->out - begin);
    for (size_t row = 0; row < down->size; row++) {
      uint64_t y = (uint64_t)tl_geometry_input(down, line % down->out, row);
      if (y >= down->in) continue;
      size_t target = (line / down->out * down->in + (size_t)y) * across->in * pixel_bytes;
      add_tap_row(type, across, begin, begin + pixels, pixel_bytes, (char *)images->out + target,
                  patches + row * row_bytes, down->size * row_bytes);
    }
    patches += pixels * down->size * row_bytes;
    count -= pixels;
  }
}
