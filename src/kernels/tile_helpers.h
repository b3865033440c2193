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

/* The same address, of which the compiler knows nothing. Constants that are added to it then stay
 * offsets of the loads, which is how V8 tells that two of them are adjacent. */
TL_INLINE char *opaque(const void *address) {
  __asm__("" : "+r"(address));
  return (char *)address;
}

/* Has a value worked out here, in the order written. V8 keeps the order that it is given, and in
 * the one that LLVM would choose a large tile does not fit the registers. */
TL_INLINE v128_t in_order(v128_t value) {
#ifdef __wasm_simd128__
  __asm__ volatile("" : "+r"(value));
#endif
  return value;
}

TL_INLINE void load_vectors(v128_t *vectors, const void *in, size_t count) {
  EACH(v, count) vectors[v] = wasm_v128_load((const char *)in + v * VECTOR_BYTES);
}

/* Stores `count` adjacent vectors. V8 widens a pair of stores to one only if the higher comes
 * first; otherwise it adds a second, in case that one should trap. LLVM keeps the order only of
 * volatile stores. */
TL_INLINE void store_vectors(void *out, const v128_t *vectors, size_t count) {
  typedef volatile v128_t unaligned __attribute__((aligned(1), may_alias));
  EACH(i, count) {
    size_t v = (i ^ 1) < count ? i ^ 1 : i;
    ((unaligned *)out)[v] = vectors[v];
  }
}

static inline size_t divide_up(size_t count, size_t unit) {
  return count / unit + (count % unit != 0);
}

/* Whole cache lines, with room for reading a vector past the end. */
static inline size_t padded_bytes(size_t bytes) {
  return (bytes + TL_OVERREAD + TL_CACHE_LINE - 1) / TL_CACHE_LINE * TL_CACHE_LINE;
}
