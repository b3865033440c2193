#include "kernels/dense/patches.h"

#include "base/env.h"
#include "kernels/dense/lanes.h"

static void add_onto(tl_dtype type, char *out, const char *in, size_t bytes) {
  for (size_t at = 0; at < bytes; at += VECTOR_BYTES) {
    v128_t sum = lanes_add(type, wasm_v128_load(out + at), wasm_v128_load(in + at));
    if (bytes - at >= VECTOR_BYTES) {
      wasm_v128_store(out + at, sum);
    } else {
      tl_store_partial(out + at, sum, (bytes - at) & 12);
    }
  }
}

/* One row of taps of the pixels [begin, end) of a line, whose patches are `patch_bytes` apart. */
static void add_tap_row(tl_dtype type, const tl_sweep *across, size_t begin, size_t end,
                        size_t pixel_bytes, char *line, const char *taps, size_t patch_bytes) {
  for (size_t x = begin; x < end; x++, taps += patch_bytes) {
    for (size_t tap = 0; tap < across->size; tap++) {
      uint64_t column = (uint64_t)tl_sweep_input(across, x, tap);
      if (column >= across->in) continue;
      add_onto(type, line + (size_t)column * pixel_bytes, taps + tap * pixel_bytes, pixel_bytes);
    }
  }
}

void tl_add_patches(tl_dtype type, const tl_images *images, size_t first, size_t count) {
  const tl_sweep *down = &images->y;
  const tl_sweep *across = &images->x;
  size_t pixel_bytes = images->channels * lane_bytes(type);
  size_t row_bytes = across->size * pixel_bytes;
  const char *patches = images->in;
  for (size_t line = first / across->out, begin = first % across->out; count; line++, begin = 0) {
    size_t pixels = TL_MIN(count, across->out - begin);
    for (size_t row = 0; row < down->size; row++) {
      uint64_t y = (uint64_t)tl_sweep_input(down, line % down->out, row);
      if (y >= down->in) continue;
      size_t target = (line / down->out * down->in + (size_t)y) * across->in * pixel_bytes;
      add_tap_row(type, across, begin, begin + pixels, pixel_bytes, (char *)images->out + target,
                  patches + row * row_bytes, down->size * row_bytes);
    }
    patches += pixels * down->size * row_bytes;
    count -= pixels;
  }
}
