#include "graphs/kernels/register_interpreter.h"

#define TL_REAL_BITS 32
#include "kernels/elementwise/real.h"

/* Each primitive's name, arity and expression. */
#define QUICK_PRIMITIVES(X)                                                                        \
  X(ADD, 2, a + b)                                                                                 \
  X(SUB, 2, a - b)                                                                                 \
  X(MUL, 2, (a * b))                                                                               \
  X(DIV, 2, a / b)                                                                                 \
  X(ABS, 1, quick_magnitude(a))                                                                    \
  X(SQUARE, 1, (a * a))                                                                            \
  X(SQRT, 1, square_root(a))                                                                       \
  X(RELU, 1, relu(a))                                                                              \
  X(RELU6, 1, relu6(a))

enum { VECTORS = TL_ROUTINE_ELEMENTS / REAL_LANES };

/* An action with an operand is followed by its twin for an operand that does not move. */
#define ACTIONS_1(name) name,
#define ACTIONS_2(name) name, name##_REPEATED,
#define ACTIONS(name, arity, expression) ACTIONS_##arity(name)
enum { FINISH, STORE, ACTIONS_2(LOAD) QUICK_PRIMITIVES(ACTIONS) };

#define ACTION_OF(name, arity, expression) [TL_PRIMITIVE_##name] = name,
static const uint8_t actions[TL_PRIMITIVE_COUNT] = {QUICK_PRIMITIVES(ACTION_OF)};

typedef struct tl_instruction {
  int action;
  const tl_operand *operand;
  const char *data; /* the operand's, in the current run */
} tl_instruction;

enum { MOST_INSTRUCTIONS_A_PRIMITIVE = 3 };
_Static_assert(sizeof(tl_instruction) * MOST_INSTRUCTIONS_A_PRIMITIVE * TL_MOST_TERMS <=
                   sizeof(void *) * TL_ROUTINE_WORDS,
               "the routines fit their room");

typedef struct routine_writer {
  tl_instruction *next;
  const tl_operand *held; /* what the registers hold, or NULL between routines */
} routine_writer;

static TL_NOINLINE void add_instruction(routine_writer *writer, int action,
                                        const tl_operand *operand) {
  *writer->next++ = (tl_instruction){action + !operand->moves, operand};
}

/* Adds result = primitive(a, b); a primitive of one operand has it as both. Operands may get other
 * data between runs, but not start or stop moving. Only the next primitive can read a result that
 * is not stored. */
static void add_primitive(routine_writer *writer, tl_primitive primitive, const tl_operand *result,
                          const tl_operand *a, const tl_operand *b) {
  const tl_operand *held = writer->held;
  if (primitive == TL_PRIMITIVE_MUL && a == b) primitive = TL_PRIMITIVE_SQUARE;
  if ((b == held || !a->moves) &&
      (primitive == TL_PRIMITIVE_ADD || primitive == TL_PRIMITIVE_MUL)) {
    const tl_operand *other = a;
    a = b, b = other;
  }
  bool is_unary = tl_primitive_arity(primitive) == 1;
  if (b == held && !is_unary && writer->next[-1].action != STORE)
    add_instruction(writer, STORE, held);
  if (a != held) add_instruction(writer, LOAD, a);
  add_instruction(writer, actions[primitive], is_unary ? result : b);
  writer->held = result;
}

static void store_result(routine_writer *writer, bool ends) {
  add_instruction(writer, ends ? FINISH : STORE, writer->held);
  if (ends) writer->held = NULL;
}

static bool may_interpret(const tl_term *term) {
  return term->dtype == TL_FLOAT32 && actions[term->primitive];
}

/* Makes a routine of each run of two or more steps that allow it. */
static void plan_routines(const tl_blocks *work, tl_term_state *states, void *room) {
  const tl_term *terms = work->expression->terms;
  int count = work->expression->count;
  routine_writer writer = {room};
  for (int i = 0, next; i < count; i = next) {
    for (next = i + 1; next < count && work->places[next].source != TL_COMPUTED;) next++;
    if (work->places[i].source != TL_COMPUTED || !may_interpret(&terms[i])) continue;
    bool goes_on = next < count && may_interpret(&terms[next]);
    if (!writer.held && !goes_on) continue;
    if (!writer.held) states[i].routine = writer.next;
    states[i].is_interpreted = true;
    add_primitive(&writer, terms[i].primitive, &states[i].operand,
                  &states[terms[i].operands[0]].operand, &states[terms[i].operands[1]].operand);
    if (!goes_on || work->places[i].last_user != next) store_result(&writer, !goes_on);
  }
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

static void run_routine(void *routine, size_t count) {
  tl_instruction *instructions = routine;
  typedef reals loose_reals __attribute__((aligned(sizeof(real))));
  for (tl_instruction *instruction = instructions;
       instruction->data = instruction->operand->data, instruction->action != FINISH;)
    instruction++;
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

const tl_routines tl_register_interpreter = {plan_routines, run_routine};
