#include "kernels/maps/relay.h"

#define TL_REAL_BITS 32
#include "kernels/maps/real.h"

/* Each map's name, arity and expression. */
#define QUICK_MAPS(X)                                                                              \
  X(ADD, 2, a + b)                                                                                 \
  X(SUB, 2, a - b)                                                                                 \
  X(MUL, 2, (a * b))                                                                               \
  X(DIV, 2, a / b)                                                                                 \
  X(ABS, 1, quick_magnitude(a))                                                                    \
  X(SQUARE, 1, (a * a))                                                                            \
  X(SQRT, 1, square_root(a))                                                                       \
  X(RELU, 1, relu(a))                                                                              \
  X(RELU6, 1, relu6(a))

enum { VECTORS = TL_RELAY_ELEMENTS / REAL_LANES };

/* An action with an operand is followed by its twin for an operand that does not move. */
#define ACTIONS_1(name) name,
#define ACTIONS_2(name) name, name##_REPEATED,
#define ACTIONS(name, arity, expression) ACTIONS_##arity(name)
enum { FINISH, STORE, ACTIONS_2(LOAD) QUICK_MAPS(ACTIONS) };

#define ACTION_OF(name, arity, expression) [TL_MAP_##name] = name,
static const uint8_t actions[TL_MAP_COUNT] = {QUICK_MAPS(ACTION_OF)};

bool tl_can_relay(tl_map map) { return actions[map]; }

static TL_NOINLINE void add_leg(tl_relay_writer *writer, int action, const tl_operand *operand) {
  *writer->next++ = (tl_leg){action + !operand->moves, operand};
}

void tl_relay_add(tl_relay_writer *writer, tl_map map, const tl_operand *result,
                  const tl_operand *a, const tl_operand *b) {
  const tl_operand *held = writer->held;
  if (map == TL_MAP_MUL && a == b) map = TL_MAP_SQUARE;
  if ((b == held || !a->moves) && (map == TL_MAP_ADD || map == TL_MAP_MUL)) {
    const tl_operand *other = a;
    a = b, b = other;
  }
  bool is_unary = tl_map_arity(map) == 1;
  if (b == held && !is_unary && writer->next[-1].action != STORE) add_leg(writer, STORE, held);
  if (a != held) add_leg(writer, LOAD, a);
  add_leg(writer, actions[map], is_unary ? result : b);
  writer->held = result;
}

void tl_relay_store(tl_relay_writer *writer, bool ends) {
  add_leg(writer, ends ? FINISH : STORE, writer->held);
  if (ends) writer->held = NULL;
}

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

void tl_relay_run(tl_leg *legs, size_t count) {
  typedef reals loose_reals __attribute__((aligned(sizeof(real))));
  for (tl_leg *leg = legs; leg->data = leg->operand->data, leg->action != FINISH;) leg++;
  reals held[VECTORS] = {0};
  size_t at = 0;
  for (const tl_leg *next = legs;;) {
    const tl_leg *leg = next++;
    loose_reals *start = (loose_reals *)leg->data;
    loose_reals *moving = (loose_reals *)((uintptr_t)start + at);
    switch (leg->action) {
      CASES_2(LOAD, b)
      QUICK_MAPS(CASES)
    default: __builtin_unreachable();
    case STORE:
    case FINISH: EACH_HELD(((volatile loose_reals *)moving)[i] = held[i])
    }
    if (leg->action == STORE) continue;
    at += sizeof held;
    if (at == count * sizeof(real)) return;
    next = legs;
  }
}
