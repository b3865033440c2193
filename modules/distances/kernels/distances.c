#include "distances/kernels/distances.h"

#include <math.h>

#include "products/kernels/row_sums_inline.h"

ROW_KERNELS(tl_row_differences, SQUARED_DIFFERENCE, NULL)
ROW_KERNEL(with_squares_f32, TL_FLOAT32, TL_FLOAT64, PRODUCT_AND_SQUARE)
ROW_KERNEL(with_squares_f64, TL_FLOAT64, TL_FLOAT64, PRODUCT_AND_SQUARE)
ROW_KERNEL(with_squares_i8_i16, TL_INT8, TL_INT16, PRODUCT_AND_SQUARE)
ROW_KERNEL(with_squares_i8_f64, TL_INT8, TL_FLOAT64, PRODUCT_AND_SQUARE)

/* The pass for the first query also finds the squares of the rows. */
static void sum_products(const tl_search *it, const tl_row_block *block, size_t query,
                         double *sums) {
  static tl_row_kernel *const WITH_SQUARES[TL_WIDENINGS] = {
      [TL_F32_AS_F64] = with_squares_f32,           [TL_F64_AS_F64] = with_squares_f64,
      [TL_I8_AS_I8] = tl_byte_products_and_squares, [TL_I8_AS_I16] = with_squares_i8_i16,
      [TL_I8_AS_F64] = with_squares_i8_f64,
  };
  tl_sum_rows(it, (query ? tl_row_products : WITH_SQUARES)[it->widening], block, query, sums);
}

/* For a sum in float32 whose squares may have overflowed or vanished. */
static double sum_in_float64(const tl_search *it, const char *row, size_t query) {
  const float *own = (const float *)it->queries + query * it->depth;
  double sum = 0;
  for (size_t i = 0; i < it->depth; i++) {
    double x = it->stored == TL_INT8 ? (double)((const int8_t *)row)[i] : ((const float *)row)[i];
    sum += (x - own[i]) * (x - own[i]);
  }
  return sum;
}

void tl_find_squared_euclidean(const tl_search *it, const tl_row_block *block, size_t query,
                               double *sums) {
  if (it->widening != TL_I8_AS_I8) {
    tl_sum_rows(it, tl_row_differences[it->widening], block, query, sums);
    return;
  }
  /* A difference of bytes is no byte. Multiplied out, whole numbers lose nothing. */
  sum_products(it, block, query, sums);
  v128_t own = wasm_v128_load64_splat(it->query_squares + query);
  for (double *end = sums + block->groups * TL_ROWS_AT_ONCE; sums != end; sums += 2) {
    v128_t products = wasm_v128_load(sums);
    v128_t squares = wasm_f64x2_add(own, wasm_v128_load(sums + TL_MOST_BLOCK_ROWS));
    wasm_v128_store(sums, wasm_f64x2_sub(squares, wasm_f64x2_add(products, products)));
  }
}

void tl_find_euclidean(const tl_search *it, const tl_row_block *block, size_t query, double *sums) {
  size_t count = block->groups * TL_ROWS_AT_ONCE;
  tl_find_squared_euclidean(it, block, query, sums);
  for (size_t i = 0; it->worked == TL_FLOAT32 && i < count; i++) {
    if (sums[i] < 0x1p-100 || sums[i] == INFINITY) {
      const char *row = block->first[i % TL_ROWS_AT_ONCE] + i / TL_ROWS_AT_ONCE * block->row_bytes;
      sums[i] = sum_in_float64(it, row, query);
    }
  }
  for (size_t i = 0; i < count; i += 2)
    wasm_v128_store(sums + i, wasm_f64x2_sqrt(wasm_v128_load(sums + i)));
}

void tl_find_cosine(const tl_search *it, const tl_row_block *block, size_t query, double *sums) {
  double *lengths = sums + TL_MOST_BLOCK_ROWS;
  sum_products(it, block, query, sums);
  v128_t own = wasm_f64x2_splat(sqrt(it->query_squares[query])), one = wasm_f64x2_const_splat(1);
  for (size_t i = 0; i < block->groups * TL_ROWS_AT_ONCE; i += 2) {
    v128_t theirs = wasm_v128_load(lengths + i);
    if (!query) wasm_v128_store(lengths + i, theirs = wasm_f64x2_sqrt(theirs));
    v128_t cosine = wasm_f64x2_div(wasm_v128_load(sums + i), wasm_f64x2_mul(theirs, own));
    cosine = wasm_f64x2_pmax(wasm_f64x2_pmin(cosine, one), wasm_f64x2_const_splat(-1));
    wasm_v128_store(sums + i, wasm_f64x2_sub(one, cosine));
  }
}

/* From one point to `vectors` pairs of others, of which `count` are stored. */
TL_INLINE void find_short(tl_short_points it, size_t vectors, const double *a, size_t first,
                          size_t count, char *out) {
  v128_t sums[4];
  EACH(v, vectors) sums[v] = wasm_f64x2_const_splat(0);
  const double *b = it.b + first;
  for (const double *end = a + it.depth; a != end; a++, b += it.b_count) {
    v128_t own = wasm_v128_load64_splat(a);
    EACH(v, vectors)
    add_term(TL_FLOAT64, SQUARED_DIFFERENCE, wasm_v128_load(b + 2 * v), own, &sums[v], NULL);
  }
  if (!it.squared) EACH(v, vectors) sums[v] = wasm_f64x2_sqrt(sums[v]);
  EACH(v, vectors) {
    if (it.result == TL_FLOAT32) {
      tl_store_partial(out + 4 * (first + 2 * v), wasm_f32x4_demote_f64x2_zero(sums[v]),
                       count > 1 ? 8 : 4);
    } else if (count > 1) {
      wasm_v128_store(out + 8 * (first + 2 * v), sums[v]);
    } else {
      wasm_v128_store64_lane(out + 8 * first, sums[v], 0);
    }
  }
}

static void short_task(void *job, size_t begin, size_t end, int worker) {
  tl_short_points it = *(tl_short_points *)job;
  for (size_t i = begin; i < end; i++) {
    const double *a = it.a + i * it.depth;
    char *out = (char *)it.out + i * it.b_count * lane_bytes(it.result);
    size_t j = 0;
    for (; j + 8 <= it.b_count; j += 8) find_short(it, 4, a, j, 8, out);
    for (; j < it.b_count; j += 2) find_short(it, 1, a, j, it.b_count - j, out);
  }
}

void tl_find_short_distances(tl_threads *threads, const tl_short_points *points) {
  uint64_t cost = ((uint64_t)points->b_count + 2) * (points->depth + 8);
  tl_parallel_for(threads, points->a_count, 1, (size_t)TL_MIN(cost, INT32_MAX), short_task,
                  (void *)points);
}
