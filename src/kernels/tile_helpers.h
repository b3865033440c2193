/* Arithmetic on vectors of float32, float64, int32 or int64. `type` is a constant wherever these
 * are inlined, so one function body serves every dtype. */
#pragma once

#include "base/dtype.h"
#include "base/memory.h"
#include "kernels/simd.h"

enum { VECTOR_BYTES = 16 };

/* A loop that is unrolled in full, so that the arrays that it indexes become registers. */
#define EACH(index, count)                                                                         \
  TL_UNROLL                                                                                        \
  for (size_t index = 0; index < (count); index++)

TL_INLINE size_t lane_bytes(tl_dtype type) {
  return type == TL_FLOAT32 || type == TL_INT32 ? 4 : 8;
}

TL_INLINE v128_t lanes_splat(tl_dtype type, const void *element) {
  return lane_bytes(type) == 4 ? wasm_v128_load32_splat(element) : wasm_v128_load64_splat(element);
}

TL_INLINE v128_t lanes_add(tl_dtype type, v128_t a, v128_t b) {
  if (type == TL_FLOAT32) return wasm_f32x4_add(a, b);
  if (type == TL_FLOAT64) return wasm_f64x2_add(a, b);
  return type == TL_INT32 ? wasm_i32x4_add(a, b) : wasm_i64x2_add(a, b);
}

/* a * b + c */
TL_INLINE v128_t lanes_madd(tl_dtype type, v128_t a, v128_t b, v128_t c) {
  if (type == TL_FLOAT32) return tl_f32x4_madd(a, b, c);
  if (type == TL_FLOAT64) return tl_f64x2_madd(a, b, c);
  return lanes_add(type, type == TL_INT32 ? wasm_i32x4_mul(a, b) : wasm_i64x2_mul(a, b), c);
}

static inline size_t divide_up(size_t count, size_t unit) {
  return count / unit + (count % unit != 0);
}

/* Whole cache lines, with room for reading a vector past the end. */
static inline size_t padded_bytes(size_t bytes) {
  return (bytes + TL_OVERREAD + TL_CACHE_LINE - 1) / TL_CACHE_LINE * TL_CACHE_LINE;
}
