/* Each line of output folds its lines of input into one, and then folds along that. The first pass
 * fills its vectors however few the channels are, and two short sums are more accurate than one. */
#include "networks/kernels/pool.h"

#include "networks/kernels/maxima.h"

/* Folding 128 lines eight at a time is three times as fast as all at once, for the prefetcher. */
enum { MOST_LINES = 8 };
enum { MOST_SQUARE = 3 };

/* For each of `pixels`, folds a stretch of `bytes` at `first` with `taps` more, the first of them
 * at `rest`. Steps are in bytes. `out` may be `first`. */
typedef struct fold {
  char *out;
  const char *first, *rest;
  size_t pixels, pixel_step;
  size_t bytes;
  size_t taps, tap_step;
  double divisor; /* of sums; 0 for none */
} fold;

TL_INLINE v128_t combine(tl_dtype type, bool sums, v128_t so_far, v128_t x) {
  if (sums) return lanes_add(type == TL_FLOAT32 ? type : TL_FLOAT64, so_far, x);
  return lanes_max(type, so_far, x);
}

TL_INLINE void fold_vectors(tl_dtype type, bool sums, size_t count, const fold *f, size_t at,
                            v128_t *results) {
  EACH(v, count) results[v] = wasm_v128_load(f->first + at + v * VECTOR_BYTES);
  const char *in = f->rest + at;
  for (size_t left = f->taps; left; left--, in += f->tap_step) {
    EACH(v, count)
    results[v] = combine(type, sums, results[v], wasm_v128_load(in + v * VECTOR_BYTES));
  }
  if (!sums || f->divisor == 0) return;
  EACH(v, count) {
    results[v] = type == TL_FLOAT64
                     ? wasm_f64x2_div(results[v], wasm_f64x2_splat(f->divisor))
                     : wasm_f32x4_div(results[v], wasm_f32x4_splat((float)f->divisor));
  }
}

TL_INLINE void fold_pixels(tl_dtype type, bool sums, fold f) {
  enum { AT_ONCE = 4 };
  v128_t results[AT_ONCE];
  for (size_t pixel = 0; pixel < f.pixels; pixel++) {
    size_t start = pixel * f.pixel_step;
    char *out = f.out + pixel * f.bytes;
    size_t at = 0;
    for (; type == TL_FLOAT32 && at + sizeof results <= f.bytes; at += sizeof results) {
      fold_vectors(type, sums, AT_ONCE, &f, start + at, results);
      EACH(v, AT_ONCE) wasm_v128_store(out + at + v * VECTOR_BYTES, results[v]);
    }
    for (; at < f.bytes; at += VECTOR_BYTES) {
      fold_vectors(type, sums, 1, &f, start + at, results);
      bool is_partial = (type == TL_INT8 || type == TL_UINT8) && f.bytes - at < VECTOR_BYTES;
      is_partial ? tl_store_partial(out + at, results[0], f.bytes - at)
                 : store_lanes(out + at, results[0], f.bytes - at);
    }
  }
}

static TL_NOINLINE void run_fold(const tl_pool *pool, const fold *f) {
  if (pool->type == TL_FLOAT32) {
    pool->averages ? fold_pixels(TL_FLOAT32, true, *f) : fold_pixels(TL_FLOAT32, false, *f);
  } else if (tl_width(pool->type) == 1) {
    pool->type == TL_INT8 ? fold_pixels(TL_INT8, false, *f) : fold_pixels(TL_UINT8, false, *f);
  } else {
    /* The wide dtypes share one loop, which decides as it goes. */
    fold_pixels(pool->type == TL_INT64 ? TL_INT64 : TL_FLOAT64, pool->averages, *f);
  }
}

/* Maxima of float32 windows of up to `size` by `size`, in one pass. A smaller window repeats its
 * last line or column. The result is NaN if an input may have been, and then `out` is not valid. */
TL_INLINE v128_t fold_squares(size_t size, fold f, size_t lines, size_t line_bytes) {
  size_t offsets[MOST_SQUARE * MOST_SQUARE];
  EACH(i, size * size) {
    offsets[i] = TL_MIN(i / size, lines - 1) * line_bytes + TL_MIN(i % size, f.taps) * f.tap_step;
  }
  v128_t doubt = wasm_f32x4_const_splat(0);
  for (; f.pixels; f.pixels--, f.first += f.pixel_step, f.out += f.bytes) {
    for (size_t at = 0, last = f.bytes - VECTOR_BYTES;; at = TL_MIN(at + VECTOR_BYTES, last)) {
      v128_t x[MOST_SQUARE * MOST_SQUARE];
      EACH(i, size * size) x[i] = wasm_v128_load(f.first + offsets[i] + at);
      v128_t largest = x[0];
      EACH(i, size * size - 1) largest = wasm_f32x4_pmax(largest, x[i + 1]);
      wasm_v128_store(f.out + at, largest);
      /* One product looks at two inputs, and pmax keeps a NaN that is in the very first. */
      v128_t products = wasm_f32x4_mul(x[size % 2], x[size % 2 + 1]);
      EACH(i, size * size / 2 - 1)
      products = tl_f32x4_madd(x[size % 2 + 2 * i + 2], x[size % 2 + 2 * i + 3], products);
      doubt = wasm_f32x4_add(doubt, products);
      if (at == last) break;
    }
  }
  return doubt;
}

static TL_NOINLINE bool run_squares(const fold *f, size_t lines, size_t line_bytes) {
  v128_t doubt = lines > 2 || f->taps > 1 ? fold_squares(3, *f, lines, line_bytes)
                                          : fold_squares(2, *f, lines, line_bytes);
  return !wasm_v128_any_true(wasm_f32x4_ne(doubt, doubt));
}

typedef struct job {
  const tl_pool *pool;
  size_t pixel_bytes;
  tl_interior interior;
  char *scratch;
} job;

/* With no room for a `folded` line it uses squares, and gives false if they are not valid. */
static bool pool_line(const job *j, size_t line, char *folded) {
  const tl_images *images = &j->pool->images;
  const tl_window_geometry *across = &images->x;
  size_t pixel_bytes = j->pixel_bytes;
  size_t line_bytes = across->in * pixel_bytes;
  size_t rows;
  size_t top = line / images->y.out * images->y.in +
               tl_geometry_clip(&images->y, line % images->y.out, &rows);
  const char *in = (const char *)images->in + top * line_bytes;
  const char *lines = in;
  for (size_t row = 1; folded && row < rows; row += MOST_LINES, in = folded) {
    run_fold(j->pool, &(fold){folded, in, lines + row * line_bytes, 1, 0, line_bytes,
                              TL_MIN(rows - row, MOST_LINES), line_bytes});
  }
  for (size_t x = 0, pixels; x < across->out; x += pixels) {
    pixels = x == j->interior.begin ? TL_MAX(j->interior.end - x, 1) : 1;
    fold f = {.out = (char *)images->out + (line * across->out + x) * pixel_bytes,
              .pixels = across->stride == 1 ? 1 : pixels,
              .pixel_step = across->stride * pixel_bytes,
              .bytes = across->stride == 1 ? pixels * pixel_bytes : pixel_bytes,
              .tap_step = pixel_bytes};
    size_t columns;
    f.first = in + tl_geometry_clip(across, x, &columns) * pixel_bytes;
    f.rest = f.first + pixel_bytes;
    f.taps = columns - 1;
    f.divisor = (double)(rows * columns);
    if (folded) {
      run_fold(j->pool, &f);
    } else if (!run_squares(&f, rows, line_bytes)) {
      return false;
    }
  }
  return true;
}

size_t tl_pool_scratch_bytes(const tl_pool *pool) {
  const tl_images *images = &pool->images;
  size_t line_bytes =
      images->y.size > 1 ? images->x.in * images->channels * tl_width(pool->type) : 0;
  return padded_bytes(line_bytes);
}

static void pool_task(void *shared, size_t begin, size_t end, int worker) {
  const job *j = shared;
  char *folded = j->scratch + (size_t)worker * tl_pool_scratch_bytes(j->pool);
  const tl_images *images = &j->pool->images;
  bool squares = j->pool->type == TL_FLOAT32 && !j->pool->averages &&
                 images->y.size <= MOST_SQUARE && images->x.size <= MOST_SQUARE &&
                 j->pixel_bytes >= VECTOR_BYTES;
  for (size_t line = begin; line < end; line++) {
    if (!squares || !pool_line(j, line, NULL)) pool_line(j, line, folded);
  }
}

void tl_pool_images(tl_threads *threads, const tl_pool *pool, void *scratch) {
  const tl_images *images = &pool->images;
  job j = {pool, images->channels * tl_width(pool->type), tl_geometry_interior(&images->x),
           scratch};
  size_t cost = images->x.in * images->channels * TL_MIN(images->y.size, images->y.in);
  tl_parallel_for(threads, images->count * images->y.out, 1, cost, pool_task, &j);
}
