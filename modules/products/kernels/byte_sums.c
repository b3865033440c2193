/* Row sums of int8 with int8, four products to a lane. `is_unsigned` says how the engine reads the
 * second operand of such a product, and is a constant wherever these are inlined. */
#include "kernels/quads.h"
#include "products/kernels/row_sums_inline.h"

bool tl_sums_bytes(void) { return probe_lane_kind() != TL_WORD_PAIRS; }

/* To be unsigned, a row is made larger by `bias`, and a square is found as -|x| times |x|. */
TL_INLINE void add_byte_term(bool is_unsigned, row_term term, v128_t bias, v128_t row, v128_t query,
                             v128_t *sum, v128_t *square) {
  *sum = add_quads(query, is_unsigned ? wasm_v128_xor(row, bias) : row, *sum);
  if (term == PRODUCT) return;
  v128_t size = wasm_i8x16_abs(row);
  *square =
      is_unsigned ? add_quads(wasm_i8x16_neg(size), size, *square) : add_quads(row, row, *square);
}

/* What the bias adds to the products of every row. */
TL_INLINE v128_t excess_of(v128_t bias, const char *query, size_t length) {
  v128_t zero = wasm_i32x4_const_splat(0);
  v128_t excess = zero;
  for (size_t i = 0; i < length; i += VECTOR_BYTES) {
    v128_t own = leading_bytes(wasm_v128_load(query + i), length - i);
    excess = wasm_i32x4_add(excess, add_quads(own, bias, zero));
  }
  return excess;
}

TL_INLINE void sum_bytes(bool is_unsigned, row_term term, const tl_row_block *block, size_t at,
                         const char *query, size_t length, double *totals) {
  /* V8 would rebuild a literal vector at each use. */
  static const volatile uint8_t half_range = 128;
  v128_t bias = wasm_u8x16_splat(half_range);
  v128_t zero = wasm_i32x4_const_splat(0);
  v128_t excess = is_unsigned ? excess_of(bias, query, length) : zero;
  /* Eight sums at a time hide the latency of a product. */
  size_t vectors = term == PRODUCT ? 2 : 1, step = vectors * VECTOR_BYTES;
  size_t whole = length - length % step;
  for (size_t left = block->groups; left; left--, at += block->row_bytes) {
    const char *rows[TL_ROWS_AT_ONCE];
    v128_t sums[TL_ROWS_AT_ONCE][2], squares[TL_ROWS_AT_ONCE];
    EACH(r, TL_ROWS_AT_ONCE) {
      rows[r] = block->first[r] + at;
      sums[r][0] = sums[r][1] = squares[r] = zero;
    }
    for (size_t i = 0; i < whole; i += step) {
      EACH(v, vectors) {
        v128_t own = wasm_v128_load(query + i + v * VECTOR_BYTES);
        EACH(r, TL_ROWS_AT_ONCE)
        add_byte_term(is_unsigned, term, bias, wasm_v128_load(rows[r] + i + v * VECTOR_BYTES), own,
                      &sums[r][v], &squares[r]);
      }
    }
    for (size_t i = whole; i < length; i += VECTOR_BYTES) {
      v128_t own = leading_bytes(wasm_v128_load(query + i), length - i);
      EACH(r, TL_ROWS_AT_ONCE)
      add_byte_term(is_unsigned, term, bias, leading_bytes(wasm_v128_load(rows[r] + i), length - i),
                    own, &sums[r][0], &squares[r]);
    }
    EACH(r, TL_ROWS_AT_ONCE) {
      sums[r][0] = wasm_i32x4_sub(wasm_i32x4_add(sums[r][0], sums[r][1]), excess);
      if (is_unsigned) squares[r] = wasm_i32x4_neg(squares[r]);
    }
    add_group_totals(TL_INT32, term, sums, squares, totals);
    totals += TL_ROWS_AT_ONCE;
  }
}

#define BYTE_KERNEL(name, term)                                                                    \
  void name(const tl_row_block *block, size_t at, const char *query, size_t length,                \
            double *sums) {                                                                        \
    tl_lane_kind kind = probe_lane_kind();                                                         \
    if (kind == TL_UNSIGNED_QUADS) sum_bytes(true, term, block, at, query, length, sums);          \
    if (kind == TL_SIGNED_QUADS) sum_bytes(false, term, block, at, query, length, sums);           \
  }

BYTE_KERNEL(tl_byte_products, PRODUCT)
BYTE_KERNEL(tl_byte_products_and_squares, PRODUCT_AND_SQUARE)
