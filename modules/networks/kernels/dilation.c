#include "networks/kernels/dilation.h"

#include "networks/kernels/maxima.h"

enum { AT_ONCE = 4 };

/* The taps of one window that are not on padding, along one axis. Steps are in bytes. */
typedef struct taps {
  size_t count;
  size_t in, in_step;
  size_t filter, filter_step;
} taps;

static taps taps_of(const tl_window_geometry *axis, size_t output, size_t in_bytes,
                    size_t filter_bytes) {
  int64_t start = tl_geometry_input(axis, output, 0);
  int64_t room = (int64_t)axis->in - start;
  size_t first = start < 0 ? (size_t)((uint64_t)(-start - 1) / axis->dilation + 1) : 0;
  size_t end = room > 0 ? (size_t)TL_MIN((uint64_t)(room - 1) / axis->dilation + 1, axis->size) : 0;
  if (first >= end) return (taps){0};
  return (taps){end - first, (size_t)tl_geometry_input(axis, output, first) * in_bytes,
                axis->dilation * in_bytes, first * filter_bytes, filter_bytes};
}

TL_INLINE void dilate_vectors(tl_dtype type, size_t count, const char *in, const char *filter,
                              taps down, taps across, v128_t *largest) {
  for (size_t y = 0; y < down.count; y++, in += down.in_step, filter += down.filter_step) {
    const char *pixel = in;
    const char *tap = filter;
    for (size_t x = across.count; x; x--, pixel += across.in_step, tap += across.filter_step) {
      EACH(v, count) {
        v128_t sum = lanes_add(type, wasm_v128_load(pixel + v * VECTOR_BYTES),
                               wasm_v128_load(tap + v * VECTOR_BYTES));
        largest[v] = lanes_max(type, largest[v], sum);
      }
    }
  }
}

TL_INLINE void dilate_bytes(tl_dtype type, const tl_dilation *d, char *out, const char *in,
                            size_t bytes, taps down, taps across) {
  const char *filter = (const char *)d->filter + down.filter + across.filter;
  v128_t least =
      type == TL_FLOAT32 ? wasm_f32x4_splat((float)d->least) : wasm_f64x2_splat(d->least);
  v128_t largest[AT_ONCE];
  size_t at = 0;
  for (; at + sizeof largest <= bytes; at += sizeof largest) {
    EACH(v, AT_ONCE) largest[v] = least;
    dilate_vectors(type, AT_ONCE, in + at, filter + at, down, across, largest);
    EACH(v, AT_ONCE) wasm_v128_store(out + at + v * VECTOR_BYTES, largest[v]);
  }
  for (; at < bytes; at += VECTOR_BYTES) {
    largest[0] = least;
    dilate_vectors(type, 1, in + at, filter + at, down, across, largest);
    store_lanes(out + at, largest[0], bytes - at);
  }
}

TL_INLINE void dilate_line(tl_dtype type, const tl_dilation *d, size_t line) {
  const tl_images *images = &d->images;
  size_t pixel_bytes = images->channels * lane_bytes(type);
  size_t line_bytes = images->x.in * pixel_bytes;
  size_t tap_bytes = d->joined * pixel_bytes;
  taps down = taps_of(&images->y, line % images->y.out, line_bytes, images->x.size * tap_bytes);
  const char *in = (const char *)images->in + line / images->y.out * images->y.in * line_bytes;
  char *out = (char *)images->out + line * images->x.out * pixel_bytes;
  tl_interior interior = tl_geometry_interior(&images->x);
  taps across = {0};
  for (size_t x = 0, pixels = 1; x < images->x.out; x += pixels) {
    bool inside = x >= interior.begin && x < interior.end;
    if (inside && x > interior.begin) {
      across.in += pixels * images->x.stride * pixel_bytes;
    } else {
      across = taps_of(&images->x, x, pixel_bytes, tap_bytes);
    }
    pixels = inside ? TL_MIN(d->joined, interior.end - x) : 1;
    dilate_bytes(type, d, out + x * pixel_bytes, in + down.in + across.in, pixels * pixel_bytes,
                 down, across);
  }
}

static void lines_task(void *shared, size_t begin, size_t end, int worker) {
  const tl_dilation *d = shared;
  for (size_t line = begin; line < end; line++)
    d->type == TL_FLOAT32 ? dilate_line(TL_FLOAT32, d, line) : dilate_line(TL_FLOAT64, d, line);
}

void tl_dilate(tl_threads *threads, const tl_dilation *dilation) {
  const tl_images *images = &dilation->images;
  uint64_t cost = (uint64_t)images->x.out * images->channels * images->y.size * images->x.size;
  tl_parallel_for(threads, images->count * images->y.out, 1, (size_t)TL_MIN(cost, INT32_MAX),
                  lines_task, (void *)dilation);
}
