/* The instructions of the register interpreter. */
#pragma once

#include "kernels/elementwise/blocks.h"

/* Each primitive's name, arity and expression. */
#define QUICK_PRIMITIVES(X)                                                                        \
  X(ADD, 2, a + b)                                                                                 \
  X(SUB, 2, a - b)                                                                                 \
  X(MUL, 2, (a * b))                                                                               \
  X(DIV, 2, a / b)                                                                                 \
  X(MAXIMUM, 2, larger(a, b))                                                                      \
  X(MINIMUM, 2, smaller(a, b))                                                                     \
  X(NEG, 1, times_sign(a, SPLAT(-1)))                                                              \
  X(ABS, 1, quick_magnitude(a))                                                                    \
  X(SQUARE, 1, (a * a))                                                                            \
  X(SQRT, 1, square_root(a))                                                                       \
  X(RELU, 1, relu(a))                                                                              \
  X(RELU6, 1, relu6(a))

/* An action with an operand is followed by its twin for an operand that does not move. */
#define ACTIONS_1(name) name,
#define ACTIONS_2(name) name, name##_REPEATED,
#define ACTIONS(name, arity, expression) ACTIONS_##arity(name)
enum { FINISH, STORE, ACTIONS_2(LOAD) QUICK_PRIMITIVES(ACTIONS) };

typedef struct tl_instruction {
  uint8_t action;
  bool is_wide; /* it is on float64, as is its whole routine */
  const tl_operand *operand;
  const char *data; /* the operand's, in the current run */
} tl_instruction;

/* `count` is a multiple of TL_BLOCK_MULTIPLE, and not 0. */
void tl_run_routine_f32(const tl_instruction *instructions, size_t count);
void tl_run_routine_f64(const tl_instruction *instructions, size_t count);
