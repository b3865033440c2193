/* The loops of the signed and unsigned integers of one width, which share those whose bits agree.
 * The including file first names `signed_lane` and `unsigned_lane`, and afterwards defines the
 * functions that are only declared here. */
#pragma once

#include "kernels/elementwise/loop.h"

/* Unsigned, so that arithmetic wraps. */
typedef unsigned_lane lanes __attribute__((vector_size(16)));
typedef signed_lane signed_lanes __attribute__((vector_size(16)));

#define WIDTH sizeof(unsigned_lane)
#define SIGNED(vector) ((signed_lanes)(vector))

TL_INLINE v128_t multiply(v128_t a, v128_t b);
/* One bool in each lane. */
TL_INLINE v128_t load_bools(const char *bools);

static UNROLLED_LOOP(add, 2, a + b);
static LOOP(sub, 2, a - b);
static LOOP(mul, 2, multiply((v128_t)a, (v128_t)b));
static LOOP(signed_max, 2, __builtin_elementwise_max(SIGNED(a), SIGNED(b)));
static LOOP(signed_min, 2, __builtin_elementwise_min(SIGNED(a), SIGNED(b)));
static LOOP(unsigned_max, 2, __builtin_elementwise_max(a, b));
static LOOP(unsigned_min, 2, __builtin_elementwise_min(a, b));
static COMPARISON_LOOP(equal, WIDTH, a == b);
static COMPARISON_LOOP(signed_less, WIDTH, SIGNED(a) < SIGNED(b));

/* Moves `*bools` on by `step`. */
TL_INLINE lanes choose(const char **bools, size_t step, lanes a, lanes b) {
  lanes mask = -(lanes)load_bools(*bools);
  *bools += step;
  return (a & mask) | (b & ~mask);
}

static void select_lanes(char *out, const tl_operand *in, size_t bytes) {
  tl_operand condition = *in++;
  OPEN_2;
  EACH_VECTOR(2, choose(&condition.data, condition.moves * (16 / WIDTH), a, b))
}

#define SHARED_LOOPS                                                                               \
  [TL_PRIMITIVE_ADD] = add, [TL_PRIMITIVE_SUB] = sub, [TL_PRIMITIVE_MUL] = mul,                    \
  [TL_PRIMITIVE_EQUAL] = equal, [TL_PRIMITIVE_AND] = tl_and_loop, [TL_PRIMITIVE_OR] = tl_or_loop,  \
  [TL_PRIMITIVE_XOR] = tl_xor_loop
#define SIGNED_LOOPS                                                                               \
  SHARED_LOOPS, [TL_PRIMITIVE_MAXIMUM] = signed_max, [TL_PRIMITIVE_MINIMUM] = signed_min,          \
                [TL_PRIMITIVE_LESS] = signed_less, [TL_PRIMITIVE_SELECT] = select_lanes
#define UNSIGNED_LOOPS                                                                             \
  SHARED_LOOPS, [TL_PRIMITIVE_MAXIMUM] = unsigned_max, [TL_PRIMITIVE_MINIMUM] = unsigned_min
