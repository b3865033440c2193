#include "convolution/kernels/narrow.h"

#include "kernels/tile_helpers.h"

/* Tasks are parts of lines, so that one long line can be shared too. */
enum { PIXELS = 8, TASK_PIXELS = 32 * PIXELS };

typedef struct job {
  const tl_images *images;
  const float *filter;
  size_t line_tasks;
} job;

/* Sums `count` pixels that are `step` bytes apart in the input. */
TL_INLINE void sum_pixels(size_t count, const job *j, const char *in, size_t step, v128_t *sums) {
  const tl_images *images = j->images;
  size_t pixel_bytes = images->channels * sizeof(float);
  size_t tap_step = images->x.dilation * pixel_bytes;
  const char *filter = (const char *)j->filter;
  EACH(p, count) sums[p] = wasm_f32x4_const_splat(0);
  for (size_t rows = images->y.size; rows; rows--) {
    const char *tap = in;
    for (size_t taps = images->x.size; taps; taps--, tap += tap_step, filter += pixel_bytes) {
      v128_t weights = wasm_v128_load(filter);
      EACH(p, count) sums[p] = tl_f32x4_madd(wasm_v128_load(tap + p * step), weights, sums[p]);
    }
    in += images->y.dilation * images->x.in * pixel_bytes;
  }
}

static void convolve_task(void *shared, size_t begin, size_t end, int worker) {
  const job *j = shared;
  const tl_images *images = j->images;
  size_t pixel_bytes = images->channels * sizeof(float), step = images->x.stride * pixel_bytes;
  for (size_t task = begin; task < end; task++) {
    size_t line = task / j->line_tasks, x = task % j->line_tasks * TASK_PIXELS;
    size_t top = line / images->y.out * images->y.in + line % images->y.out * images->y.stride;
    const char *in = (const char *)images->in + top * images->x.in * pixel_bytes + x * step;
    char *out = (char *)images->out + (line * images->x.out + x) * pixel_bytes;
    const char *stop = out + TL_MIN(TASK_PIXELS, images->x.out - x) * pixel_bytes;
    v128_t sums[PIXELS];
    for (; (size_t)(stop - out) >= (PIXELS - 1) * pixel_bytes + VECTOR_BYTES; in += PIXELS * step) {
      sum_pixels(PIXELS, j, in, step, sums);
      EACH(p, PIXELS) wasm_v128_store(out + p * pixel_bytes, sums[p]);
      out += PIXELS * pixel_bytes;
    }
    for (; out != stop; in += step, out += pixel_bytes) {
      sum_pixels(1, j, in, step, sums);
      pixel_bytes < VECTOR_BYTES ? tl_store_partial(out, sums[0], pixel_bytes)
                                 : wasm_v128_store(out, sums[0]);
    }
  }
}

void tl_convolve_narrow(tl_threads *threads, const tl_images *images, const float *filter) {
  job j = {images, filter, divide_up(images->x.out, TASK_PIXELS)};
  uint64_t cost = (uint64_t)TL_MIN(images->x.out, TASK_PIXELS) * images->y.size * images->x.size;
  tl_parallel_for(threads, images->count * images->y.out * j.line_tasks, 1,
                  (size_t)TL_MIN(2 * cost, INT32_MAX), convolve_task, &j);
}
