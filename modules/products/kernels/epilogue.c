#include "products/kernels/epilogue.h"

#include "products/kernels/epilogue_inline.h"

tl_epilogue tl_epilogue_at(const tl_epilogue *whole, size_t offset, size_t column) {
  tl_epilogue part = *whole;
  if (part.bias) part.bias += column;
  if (part.slopes) part.slopes += column;
  if (part.residual) part.residual += offset;
  return part;
}

/* Whatever follows a row may be another thread's, so it is not even read. */
TL_INLINE v128_t load_tail(const float *tail, size_t left) {
  return wasm_f32x4_make(tail[0], tail[left / 2], tail[left - 1], 0);
}

/* This many share the tests of which form a hard swish has. */
enum { SWISH_VECTORS = 4 };

/* They are read from memory once, since V8 would build a constant anew for each use. */
typedef struct swish_constants {
  v128_t three, six, sixth;
} swish_constants;

TL_INLINE void take_sixths(v128_t *x, size_t count, tl_sixth_by by, swish_constants c) {
  if (by == TL_BY_DIVIDING) {
    EACH(i, count) x[i] = wasm_f32x4_div(x[i], c.six);
  } else {
    EACH(i, count) x[i] = wasm_f32x4_mul(x[i], c.sixth);
  }
}

/* In place, on at most SWISH_VECTORS. */
TL_INLINE void hard_swish(v128_t *x, size_t count, tl_hard_swish form, swish_constants c) {
  v128_t gates[SWISH_VECTORS];
  EACH(i, count) {
    v128_t shifted = wasm_f32x4_add(x[i], c.three);
    gates[i] = wasm_f32x4_pmin(wasm_f32x4_pmax(shifted, wasm_f32x4_const_splat(0)), c.six);
  }
  if (form.of == TL_SIXTH_OF_INPUT) take_sixths(x, count, form.by, c);
  if (form.of == TL_SIXTH_OF_GATE) take_sixths(gates, count, form.by, c);
  EACH(i, count) x[i] = wasm_f32x4_mul(x[i], gates[i]);
  if (form.of == TL_SIXTH_OF_PRODUCT) take_sixths(x, count, form.by, c);
}

static void apply_hard_swish(tl_hard_swish form, float *values, size_t count) {
  static const volatile float THREE = 3, SIX = 6, SIXTH = 1.0F / 6;
  swish_constants c = {wasm_f32x4_splat(THREE), wasm_f32x4_splat(SIX), wasm_f32x4_splat(SIXTH)};
  enum { BLOCK = 4 * SWISH_VECTORS };
  for (; count >= BLOCK; count -= BLOCK, values += BLOCK) {
    v128_t x[SWISH_VECTORS];
    EACH(i, SWISH_VECTORS) x[i] = wasm_v128_load(values + 4 * i);
    hard_swish(x, SWISH_VECTORS, form, c);
    EACH(i, SWISH_VECTORS) wasm_v128_store(values + 4 * i, x[i]);
  }
  for (; count >= 4; count -= 4, values += 4) {
    v128_t x = wasm_v128_load(values);
    hard_swish(&x, 1, form, c);
    wasm_v128_store(values, x);
  }
  if (!count) return;
  v128_t x = load_tail(values, count);
  hard_swish(&x, 1, form, c);
  tl_store_partial(values, x, count * sizeof(float));
}

void tl_apply_curve(const tl_epilogue *epilogue, float *out, size_t rows, size_t columns,
                    size_t step) {
  size_t joined = columns == step ? rows : 1;
  for (size_t row = 0; tl_has_curve(epilogue) && row < rows; row += joined) {
    float *values = out + row * step;
    if (epilogue->curve) {
      tl_elementwise_unary(epilogue->curve, TL_FLOAT32, values, values, joined * columns);
    } else {
      apply_hard_swish(epilogue->swish, values, joined * columns);
    }
  }
}

TL_INLINE v128_t finished(const tl_epilogue *epilogue, v128_t sum, size_t row_start, size_t at) {
  add_bias(epilogue, at, 1, 1, &sum);
  if (epilogue->residual)
    sum = wasm_f32x4_add(sum, load_columns(epilogue->residual + row_start, at, 0));
  activate(epilogue, at, 1, 1, &sum);
  return sum;
}

static void finish_rows(tl_epilogue epilogue, float *out, size_t rows, size_t columns,
                        size_t step) {
  size_t left = columns % 4;
  size_t whole_bytes = (columns - left) * sizeof(float);
  for (size_t start = 0; rows; rows--, start += step) {
    char *row = (char *)(out + start);
    for (size_t at = 0; at < whole_bytes; at += VECTOR_BYTES) {
      wasm_v128_store(row + at, finished(&epilogue, wasm_v128_load(row + at), start, at));
    }
    if (!left) continue;
    float *tail = out + start + columns - left;
    v128_t sum = load_tail(tail, left);
    tl_store_partial(tail, finished(&epilogue, sum, start, whole_bytes), left * sizeof(float));
  }
}

void tl_finish(const tl_epilogue *epilogue, float *out, size_t rows, size_t columns, size_t step) {
  if (epilogue->bias || epilogue->residual || epilogue->activation) {
    finish_rows(*epilogue, out, rows, columns, step);
  }
  tl_apply_curve(epilogue, out, rows, columns, step);
}
