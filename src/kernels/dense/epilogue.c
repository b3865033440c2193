#include "kernels/dense/epilogue.h"

#include "kernels/dense/lanes.h"

tl_epilogue tl_epilogue_at(const tl_epilogue *whole, size_t offset, size_t column) {
  tl_epilogue part = *whole;
  if (part.bias) part.bias += column;
  if (part.slopes) part.slopes += column;
  if (part.residual) part.residual += offset;
  return part;
}

typedef enum operation { ADD, CLAMP, SCALE_NEGATIVES, HARD_SWISH } operation;

TL_INLINE v128_t apply(operation op, v128_t x, v128_t operand) {
  v128_t zero = wasm_f32x4_const_splat(0);
  if (op == ADD) return wasm_f32x4_add(x, operand);
  if (op == CLAMP) return clamp_floats(x, zero, operand);
  if (op == SCALE_NEGATIVES) {
    return tl_select32(wasm_f32x4_mul(x, operand), x, wasm_f32x4_lt(x, zero));
  }
  v128_t gate = clamp_floats(tl_f32x4_madd(x, operand, wasm_f32x4_const_splat(0.5F)), zero,
                             wasm_f32x4_const_splat(1));
  return wasm_f32x4_mul(x, gate);
}

/* Rows of the output. */
typedef struct block {
  float *out;
  size_t rows, columns, step;
} block;

/* With `varies`, the operand has a value for each column, and rows `operand_step` apart. */
TL_INLINE void sweep(operation op, bool varies, block in, const float *operand,
                     size_t operand_step) {
  v128_t same = wasm_v128_load32_splat(operand);
  for (size_t row = 0; row < in.rows; row++) {
    float *out = in.out + row * in.step;
    const float *from = operand + row * operand_step;
    size_t left = in.columns;
    for (; left >= 4; left -= 4, out += 4, from += varies ? 4 : 0) {
      wasm_v128_store(out, apply(op, wasm_v128_load(out), varies ? wasm_v128_load(from) : same));
    }
    if (!left) continue;
    /* Whatever follows the row may be another thread's, so it is not even read. */
    v128_t tail = wasm_f32x4_make(out[0], out[left / 2], out[left - 1], 0);
    tl_store_partial(out, apply(op, tail, varies ? wasm_v128_load(from) : same), left * 4);
  }
}

/* The same elements in one row, if there are no gaps between them. */
static block joined(block in) {
  return in.columns == in.step ? (block){in.out, 1, in.rows * in.columns, 0} : in;
}

static TL_NOINLINE void add_rows(block in, const float *operand, size_t operand_step) {
  sweep(ADD, true, in, operand, operand_step);
}

void tl_activate(const tl_epilogue *epilogue, float *out, size_t rows, size_t columns,
                 size_t step) {
  block apart = {out, rows, columns, step};
  block all = joined(apart);
  switch (epilogue->activation) {
  case TL_LINEAR: break;
  case TL_CLAMP: sweep(CLAMP, false, all, &epilogue->limit, 0); break;
  case TL_LEAK: sweep(SCALE_NEGATIVES, false, all, &epilogue->limit, 0); break;
  case TL_SLOPES: sweep(SCALE_NEGATIVES, true, apart, epilogue->slopes, 0); break;
  case TL_HARD_SWISH: sweep(HARD_SWISH, false, all, &(float){1.0F / 6}, 0); break;
  case TL_CURVE:
    for (size_t row = 0; row < all.rows; row++) {
      tl_map_unary(epilogue->curve, TL_FLOAT32, out + row * step, out + row * step, all.columns);
    }
  }
}

void tl_finish(const tl_epilogue *epilogue, float *out, size_t rows, size_t columns, size_t step) {
  block apart = {out, rows, columns, step};
  if (epilogue->bias && columns == 1) {
    sweep(ADD, false, joined(apart), epilogue->bias, 0);
  } else if (epilogue->bias) {
    add_rows(apart, epilogue->bias, 0);
  }
  if (epilogue->residual) add_rows(joined(apart), epilogue->residual, step);
  tl_activate(epilogue, out, rows, columns, step);
}
