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

/* They are read from memory once, since V8 would build a constant anew for each use. */
typedef struct swish_constants {
  v128_t three, six, sixth;
} swish_constants;

TL_INLINE v128_t sixth_of(v128_t x, tl_sixth_by by, swish_constants c) {
  return by == TL_BY_DIVIDING ? wasm_f32x4_div(x, c.six) : wasm_f32x4_mul(x, c.sixth);
}

TL_INLINE v128_t hard_swish(v128_t x, tl_hard_swish form, swish_constants c) {
  v128_t gate = wasm_f32x4_pmax(wasm_f32x4_add(x, c.three), wasm_f32x4_const_splat(0));
  gate = wasm_f32x4_pmin(gate, c.six);
  if (form.of == TL_SIXTH_OF_PRODUCT) return sixth_of(wasm_f32x4_mul(x, gate), form.by, c);
  if (form.of == TL_SIXTH_OF_INPUT) return wasm_f32x4_mul(sixth_of(x, form.by, c), gate);
  return wasm_f32x4_mul(x, sixth_of(gate, form.by, c));
}

static void apply_hard_swish(tl_hard_swish form, float *values, size_t count) {
  static const volatile float THREE = 3, SIX = 6, SIXTH = 1.0F / 6;
  swish_constants c = {wasm_f32x4_splat(THREE), wasm_f32x4_splat(SIX), wasm_f32x4_splat(SIXTH)};
  for (; count >= 4; count -= 4, values += 4) {
    wasm_v128_store(values, hard_swish(wasm_v128_load(values), form, c));
  }
  if (!count) return;
  tl_store_partial(values, hard_swish(load_tail(values, count), form, c), count * sizeof(float));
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
