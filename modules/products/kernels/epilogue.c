#include "products/kernels/epilogue.h"

#include "products/kernels/epilogue_inline.h"

tl_epilogue tl_epilogue_at(const tl_epilogue *whole, size_t offset, size_t column) {
  tl_epilogue part = *whole;
  if (part.bias) part.bias += column;
  if (part.slopes) part.slopes += column;
  if (part.residual) part.residual += offset;
  return part;
}

void tl_apply_curve(const tl_epilogue *epilogue, float *out, size_t rows, size_t columns,
                    size_t step) {
  size_t joined = columns == step ? rows : 1;
  for (size_t row = 0; epilogue->curve && row < rows; row += joined) {
    tl_elementwise_unary(epilogue->curve, TL_FLOAT32, out + row * step, out + row * step,
                         joined * columns);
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
    /* Whatever follows the row may be another thread's, so it is not even read. */
    float *tail = out + start + columns - left;
    v128_t sum = wasm_f32x4_make(tail[0], tail[left / 2], tail[left - 1], 0);
    tl_store_partial(tail, finished(&epilogue, sum, start, whole_bytes), left * sizeof(float));
  }
}

void tl_finish(const tl_epilogue *epilogue, float *out, size_t rows, size_t columns, size_t step) {
  if (epilogue->bias || epilogue->residual || epilogue->activation) {
    finish_rows(*epilogue, out, rows, columns, step);
  }
  tl_apply_curve(epilogue, out, rows, columns, step);
}
