/* Maxima together with where they are. */
#include "networks/kernels/maxima.h"
#include "networks/kernels/pool.h"

typedef struct job {
  const tl_pool *pool;
  uint32_t *indices;
  bool counts_images;
} job;

/* The lanes where `x` is larger, or is the first NaN. */
TL_INLINE v128_t beats(tl_dtype type, v128_t x, v128_t best) {
  if (type == TL_INT64) return wasm_i64x2_gt(x, best);
  if (type == TL_FLOAT64)
    return wasm_v128_andnot(wasm_f64x2_eq(best, best), wasm_f64x2_le(x, best));
  return wasm_v128_andnot(wasm_f32x4_eq(best, best), wasm_f32x4_le(x, best));
}

/* The largest of `rows` by `columns` vectors from element `first` on. `places` gets, in each lane
 * of 32 bits, where the vector with that lane's largest value starts. */
TL_INLINE v128_t search(tl_dtype type, const char *in, size_t first, size_t rows, size_t row_step,
                        size_t columns, size_t column_step, v128_t *places) {
  v128_t best = wasm_v128_load(in + first * lane_bytes(type));
  *places = wasm_u32x4_splat((uint32_t)first);
  for (size_t skipped = 1; rows; rows--, first += row_step, skipped = 0) {
    for (size_t column = skipped; column < columns; column++) {
      size_t at = first + column * column_step;
      v128_t x = wasm_v128_load(in + at * lane_bytes(type));
      v128_t better = beats(type, x, best);
      best = tl_select32(x, best, better);
      *places = tl_select32(wasm_u32x4_splat((uint32_t)at), *places, better);
    }
  }
  return best;
}

TL_INLINE void pool_line(tl_dtype type, const job *j, size_t line) {
  tl_images images = j->pool->images;
  size_t width = lane_bytes(type);
  size_t lanes = VECTOR_BYTES / width;
  size_t channels = images.channels;
  size_t row_step = images.x.in * channels;
  size_t image = line / images.y.out * images.y.in * row_step;
  size_t rows;
  size_t top = image + tl_geometry_clip(&images.y, line % images.y.out, &rows) * row_step;
  v128_t offsets = wasm_i32x4_sub(wasm_i32x4_make(0, 1, 2, 3),
                                  wasm_u32x4_splat(j->counts_images ? 0 : (uint32_t)image));
  char *out = (char *)images.out + line * images.x.out * channels * width;
  uint32_t *indices = j->indices + line * images.x.out * channels;
  for (size_t x = 0, columns; x < images.x.out; x++, out += channels * width, indices += channels) {
    size_t corner = top + tl_geometry_clip(&images.x, x, &columns) * channels;
    for (size_t c = 0; c < channels; c += lanes) {
      v128_t places;
      v128_t best = search(type, images.in, corner + c, rows, row_step, columns, channels, &places);
      if (width == 8) places = wasm_i32x4_shuffle(places, places, 0, 2, 0, 2);
      size_t count = TL_MIN(channels - c, lanes);
      store_lanes(out + c * width, best, count * width);
      store_lanes((char *)(indices + c), wasm_i32x4_add(places, offsets), count * sizeof *indices);
    }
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
                  &(job){pool, indices, counts_images});
}
