/* What the kernels of row_sums.h are made from. */
#pragma once

#include "kernels/tile_helpers.h"
#include "products/kernels/row_sums.h"

typedef enum row_term {
  PRODUCT,
  SQUARED_DIFFERENCE,
  PRODUCT_AND_SQUARE, /* the squares of the rows go to the sums from TL_MOST_BLOCK_ROWS on */
} row_term;

TL_INLINE size_t element_bytes(tl_dtype type) {
  return type == TL_INT8 ? 1 : type == TL_INT16 ? 2 : lane_bytes(type);
}

/* Vector `index`, 0 or 1, of the elements at `start`. */
TL_INLINE v128_t load_widened(tl_dtype stored, tl_dtype worked, const char *start, size_t index) {
  if (stored == worked) return wasm_v128_load(start + index * VECTOR_BYTES);
  if (stored == TL_FLOAT32)
    return wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(start + 8 * index));
  if (worked == TL_INT16) return wasm_i16x8_load8x8(start + 8 * index);
  v128_t shorts = wasm_i16x8_load8x8(start);
  v128_t low = wasm_i32x4_extend_low_i16x8(shorts);
  if (worked == TL_FLOAT32) {
    return wasm_f32x4_convert_i32x4(index ? wasm_i32x4_extend_high_i16x8(shorts) : low);
  }
  return wasm_f64x2_convert_low_i32x4(index ? wasm_i64x2_shuffle(low, low, 1, 1) : low);
}

/* Zeros from byte `count` on, which may be past the vector. */
TL_INLINE v128_t leading_bytes(v128_t vector, size_t count) {
  return wasm_v128_and(vector, tl_leading_mask(TL_MIN(count, VECTOR_BYTES)));
}

TL_INLINE v128_t add_product(tl_dtype worked, v128_t a, v128_t b, v128_t sum) {
  if (worked == TL_INT16) return wasm_i32x4_add(wasm_i32x4_dot_i16x8(a, b), sum);
  return lanes_madd(worked, a, b, sum);
}

TL_INLINE void add_term(tl_dtype worked, row_term term, v128_t row, v128_t query, v128_t *sum,
                        v128_t *square) {
  if (term == SQUARED_DIFFERENCE) {
    row = query = worked == TL_INT16     ? wasm_i16x8_sub(row, query)
                  : worked == TL_FLOAT32 ? wasm_f32x4_sub(row, query)
                                         : wasm_f64x2_sub(row, query);
  }
  *sum = add_product(worked, row, query, *sum);
  if (term == PRODUCT_AND_SQUARE) *square = add_product(worked, row, row, *square);
}

/* Adds the lanes of each of two vectors to one of `sums`. */
TL_INLINE void add_totals(tl_dtype type, v128_t a, v128_t b, double *sums) {
  v128_t both = lanes_add(type, wasm_i64x2_shuffle(a, b, 0, 2), wasm_i64x2_shuffle(a, b, 1, 3));
  if (type != TL_FLOAT64) {
    both = lanes_add(type, wasm_i32x4_shuffle(both, both, 0, 2, 0, 2),
                     wasm_i32x4_shuffle(both, both, 1, 3, 1, 3));
    both =
        type == TL_INT32 ? wasm_f64x2_convert_low_i32x4(both) : wasm_f64x2_promote_low_f32x4(both);
  }
  wasm_v128_store(sums, wasm_f64x2_add(wasm_v128_load(sums), both));
}

/* The first of each row's two sums has them both by now. */
TL_INLINE void add_group_totals(tl_dtype type, row_term term, v128_t (*sums)[2],
                                const v128_t *squares, double *totals) {
  EACH(half, 2) {
    add_totals(type, sums[2 * half][0], sums[2 * half + 1][0], totals + 2 * half);
    if (term != PRODUCT_AND_SQUARE) continue;
    add_totals(type, squares[2 * half], squares[2 * half + 1],
               totals + TL_MOST_BLOCK_ROWS + 2 * half);
  }
}

TL_INLINE void sum_terms(tl_dtype stored, tl_dtype worked, row_term term, const char *const *starts,
                         size_t at, const char *query, size_t length, double *totals) {
  size_t lanes = VECTOR_BYTES / element_bytes(worked), step = lanes * element_bytes(stored);
  const char *rows[TL_ROWS_AT_ONCE];
  v128_t sums[TL_ROWS_AT_ONCE][2], squares[TL_ROWS_AT_ONCE];
  EACH(r, TL_ROWS_AT_ONCE) {
    rows[r] = starts[r] + at;
    sums[r][0] = sums[r][1] = squares[r] = wasm_i32x4_const_splat(0);
  }
  /* Integer sums wait for nothing. With squares there are enough other sums to work on, and a
   * second vector would not fit the registers. */
  size_t second = worked != TL_INT16 && term != PRODUCT_AND_SQUARE;
  size_t vectors = term == PRODUCT_AND_SQUARE ? 1 : 2;
  for (const char *end = query + length / (vectors * lanes) * vectors * VECTOR_BYTES; query != end;
       query += vectors * VECTOR_BYTES) {
    EACH(v, vectors) {
      v128_t own = wasm_v128_load(query + v * VECTOR_BYTES);
      EACH(r, TL_ROWS_AT_ONCE)
      add_term(worked, term, load_widened(stored, worked, rows[r], v), own, &sums[r][v * second],
               &squares[r]);
    }
    EACH(r, TL_ROWS_AT_ONCE) rows[r] += vectors * step;
  }
  /* Both sides are masked, since what follows either may be NaN. */
  size_t past = 0;
  for (int left = (int)(length % (vectors * lanes) * element_bytes(worked)); left > 0;
       left -= VECTOR_BYTES, past += step, query += VECTOR_BYTES) {
    v128_t own = leading_bytes(wasm_v128_load(query), (size_t)left);
    EACH(r, TL_ROWS_AT_ONCE)
    add_term(worked, term,
             leading_bytes(load_widened(stored, worked, rows[r] + past, 0), (size_t)left), own,
             &sums[r][0], &squares[r]);
  }
  tl_dtype type = worked == TL_INT16 ? TL_INT32 : worked;
  EACH(r, TL_ROWS_AT_ONCE * second) sums[r][0] = lanes_add(type, sums[r][0], sums[r][1]);
  add_group_totals(type, term, sums, squares, totals);
}

#define ROW_KERNEL(name, stored, worked, term)                                                     \
  static void name(const tl_row_block *block, size_t at, const char *query, size_t length,         \
                   double *sums) {                                                                 \
    for (size_t left = block->groups; left; left--, at += block->row_bytes) {                      \
      sum_terms(stored, worked, term, block->first, at, query, length, sums);                      \
      sums += TL_ROWS_AT_ONCE;                                                                     \
    }                                                                                              \
  }

/* Defines the kernels of one term that widen, and `table` of them and of `for_bytes`. */
#define ROW_KERNELS(table, term, for_bytes)                                                        \
  ROW_KERNEL(table##_f32_f32, TL_FLOAT32, TL_FLOAT32, term)                                        \
  ROW_KERNEL(table##_f32_f64, TL_FLOAT32, TL_FLOAT64, term)                                        \
  ROW_KERNEL(table##_f64_f64, TL_FLOAT64, TL_FLOAT64, term)                                        \
  ROW_KERNEL(table##_i8_i16, TL_INT8, TL_INT16, term)                                              \
  ROW_KERNEL(table##_i8_f32, TL_INT8, TL_FLOAT32, term)                                            \
  ROW_KERNEL(table##_i8_f64, TL_INT8, TL_FLOAT64, term)                                            \
  tl_row_kernel *const table[TL_WIDENINGS] = {table##_f32_f32, table##_f32_f64, table##_f64_f64,   \
                                              for_bytes,       table##_i8_i16,  table##_i8_f32,    \
                                              table##_i8_f64};
