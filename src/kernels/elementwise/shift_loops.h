/* Shifts, for the 32-bit and 64-bit integers; narrower ones are widened. Include it after
 * integer_loops.h. */
#pragma once

#include "kernels/elementwise/loop.h"

/* TensorFlow clamps a shift to the bits that there are. */
#define LAST_BIT ((int)(8 * WIDTH) - 1)
#define PLACES(count) ((count) > LAST_BIT ? LAST_BIT : (count) > 0 ? (int)(count) : 0)

/* A vector shifts only by one number for all its lanes, which pays for four but not for two. */
#define SHIFT_LOOP(name, vector, lane, count_lane, shift)                                          \
  static SCALAR_LOOP(name##_each, lane, a shift PLACES((count_lane)b));                            \
  static void name(char *out, const tl_operand *in, size_t bytes) {                                \
    if (WIDTH == 8 || in[1].moves || !in[0].moves) {                                               \
      name##_each(out, in, bytes);                                                                 \
      return;                                                                                      \
    }                                                                                              \
    lane places = (lane)PLACES(*(const count_lane *)in[1].data);                                   \
    OPEN_1;                                                                                        \
    EACH_VECTOR(1, (vector)a shift places)                                                         \
  }

SHIFT_LOOP(signed_left, lanes, unsigned_lane, signed_lane, <<)
SHIFT_LOOP(unsigned_left, lanes, unsigned_lane, unsigned_lane, <<)
SHIFT_LOOP(signed_right, signed_lanes, signed_lane, signed_lane, >>)
SHIFT_LOOP(unsigned_right, lanes, unsigned_lane, unsigned_lane, >>)

#define SIGNED_SHIFTS                                                                              \
  [TL_PRIMITIVE_SHIFT_LEFT] = signed_left, [TL_PRIMITIVE_SHIFT_RIGHT] = signed_right
#define UNSIGNED_SHIFTS                                                                            \
  [TL_PRIMITIVE_SHIFT_LEFT] = unsigned_left, [TL_PRIMITIVE_SHIFT_RIGHT] = unsigned_right
