#include "fusion/kernels/register_interpreter.h"

#include "fusion/kernels/routine.h"

#define ACTION_OF(name, arity, expression) [TL_PRIMITIVE_##name] = name,
static const uint8_t actions[TL_PRIMITIVE_COUNT] = {QUICK_PRIMITIVES(ACTION_OF)};

enum { MOST_INSTRUCTIONS_A_PRIMITIVE = 3 };
_Static_assert(sizeof(tl_instruction) * MOST_INSTRUCTIONS_A_PRIMITIVE * TL_MOST_TERMS <=
                   sizeof(void *) * TL_ROUTINE_WORDS,
               "the routines fit their room");

typedef struct routine_writer {
  tl_instruction *next;
  const tl_operand *held; /* what the registers hold, or NULL between routines */
  bool is_wide;
} routine_writer;

static void add_instruction(routine_writer *writer, int action, const tl_operand *operand) {
  *writer->next++ = (tl_instruction){(uint8_t)(action + !operand->moves), writer->is_wide, operand};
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
  return (term->dtype == TL_FLOAT32 || term->dtype == TL_FLOAT64) && actions[term->primitive];
}

/* Makes a routine of each run of two or more steps that allow it. */
static void plan_routines(const tl_blocks *work, tl_term_state *states, void *room) {
  const tl_term *terms = work->expression->terms;
  int count = work->expression->count;
  routine_writer writer = {room};
  for (int i = 0, next; i < count; i = next) {
    for (next = i + 1; next < count && work->places[next].source != TL_COMPUTED;) next++;
    if (work->places[i].source != TL_COMPUTED || !may_interpret(&terms[i])) continue;
    bool goes_on =
        next < count && may_interpret(&terms[next]) && terms[next].dtype == terms[i].dtype;
    if (!writer.held && !goes_on) continue;
    if (!writer.held) states[i].routine = writer.next;
    writer.is_wide = terms[i].dtype == TL_FLOAT64;
    states[i].is_interpreted = true;
    add_primitive(&writer, terms[i].primitive, &states[i].operand,
                  &states[terms[i].operands[0]].operand, &states[terms[i].operands[1]].operand);
    if (!goes_on || work->places[i].last_user != next) store_result(&writer, !goes_on);
  }
}

static void run_routine(void *routine, size_t count) {
  tl_instruction *instruction = routine;
  do {
    instruction->data = instruction->operand->data;
  } while (instruction++->action != FINISH);
  (instruction[-1].is_wide ? tl_run_routine_f64 : tl_run_routine_f32)(routine, count);
}

const tl_routines tl_register_interpreter = {plan_routines, run_routine};
