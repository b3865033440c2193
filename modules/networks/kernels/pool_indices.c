/* Maxima together with where they are. */
#include "networks/kernels/maxima.h"
#include "networks/kernels/pool.h"

typedef struct job {
  const tl_pool *pool;
  uint32_t *indices;
  bool counts_images;
  tl_interior interior;
} job;

/* The lanes where `x` is larger, or is the first NaN. */
TL_INLINE v128_t beats(tl_dtype type, v128_t x, v128_t best) {
  if (type == TL_INT64) return wasm_i64x2_gt(x, best);
  if (type == TL_FLOAT64)
    return wasm_v128_andnot(wasm_f64x2_eq(best, best), wasm_f64x2_le(x, best));
  return wasm_v128_andnot(wasm_f32x4_eq(best, best), wasm_f32x4_le(x, best));
}

/* Adjacent outputs whose windows hold as many inputs. Places and steps count elements. */
typedef struct run {
  size_t pixels, rows, columns;
  size_t corner; /* of the first window */
  size_t origin; /* the place that has index 0 */
  size_t out;
} run;

/* Lets the vector that is `at` elements from `in` compete, lane by lane. */
TL_INLINE void challenge(tl_dtype type, const char *in, size_t at, v128_t *best, v128_t *places) {
  v128_t x = wasm_v128_load(in + at * lane_bytes(type));
  v128_t better = beats(type, x, *best);
  *best = tl_select32(x, *best, better);
  *places = tl_select32(wasm_u32x4_splat((uint32_t)at), *places, better);
}

/* With `is_square`, the windows are 2 by 2 and the channels fill their vectors. */
TL_INLINE void pool_run(tl_dtype type, bool is_square, const job *j, run r) {
  tl_images images = j->pool->images;
  size_t width = lane_bytes(type);
  size_t lanes = VECTOR_BYTES / width;
  size_t channels = images.channels;
  size_t row_step = images.x.in * channels;
  uint32_t *indices = j->indices;
  v128_t offsets =
      in_order(wasm_i32x4_sub(wasm_i32x4_make(0, 1, 2, 3), wasm_u32x4_splat((uint32_t)r.origin)));
  for (; r.pixels; r.pixels--, r.corner += images.x.stride * channels, r.out += channels) {
    for (size_t c = 0; c < channels; c += lanes) {
      const char *in = (const char *)images.in + (r.corner + c) * width;
      v128_t best = wasm_v128_load(in), places = wasm_i32x4_const_splat(0);
      EACH(i, is_square ? 3 : 0)
      challenge(type, in, (i + 1) / 2 * row_step + (i + 1) % 2 * channels, &best, &places);
      for (size_t row = 0; !is_square && row < r.rows; row++) {
        for (size_t column = !row; column < r.columns; column++)
          challenge(type, in, row * row_step + column * channels, &best, &places);
      }
      if (width == 8) places = wasm_i32x4_shuffle(places, places, 0, 2, 0, 2);
      places = wasm_i32x4_add(places, wasm_u32x4_splat((uint32_t)(r.corner + c)));
      size_t count = is_square ? lanes : TL_MIN(channels - c, lanes);
      store_lanes((char *)images.out + (r.out + c) * width, best, count * width);
      store_lanes((char *)(indices + r.out + c), wasm_i32x4_add(places, offsets),
                  count * sizeof *indices);
    }
  }
}

/* The commonest window has a loop of its own. */
static TL_NOINLINE void pool_squares(const job *j, run r) { pool_run(TL_FLOAT32, true, j, r); }

TL_INLINE void pool_line(tl_dtype type, const job *j, size_t line) {
  const tl_images *images = &j->pool->images;
  size_t channels = images->channels;
  size_t row_step = images->x.in * channels;
  size_t image = line / images->y.out * images->y.in * row_step;
  run r = {.origin = j->counts_images ? 0 : image};
  size_t top = image + tl_geometry_clip(&images->y, line % images->y.out, &r.rows) * row_step;
  for (size_t x = 0; x < images->x.out; x += r.pixels) {
    r.pixels = x == j->interior.begin ? TL_MAX(j->interior.end - x, 1) : 1;
    r.corner = top + tl_geometry_clip(&images->x, x, &r.columns) * channels;
    r.out = (line * images->x.out + x) * channels;
    bool is_square = type == TL_FLOAT32 && r.rows == 2 && r.columns == 2 && channels % 4 == 0;
    is_square ? pool_squares(j, r) : pool_run(type, false, j, r);
  }
}

static void lines_task(void *shared, size_t begin, size_t end, int worker) {
  const job *j = shared;
  for (size_t line = begin; line < end; line++) {
    switch (j->pool->type) {
    case TL_FLOAT32: pool_line(TL_FLOAT32, j, line); break;
    case TL_FLOAT64: pool_line(TL_FLOAT64, j, line); break;
    default: pool_line(TL_INT64, j, line);
    }
  }
}

void tl_pool_with_indices(tl_threads *threads, const tl_pool *pool, uint32_t *indices,
                          bool counts_images) {
  const tl_images *images = &pool->images;
  size_t cost = images->x.in * images->channels * TL_MIN(images->y.size, images->y.in);
  tl_parallel_for(threads, images->count * images->y.out, 1, 2 * cost, lines_task,
                  &(job){pool, indices, counts_images, tl_geometry_interior(&images->x)});
}

/* ---- Long windows: across and then down, each with a queue of the values that may yet win ---- */

typedef struct candidate {
  uint32_t position; /* along the axis */
  uint32_t index;    /* in the image */
} candidate;

/* The candidates along one axis lie `step` apart in `from`, as do the winners in `to`. With no
 * `from` they are the elements of the image themselves. */
typedef struct series {
  const char *image;
  const uint32_t *from;
  uint32_t *to;
  size_t first, step;
} series;

TL_INLINE void slide(tl_dtype type, series s, tl_window_geometry axis, candidate *queue) {
  size_t width = lane_bytes(type);
  candidate *end = queue;
  for (size_t output = 0, next = 0, count; output < axis.out; output++) {
    size_t first = tl_geometry_clip(&axis, output, &count);
    for (; next < first + count; next++) {
      size_t index = s.first + next * s.step;
      if (s.from) index = s.from[index];
      v128_t x = lanes_splat(type, s.image + index * width);
      while (end > queue &&
             wasm_v128_any_true(beats(type, x, lanes_splat(type, s.image + end[-1].index * width))))
        end--;
      *end++ = (candidate){(uint32_t)next, (uint32_t)index};
    }
    while (queue->position < first) queue++;
    s.to[output * s.step] = queue->index;
  }
}

static TL_NOINLINE void run_slide(tl_dtype type, const series *s, const tl_window_geometry *axis,
                                  candidate *queue) {
  switch (type) {
  case TL_FLOAT32: slide(TL_FLOAT32, *s, *axis, queue); break;
  case TL_FLOAT64: slide(TL_FLOAT64, *s, *axis, queue); break;
  default: slide(TL_INT64, *s, *axis, queue);
  }
}

/* The winners across each line of one image, and a queue. */
uint64_t tl_long_indices_scratch_bytes(const tl_pool *pool) {
  const tl_images *images = &pool->images;
  return (uint64_t)images->y.in * images->x.out * images->channels * sizeof(uint32_t) +
         (uint64_t)TL_MAX(images->y.in, images->x.in) * sizeof(candidate);
}

void tl_pool_long_with_indices(const tl_pool *pool, uint32_t *indices, bool counts_images,
                               void *scratch) {
  const tl_images *images = &pool->images;
  size_t width = lane_bytes(pool->type);
  size_t channels = images->channels;
  size_t in_line = images->x.in * channels;
  size_t out_line = images->x.out * channels;
  uint32_t *winners = scratch;
  candidate *queue = (candidate *)(winners + images->y.in * out_line);
  char *out = images->out;
  for (size_t i = 0; i < images->count; i++) {
    size_t start = i * images->y.in * in_line;
    const char *image = (const char *)images->in + start * width;
    for (size_t y = 0; y < images->y.in; y++) {
      for (size_t c = 0; c < channels; c++) {
        series across = {image, NULL, winners + y * out_line + c, y * in_line + c, channels};
        run_slide(pool->type, &across, &images->x, queue);
      }
    }
    for (size_t at = 0; at < out_line; at++)
      run_slide(pool->type, &(series){image, winners, indices + at, at, out_line}, &images->y,
                queue);
    for (size_t left = images->y.out * out_line; left; left--, indices++, out += width) {
      tl_store_partial(out, wasm_v128_load(image + *indices * width), width & 12);
      if (counts_images) *indices += (uint32_t)start;
    }
  }
}
