#include "chains/kernels/register_interpreter.h"

#define ACTION_OF(name, arity, expression) [TL_PRIMITIVE_##name] = name,
static const uint8_t actions[TL_PRIMITIVE_COUNT] = {QUICK_PRIMITIVES(ACTION_OF)};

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
void tl_plan_routines(tl_routines *routines, const tl_block_walk *walk) {
  const tl_blocks *work = walk->work;
  const tl_term *terms = work->expression->terms;
  const tl_operand *operands = walk->operands;
  int count = work->expression->count;
  routine_writer writer = {routines->instructions};
  routines->covered = 0;
  for (int i = 0, next; i < count; i = next) {
    for (next = i + 1; next < count && work->places[next].source != TL_COMPUTED;) next++;
    if (work->places[i].source != TL_COMPUTED || !may_interpret(&terms[i])) continue;
    bool goes_on =
        next < count && may_interpret(&terms[next]) && terms[next].dtype == terms[i].dtype;
    if (!writer.held && !goes_on) continue;
    routines->starts[i] = writer.held ? NULL : writer.next;
    routines->covered |= 1ULL << i;
    writer.is_wide = terms[i].dtype == TL_FLOAT64;
    add_primitive(&writer, terms[i].primitive, &operands[i], &operands[terms[i].operands[0]],
                  &operands[terms[i].operands[1]]);
    if (!goes_on || work->places[i].last_user != next) store_result(&writer, !goes_on);
  }
}

static void run_routine(tl_instruction *routine, size_t count) {
  tl_instruction *instruction = routine;
  do {
    instruction->data = instruction->operand->data;
  } while (instruction++->action != FINISH);
  (routine->is_wide ? tl_run_routine_f64 : tl_run_routine_f32)(routine, count);
}

/* Computes the elements of a covered term that follow the `done` of its routine. */
static void finish_term(const tl_block_walk *walk, int index, size_t done, size_t count) {
  const uint8_t *numbers = walk->work->expression->terms[index].operands;
  size_t skipped = done * walk->work->places[index].width;
  tl_operand rests[TL_MOST_TERMS];
  for (int k = 0; k <= TL_MOST_OPERANDS; k++) {
    int term = k < TL_MOST_OPERANDS ? numbers[k] : index;
    rests[term] = walk->operands[term];
    rests[term].data += skipped * rests[term].moves;
  }
  tl_run_term(walk->work, index, rests, count - done);
}

void tl_interpret_block(const tl_routines *routines, const tl_block_walk *walk, size_t count) {
  const tl_blocks *work = walk->work;
  size_t whole = count - count % TL_BLOCK_MULTIPLE;
  for (int i = 0; i < work->expression->count; i++) {
    if (work->places[i].source != TL_COMPUTED) continue;
    if (!whole || !(routines->covered >> i & 1)) {
      tl_run_term(work, i, walk->operands, count);
      continue;
    }
    if (routines->starts[i]) run_routine(routines->starts[i], whole);
    if (whole < count) finish_term(walk, i, whole, count);
  }
}
