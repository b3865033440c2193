/* Tells what each step and variable of a loop is for. It changes nothing in the program. */
#include "sequences/raising.h"

bool tl_runs_every_iteration(const tl_raising *it, const tl_step *step) {
  const tl_value *guard = step->place.guard;
  return step->place.loop == it->loop->step &&
         (guard == it->guard || guard == it->loop->step->place.guard);
}

bool tl_is_loop_machinery(const tl_raising *it, const tl_step *step) {
  bool repeats = step->kind == TL_STEP_UPDATE || step->kind == TL_STEP_REPEAT;
  return step == it->loop->branch || step->place.guard == it->loop->branch->outputs[0] ||
         (repeats && step->place.loop == it->loop->step);
}

static bool is_current_row(const tl_raising *it, tl_linear index) {
  return index.rate == 1 && index.offset == it->seeded;
}

/* A loop may stop short of the last row. But where a stream has put a symbol for a declared length,
 * the loop's count may be that length. */
static bool has_enough_rows(const tl_raising *it, tl_dim length) {
  if (length == it->rows) return true;
  if (it->seeded || it->rows > INT32_MAX) return false;
  return tl_is_constant(length) ? length > it->rows : !it->builder->program->hides_length;
}

bool tl_reads_item(const tl_raising *it, const tl_step *step, tl_row_read *read) {
  return tl_runs_every_iteration(it, step) && tl_read_row(it->loop, step, read) &&
         is_current_row(it, read->index) &&
         has_enough_rows(it, read->source->fact.dims[read->axis]);
}

/* Whether every step can run in a scan, and one of them reads an item. */
static bool check_steps(const tl_raising *it) {
  bool reads = false;
  TL_FOR_EACH_IN_LOOP(it, step) {
    if (tl_is_loop_machinery(it, step)) continue;
    if (step->rejected || (step->kind == TL_STEP_OP && !step->operation.def)) return false;
    const tl_value *guard = step->place.guard;
    if (guard && guard != it->loop->step->place.guard && !tl_is_in_loop(it->loop, guard)) {
      return false;
    }
    for (int i = 0; i < step->num_inputs; i++) {
      if (step->inputs[i]->producer == it->loop->branch) return false;
    }
    if (it->seeded && step->required) return false;
    reads = reads || tl_reads_item(it, step, &(tl_row_read){0});
  }
  return reads;
}

/* Only those of that op, unless it is NULL. */
static int count_readers_of(const tl_raising *it, const tl_value *value, const char *op) {
  int count = 0;
  TL_FOR_EACH_IN_LOOP(it, step) {
    if (step->place.guard == it->loop->branch->outputs[0]) continue;
    if (op && !tl_step_is(step, op)) continue;
    for (int i = 0; i < step->num_inputs; i++) count += step->inputs[i] == value;
  }
  return count;
}

static int count_readers(const tl_raising *it, const tl_value *value) {
  return count_readers_of(it, value, NULL);
}

/* The list, or the flow, that a step of writing one element starts from; NULL for any other. */
static tl_value *written_to(const tl_step *step) {
  tl_list_kind kind = tl_list_step(step);
  return kind == TL_LIST_SET ? step->inputs[0] : kind == TL_ARRAY_WRITE ? step->inputs[3] : NULL;
}

/* The length of a list that has no elements yet, and is of the write's dtype. */
static tl_dim empty_length(const tl_value *list, const tl_step *write) {
  const tl_step *maker = list->producer;
  tl_list_kind kind = tl_list_step(maker);
  bool matches = tl_list_step(write) == TL_LIST_SET
                     ? kind == TL_LIST_RESERVE
                     : kind == TL_ARRAY_NEW && write->inputs[0] == maker->outputs[0];
  if (!matches || maker->operation.types[0] != write->operation.types[0]) return TL_UNKNOWN;
  return tl_only_item(maker->inputs[kind == TL_LIST_RESERVE]);
}

/* In a seeded loop, element 0 must be the first value of the state whose next ones follow it. */
static bool is_one_state(const tl_raising *it, const tl_value *first, const tl_value *next) {
  for (int i = 0; i < it->loop->count; i++) {
    if (it->loop->initial[i] == first && it->loop->current[i] != first &&
        tl_next_value(it->loop, i) == next) {
      return true;
    }
  }
  return false;
}

static const tl_value *before_seeding(const tl_raising *it, const tl_value *list,
                                      const tl_step *write) {
  const tl_step *first = list->producer;
  if (!written_to(first) || tl_only_item(first->inputs[1])) return NULL;
  return is_one_state(it, first->inputs[2], write->inputs[2]) ? written_to(first) : NULL;
}

static bool read_list(const tl_raising *it, int index, tl_loop_variable *own) {
  const tl_added_loop *loop = it->loop;
  const tl_step *write = own->next->producer;
  tl_linear at;
  if (written_to(write) != loop->current[index] || !tl_runs_every_iteration(it, write) ||
      count_readers(it, loop->current[index]) != 1 || count_readers(it, own->next) != 1 ||
      !tl_read_linear(loop, write->inputs[1], 0, &at)) {
    return false;
  }
  const tl_value *list = loop->initial[index];
  if (it->seeded) list = before_seeding(it, list, write);
  const tl_fact *element = &write->inputs[2]->fact;
  if (!list || !tl_same_shape(element, element) || element->rank == TL_MAX_RANK) return false;
  tl_dim length = empty_length(list, write);
  bool stacks = is_current_row(it, at) && length == it->rows;
  bool keeps = !at.rate && !at.offset && length == 1 && !it->seeded && tl_has_shape(element);
  if (stacks || keeps)
    *own = (tl_loop_variable){stacks ? TL_STACKS : TL_KEEPS, write->inputs[2], write};
  return stacks || keeps;
}

static bool serves_one(const tl_raising *it, const tl_step *step) {
  return !step || (tl_runs_every_iteration(it, step) && count_readers(it, step->outputs[0]) == 1);
}

/* A tensor whose every row is replaced in turn, so that what it first held does not matter. */
static bool read_spliced(const tl_raising *it, int index, tl_loop_variable *own) {
  const tl_value *rows = it->loop->current[index];
  const tl_value *initial = it->loop->initial[index];
  const tl_step *write = own->next->producer;
  tl_splice splice;
  if (!tl_read_splice(it->loop, write, rows, &splice) || !is_current_row(it, splice.index) ||
      count_readers(it, rows) - count_readers_of(it, rows, "Shape") != (splice.before ? 2 : 1) ||
      !serves_one(it, write) || !serves_one(it, splice.before) || !serves_one(it, splice.after) ||
      (it->seeded && !is_one_state(it, tl_first_element(initial), splice.element))) {
    return false;
  }
  tl_fact filled = splice.row->fact;
  filled.dims[0] = it->rows;
  const tl_fact *element = &splice.element->fact;
  bool stacks =
      element->rank < filled.rank || (element->rank < TL_MAX_RANK && tl_constant_size(element) > 0);
  if (!stacks || !tl_same_shape(&filled, &initial->fact)) return false;
  *own = (tl_loop_variable){TL_STACKS, splice.element, write, .splice = splice};
  return true;
}

/* The step for row 0 runs on a state of zeros, which only floats are sure to survive. */
static bool read_seed(const tl_raising *it, int index, tl_loop_variable *own) {
  const tl_value *initial = it->loop->initial[index];
  tl_row_read *seed = &own->seed;
  if (!tl_read_row(it->loop, initial->producer, seed) || seed->index.offset ||
      seed->source->fact.dims[seed->axis] != it->rows) {
    seed->source = NULL;
    return true;
  }
  return tl_dtype_in(initial->fact.dtype, TL_FLOATS | TL_COMPLEXES) && tl_has_shape(&initial->fact);
}

static bool read_variables(const tl_raising *it) {
  const tl_added_loop *loop = it->loop;
  for (int i = 0; i < loop->count; i++) {
    tl_loop_variable *own = &it->variables[i];
    *own = (tl_loop_variable){TL_STAYS};
    if (loop->current[i] == loop->initial[i]) continue;
    *own = (tl_loop_variable){TL_STATE, tl_next_value(loop, i)};
    if (read_list(it, i, own) || read_spliced(it, i, own)) continue;
    const tl_fact *state = &loop->current[i]->fact;
    if (!tl_dtype_in(state->dtype, TL_VALUES) || !tl_same_shape(state, &own->next->fact) ||
        (it->seeded && !read_seed(it, i, own))) {
      return false;
    }
  }
  return true;
}

bool tl_recognize_scan(const tl_raising *it) { return check_steps(it) && read_variables(it); }
