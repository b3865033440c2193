#include "kernels/elementwise/loop.h"
#include "kernels/fill.h"

const float tl_one32 = 1;
const double tl_one64 = 1;

static tl_loop *const *const loops_by_dtype[TL_DTYPE_COUNT] = {
    [TL_BOOL] = tl_uint8_loops,
    [TL_INT8] = tl_int8_loops,
    [TL_INT16] = tl_int16_loops,
    [TL_INT32] = tl_int32_loops,
    [TL_INT64] = tl_int64_loops,
    [TL_UINT8] = tl_uint8_loops,
    [TL_UINT16] = tl_uint16_loops,
    [TL_UINT32] = tl_uint32_loops,
    [TL_UINT64] = tl_uint64_loops,
    [TL_FLOAT32] = tl_float32_loops,
    [TL_FLOAT64] = tl_float64_loops,
    [TL_COMPLEX64] = tl_complex64_loops,
    [TL_COMPLEX128] = tl_complex128_loops,
};

tl_loop *tl_find_loop(tl_primitive primitive, tl_dtype dtype) {
  if (primitive == TL_PRIMITIVE_SELECT && tl_width(dtype) <= 8) {
    dtype = (tl_dtype)(TL_INT8 + __builtin_ctz((unsigned)tl_width(dtype)));
  }
  return loops_by_dtype[dtype] ? loops_by_dtype[dtype][primitive] : NULL;
}

tl_dtype tl_primitive_result(tl_primitive primitive, tl_dtype dtype) {
  if (primitive == TL_PRIMITIVE_COMPLEX) return dtype == TL_FLOAT32 ? TL_COMPLEX64 : TL_COMPLEX128;
  if (primitive < TL_PRIMITIVE_IMAG || primitive >= TL_PRIMITIVE_ADD) return dtype;
  if (primitive >= TL_PRIMITIVE_IS_NAN) return TL_BOOL;
  return dtype == TL_COMPLEX64 ? TL_FLOAT32 : TL_FLOAT64;
}

tl_operand tl_repeat(char *room, const void *element, size_t width) {
  tl_fill(room, TL_REPEAT_BYTES / width, width, element);
  return (tl_operand){room, 0};
}

static void run(tl_primitive primitive, tl_dtype dtype, void *out, const void *a, tl_operand b,
                size_t count) {
  if (count)
    tl_find_loop(primitive, dtype)(out, (tl_operand[]){{a, 1}, b}, count * tl_width(dtype));
}

void tl_elementwise_unary(tl_primitive primitive, tl_dtype dtype, void *out, const void *in,
                          size_t count) {
  tl_elementwise_binary(primitive, dtype, out, in, in, count);
}

TL_NOINLINE void tl_elementwise_binary(tl_primitive primitive, tl_dtype dtype, void *out,
                                       const void *a, const void *b, size_t count) {
  run(primitive, dtype, out, a, (tl_operand){b, 1}, count);
}

void tl_elementwise_scalar(tl_primitive primitive, tl_dtype dtype, void *out, const void *a,
                           const void *scalar, size_t count) {
  _Alignas(16) char room[TL_REPEAT_BYTES];
  run(primitive, dtype, out, a, tl_repeat(room, scalar, tl_width(dtype)), count);
}

TL_NOINLINE void tl_store_last(char *out, v128_t vector, size_t bytes) {
  if (bytes == 16) {
    wasm_v128_store(out, vector);
  } else {
    tl_store_partial(out, vector, bytes);
  }
}

void tl_compare_last(tl_loop *loop, char *out, const char *a, const char *b, size_t bytes,
                     size_t width) {
  v128_t padded[2][TL_REPEAT_BYTES / 16];
  for (size_t i = 0; 16 * i < bytes; i++) {
    padded[0][i] = wasm_v128_load(a + 16 * i);
    padded[1][i] = wasm_v128_load(b + 16 * i);
  }
  v128_t answers;
  loop((char *)&answers, (tl_operand[]){{(char *)padded[0], 1}, {(char *)padded[1], 1}},
       16 * width);
  tl_store_last(out, answers, bytes / width);
}
