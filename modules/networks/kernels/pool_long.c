/* Van Herk, Gil and Werman's method. The axis is cut at every multiple of the window's size, so a
 * window is the end of one block and the start of the next. One walk backwards from a cut and one
 * forwards give both parts of all the windows that lie across it. Nothing is ever subtracted, so a
 * value shows only in its own windows. */
#include "networks/kernels/maxima.h"
#include "networks/kernels/pool.h"

enum { MOST_VECTORS = 4, STRIP_BYTES = MOST_VECTORS * VECTOR_BYTES };

typedef struct job {
  const tl_pool *pool;
  size_t pixel_bytes;
  size_t strips;    /* a pixel */
  size_t cuts;      /* an image */
  size_t first_cut; /* how far past the start of the first window it is */
} job;

/* The windows [first, end) across one cut, in up to `bytes` of each pixel. */
typedef struct strip {
  const char *in;
  char *out;
  size_t bytes, step;
  tl_window_geometry axis;
  size_t first, end;
  size_t cut; /* the input after it, or the nearest end of the axis */
} strip;

/* What a walk has gathered for one vector. Sums of float32 take two of float64. */
typedef struct total {
  v128_t low, high;
} total;

TL_INLINE total no_total(tl_dtype type, bool sums) {
  v128_t nothing = sums ? wasm_f64x2_splat(-0.0) : lanes_least(type);
  return (total){nothing, nothing};
}

/* With `half`, only the first half of the lanes matter. */
TL_INLINE total gather(tl_dtype type, bool sums, bool half, total so_far, const char *in) {
  if (!sums) return (total){lanes_max(type, so_far.low, wasm_v128_load(in))};
  if (type == TL_FLOAT64) return (total){wasm_f64x2_add(so_far.low, wasm_v128_load(in))};
  v128_t low = wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(in));
  v128_t high = wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(in + 8));
  return (total){wasm_f64x2_add(so_far.low, low), half ? low : wasm_f64x2_add(so_far.high, high)};
}

TL_INLINE v128_t lanes_of(tl_dtype type, bool sums, bool half, total it) {
  if (!sums || type == TL_FLOAT64) return it.low;
  v128_t low = wasm_f32x4_demote_f64x2_zero(it.low);
  return half ? low : wasm_i64x2_shuffle(low, wasm_f32x4_demote_f64x2_zero(it.high), 0, 2);
}

TL_INLINE v128_t lanes_count(tl_dtype type, size_t count) {
  return type == TL_FLOAT32 ? wasm_f32x4_splat((float)count) : wasm_f64x2_splat((double)count);
}

TL_INLINE v128_t join(tl_dtype type, bool sums, v128_t before, v128_t after, v128_t count) {
  if (!sums) return lanes_max(type, before, after);
  v128_t sum = lanes_add(type, before, after);
  return type == TL_FLOAT32 ? wasm_f32x4_div(sum, count) : wasm_f64x2_div(sum, count);
}

/* The first walk leaves its parts in the output, where the second finds them. */
TL_INLINE void walk(tl_dtype type, bool sums, size_t vectors, strip s) {
  bool half = s.bytes <= VECTOR_BYTES / 2;
  total totals[MOST_VECTORS];
  EACH(v, vectors) totals[v] = no_total(type, sums);
  size_t input = s.cut;
  for (size_t output = s.end, count; output-- > s.first;) {
    for (size_t first = tl_geometry_clip(&s.axis, output, &count); input > first;) {
      const char *in = s.in + --input * s.step;
      EACH(v, vectors) totals[v] = gather(type, sums, half, totals[v], in + v * VECTOR_BYTES);
    }
    char *out = s.out + output * s.step;
    EACH(v, vectors)
    store_lanes(out + v * VECTOR_BYTES, lanes_of(type, sums, half, totals[v]), s.bytes);
  }
  EACH(v, vectors) totals[v] = no_total(type, sums);
  input = s.cut;
  for (size_t output = s.first, count; output < s.end; output++) {
    size_t first = tl_geometry_clip(&s.axis, output, &count);
    for (; input < first + count; input++) {
      const char *in = s.in + input * s.step;
      EACH(v, vectors) totals[v] = gather(type, sums, half, totals[v], in + v * VECTOR_BYTES);
    }
    char *out = s.out + output * s.step;
    EACH(v, vectors) {
      v128_t after = lanes_of(type, sums, half, totals[v]);
      v128_t before = wasm_v128_load(out + v * VECTOR_BYTES);
      store_lanes(out + v * VECTOR_BYTES, join(type, sums, before, after, lanes_count(type, count)),
                  s.bytes);
    }
  }
}

/* The same for one channel and a stride of 1, across a cut that no padding is near: there each step
 * takes one input and gives one output. */
TL_INLINE void walk_series(tl_dtype type, bool sums, strip s) {
  size_t width = lane_bytes(type);
  size_t last = (s.axis.size - 1) * width;
  const char *in = s.in + s.cut * width;
  char *out = s.out + s.first * width;
  total so_far = no_total(type, sums);
  tl_store_partial(out + last, lanes_of(type, sums, true, so_far), width);
  for (size_t back = width; back <= last; back += width) {
    so_far = gather(type, sums, true, so_far, in - back);
    tl_store_partial(out + last - back, lanes_of(type, sums, true, so_far), width);
  }
  so_far = no_total(type, sums);
  v128_t count = lanes_count(type, s.axis.size);
  for (size_t at = 0; at <= last; at += width) {
    so_far = gather(type, sums, true, so_far, in + at);
    v128_t after = lanes_of(type, sums, true, so_far);
    tl_store_partial(out + at, join(type, sums, lanes_splat(type, out + at), after, count), width);
  }
}

TL_INLINE void walk_strip(tl_dtype type, bool sums, strip s) {
  size_t size = s.axis.size;
  if (s.step == lane_bytes(type) && s.axis.stride == 1 && s.end - s.first == size &&
      s.cut >= size && s.axis.in - s.cut >= size) {
    walk_series(type, sums, s);
    return;
  }
  if (type == TL_FLOAT32 && s.bytes >= STRIP_BYTES) {
    s.bytes = STRIP_BYTES;
    walk(type, sums, MOST_VECTORS, s);
    return;
  }
  size_t bytes = TL_MIN(s.bytes, STRIP_BYTES);
  for (size_t at = 0; at < bytes; at += VECTOR_BYTES, s.in += VECTOR_BYTES, s.out += VECTOR_BYTES) {
    s.bytes = bytes - at;
    walk(type, sums, 1, s);
  }
}

static TL_NOINLINE void run_strip(const tl_pool *pool, const strip *s) {
  if (pool->type == TL_INT64) {
    walk_strip(TL_INT64, false, *s);
  } else if (pool->type == TL_FLOAT32) {
    pool->averages ? walk_strip(TL_FLOAT32, true, *s) : walk_strip(TL_FLOAT32, false, *s);
  } else {
    pool->averages ? walk_strip(TL_FLOAT64, true, *s) : walk_strip(TL_FLOAT64, false, *s);
  }
}

/* How many windows start at or before a place, counted from the start of the first. */
static size_t windows_up_to(const tl_window_geometry *axis, int64_t place) {
  return place < 0 ? 0 : (size_t)TL_MIN((uint64_t)place / axis->stride + 1, axis->out);
}

static void cuts_task(void *shared, size_t begin, size_t end, int worker) {
  const job *j = shared;
  const tl_images *images = &j->pool->images;
  const tl_window_geometry *axis = &images->y;
  for (size_t item = begin; item < end; item++) {
    size_t image = item / j->strips / j->cuts;
    size_t at = item % j->strips * STRIP_BYTES;
    int64_t cut = (int64_t)(j->first_cut + (uint64_t)(item / j->strips % j->cuts) * axis->size);
    run_strip(j->pool,
              &(strip){.in = (const char *)images->in + image * axis->in * j->pixel_bytes + at,
                       .out = (char *)images->out + image * axis->out * j->pixel_bytes + at,
                       .bytes = j->pixel_bytes - at,
                       .step = j->pixel_bytes,
                       .axis = *axis,
                       .first = windows_up_to(axis, cut - (int64_t)axis->size),
                       .end = windows_up_to(axis, cut),
                       .cut = (size_t)TL_MIN(TL_MAX(cut - axis->before, 0), (int64_t)axis->in)});
  }
}

void tl_pool_long_windows(tl_threads *threads, const tl_pool *pool, int64_t start) {
  const tl_images *images = &pool->images;
  const tl_window_geometry *axis = &images->y;
  job j = {pool, images->channels * lane_bytes(pool->type)};
  j.strips = divide_up(j.pixel_bytes, STRIP_BYTES);
  j.first_cut = (axis->size - (size_t)((uint64_t)start % axis->size)) % axis->size;
  uint64_t last_start = (uint64_t)(axis->out - 1) * axis->stride;
  j.cuts = (size_t)((last_start + axis->size - 1 - j.first_cut) / axis->size) + 1;
  size_t cost = 40 * TL_MIN(TL_MIN(axis->size, axis->in), (size_t)1 << 20);
  tl_parallel_for(threads, images->count * j.cuts * j.strips, 1, cost, cuts_task, &j);
}
