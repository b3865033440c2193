/* Runs a routine in one precision. Define TL_REAL_BITS and RUN_ROUTINE first. */
#include "chains/kernels/routine.h"
#include "kernels/elementwise/real.h"

/* With eight, a chain of six primitives took 10% longer. More would not fit the registers. */
enum { VECTORS = TL_BLOCK_MULTIPLE * sizeof(float) / 16 };

#define EACH_HELD(statement)                                                                       \
  TL_UNROLL                                                                                        \
  for (size_t i = 0; i < VECTORS; i++) {                                                           \
    statement;                                                                                     \
  }
#define CASE(action, operand, expression)                                                          \
  case action:                                                                                     \
    EACH_HELD(reals a = held[i]; reals b = (operand); (void)a; (void)b; held[i] = (expression))    \
    continue;
#define CASES_1(name, expression) CASE(name, a, expression)
#define CASES_2(name, expression)                                                                  \
  CASE(name, moving[i], expression) CASE(name##_REPEATED, *start, expression)
#define CASES(name, arity, expression) CASES_##arity(name, expression)

void RUN_ROUTINE(const tl_instruction *instructions, size_t count) {
  typedef reals loose_reals __attribute__((aligned(sizeof(real))));
  reals held[VECTORS] = {0};
  size_t at = 0;
  for (const tl_instruction *next = instructions;;) {
    const tl_instruction *instruction = next++;
    loose_reals *start = (loose_reals *)instruction->data;
    loose_reals *moving = (loose_reals *)((uintptr_t)start + at);
    switch (instruction->action) {
      CASES_2(LOAD, b)
      QUICK_PRIMITIVES(CASES)
    default: __builtin_unreachable();
    case STORE:
    case FINISH: EACH_HELD(((volatile loose_reals *)moving)[i] = held[i])
    }
    if (instruction->action == STORE) continue;
    at += sizeof held;
    if (at == count * sizeof(real)) return;
    next = instructions;
  }
}
