/* Stamps out loops. A file that uses these names its vector type `lanes`; an expression reads the
 * operands as `a`, `b` and `c`. */
#pragma once

#include "kernels/elementwise/elementwise_op.h"
#include "kernels/simd.h"

typedef tl_loop *const tl_loop_table[TL_PRIMITIVE_COUNT];

extern tl_loop_table tl_int8_loops, tl_int16_loops, tl_int32_loops, tl_int64_loops;
extern tl_loop_table tl_uint8_loops, tl_uint16_loops, tl_uint32_loops, tl_uint64_loops;
extern tl_loop_table tl_float32_loops, tl_float64_loops, tl_complex64_loops, tl_complex128_loops;

/* Loops that serve several dtypes. */
tl_loop tl_and_loop, tl_or_loop, tl_xor_loop;
tl_loop tl_add_float32, tl_sub_float32, tl_neg_float32;
tl_loop tl_add_float64, tl_sub_float64, tl_neg_float64, tl_complex_of_float64;

/* Stores up to 16 bytes. */
void tl_store_last(char *out, v128_t vector, size_t bytes);
/* Runs a comparison on fewer than 16 elements. */
void tl_compare_last(tl_loop *loop, char *out, const char *a, const char *b, size_t bytes,
                     size_t width);

#define LOAD(pointer, vector) ((lanes)wasm_v128_load((pointer) + (ptrdiff_t)16 * (vector)))

/* What a loop of one, two or three operands does with them. */
#define OPEN_1 const char *at_a = in[0].data
#define OPEN_2                                                                                     \
  const char *at_a = in[0].data, *at_b = in[1].data;                                               \
  size_t moves_a = in[0].moves, moves_b = in[1].moves
#define OPEN_3                                                                                     \
  OPEN_2;                                                                                          \
  const char *at_c = in[2].data;                                                                   \
  size_t moves_c = in[2].moves
#define READ_1(vector) lanes a = LOAD(at_a, vector)
#define READ_2(vector) READ_1(vector), b = LOAD(at_b, vector)
#define READ_3(vector) READ_2(vector), c = LOAD(at_c, vector)
#define MOVE_1(step) at_a += (step)
#define MOVE_2(step) at_a += (step) * moves_a, at_b += (step) * moves_b
#define MOVE_3(step) MOVE_2(step), at_c += (step) * moves_c

#define EACH_VECTOR(arity, expression)                                                             \
  for (;; bytes -= 16, out += 16, MOVE_##arity(16)) {                                              \
    READ_##arity(0);                                                                               \
    v128_t result = (v128_t)(expression);                                                          \
    if (bytes <= 16) {                                                                             \
      tl_store_last(out, result, bytes);                                                           \
      return;                                                                                      \
    }                                                                                              \
    wasm_v128_store(out, result);                                                                  \
  }

/* One vector a turn, for an expression that takes longer than the turn itself. */
#define LOOP(name, arity, expression)                                                              \
  void name(char *out, const tl_operand *in, size_t bytes) {                                       \
    OPEN_##arity;                                                                                  \
    EACH_VECTOR(arity, expression)                                                                 \
  }

/* V8 can widen a pair of stores to 256 bits only if no load stands between them. */
#define EACH_LINE(arity, expression)                                                               \
  for (; bytes > 64; bytes -= 64, out += 64, MOVE_##arity(64)) {                                   \
    v128_t results[4];                                                                             \
    TL_UNROLL                                                                                      \
    for (ptrdiff_t i = 0; i < 4; i++) {                                                            \
      READ_##arity(i);                                                                             \
      results[i] = (v128_t)(expression);                                                           \
    }                                                                                              \
    TL_UNROLL                                                                                      \
    for (ptrdiff_t i = 0; i < 4; i++) wasm_v128_store(out + 16 * i, results[i]);                   \
  }

/* A cache line a turn, for an expression of a few instructions. */
#define UNROLLED_LOOP(name, arity, expression)                                                     \
  void name(char *out, const tl_operand *in, size_t bytes) {                                       \
    OPEN_##arity;                                                                                  \
    EACH_LINE(arity, expression)                                                                   \
    EACH_VECTOR(arity, expression)                                                                 \
  }

/* When only the first operand moves, the others stay in registers: a third faster. */
#define WHILE_HELD(arity, expression)                                                              \
  if (moves_a > ((arity) == 2 ? moves_b : moves_b | in[(arity) - 1].moves)) {                      \
    lanes b = LOAD(at_b, 0);                                                                       \
    __attribute__((unused)) lanes c = LOAD(in[(arity) - 1].data, 0);                               \
    EACH_LINE(1, expression)                                                                       \
  }

/* For a bound, which is mostly a scalar. */
#define HOLDING_LOOP(name, arity, expression)                                                      \
  void name(char *out, const tl_operand *in, size_t bytes) {                                       \
    OPEN_##arity;                                                                                  \
    WHILE_HELD(arity, expression)                                                                  \
    EACH_VECTOR(arity, expression)                                                                 \
  }

/* For arithmetic, which is unrolled whichever operands move. */
#define BROADCASTING_LOOP(name, commutes, expression)                                              \
  void name(char *out, const tl_operand *in, size_t bytes) {                                       \
    OPEN_2;                                                                                        \
    if ((commutes) && !moves_a) at_a = at_b, at_b = in[0].data, moves_a = moves_b, moves_b = 0;    \
    WHILE_HELD(2, expression)                                                                      \
    EACH_LINE(2, expression)                                                                       \
    EACH_VECTOR(2, expression)                                                                     \
  }

/* One element a turn, for what wasm has no vector instruction for. */
#define SCALAR_LOOP(name, type, expression)                                                        \
  void name(char *out, const tl_operand *in, size_t bytes) {                                       \
    OPEN_2;                                                                                        \
    for (; bytes; bytes -= sizeof(type), out += sizeof(type), MOVE_2(sizeof(type))) {              \
      type a = *(const type *)at_a, b = *(const type *)at_b;                                       \
      *(type *)out = (expression);                                                                 \
    }                                                                                              \
  }

/* Sixteen bools from as many masks, which fill `width` vectors. */
TL_INLINE v128_t tl_masks_to_bools(v128_t *masks, size_t width) {
  TL_UNROLL
  for (size_t i = 0; i < 4; i++) {
    if (width == 8) masks[i] = wasm_i16x8_narrow_i32x4(masks[2 * i], masks[2 * i + 1]);
  }
  if (width >= 4) {
    masks[0] = wasm_i16x8_narrow_i32x4(masks[0], masks[1]);
    masks[1] = wasm_i16x8_narrow_i32x4(masks[2], masks[3]);
  }
  return wasm_i8x16_abs(width > 1 ? wasm_i8x16_narrow_i16x8(masks[0], masks[1]) : masks[0]);
}

/* `mask` is all ones in the lanes that are true. */
#define COMPARISON_LOOP(name, width, mask)                                                         \
  void name(char *out, const tl_operand *in, size_t bytes) {                                       \
    OPEN_2;                                                                                        \
    for (; bytes >= 16 * (width); bytes -= 16 * (width), out += 16, MOVE_2(16 * (width))) {        \
      v128_t masks[8];                                                                             \
      TL_UNROLL                                                                                    \
      for (size_t i = 0; i < (width); i++) {                                                       \
        READ_2(i);                                                                                 \
        masks[i] = (v128_t)(mask);                                                                 \
      }                                                                                            \
      wasm_v128_store(out, tl_masks_to_bools(masks, width));                                       \
    }                                                                                              \
    if (bytes) tl_compare_last(name, out, at_a, at_b, bytes, width);                               \
  }
