/* Raises a loop to a scan. The loop must run once for each row of the tensors that it reads in
 * order, and may fill lists in that order. Its other variables become the states.
 *
 * tf.scan with no initial value takes row 0 for the first state, and loops over the others. Such a
 * loop is "seeded": the scan has a step for row 0 too, whose results it passes over. */
#include "base/scratch.h"
#include "sequences/iterations.h"
#include "sequences/rewrites.h"
#include "sequences/splices.h"

typedef enum role {
  STAYS,
  STATE,
  STACKS, /* a list, an array's flow or a tensor, that gets an element on each iteration */
  KEEPS,  /* a list of one element, which each iteration replaces */
} role;

typedef struct variable {
  role role;
  tl_value *next;       /* of a state; for a list, the element */
  const tl_step *write; /* of a list */
  tl_row_read seed;     /* of a state that starts as row 0; else its source is NULL */
  tl_scan_port *port;
  tl_splice splice; /* of a list that is a tensor; else its element is NULL */
} variable;

typedef struct raising {
  tl_builder *builder;
  const tl_added_loop *loop;
  tl_value *guard; /* of the body */
  tl_dim rows;
  bool seeded;
  variable *variables;
  tl_scan_draft draft;
} raising;

#define FOR_EACH_IN_LOOP(it, own) for (tl_step *own = (it)->loop->step->next; own; own = own->next)

/* Whether it runs on every iteration. */
static bool is_plain(const raising *it, const tl_step *step) {
  const tl_value *guard = step->place.guard;
  return step->place.loop == it->loop->step &&
         (guard == it->guard || guard == it->loop->step->place.guard);
}

/* The steps that make it a loop, which a scan has no need of. */
static bool is_machinery(const raising *it, const tl_step *step) {
  bool repeats = step->kind == TL_STEP_UPDATE || step->kind == TL_STEP_REPEAT;
  return step == it->loop->branch || step->place.guard == it->loop->branch->outputs[0] ||
         (repeats && step->place.loop == it->loop->step);
}

static bool is_current_row(const raising *it, tl_linear index) {
  return index.rate == 1 && index.offset == it->seeded;
}

/* A loop may stop short of the last row. But where a stream has put a symbol for a declared length,
 * the loop's count may be that length. */
static bool has_enough_rows(const raising *it, tl_dim length) {
  if (length == it->rows) return true;
  if (it->seeded || it->rows > INT32_MAX) return false;
  return tl_is_constant(length) ? length > it->rows : !it->builder->program->hides_length;
}

static bool reads_item(const raising *it, const tl_step *step, tl_row_read *read) {
  return is_plain(it, step) && tl_read_row(it->loop, step, read) &&
         is_current_row(it, read->index) &&
         has_enough_rows(it, read->source->fact.dims[read->axis]);
}

/* Whether every step can run in a scan, and one of them reads an item. */
static bool check_steps(const raising *it) {
  bool reads = false;
  FOR_EACH_IN_LOOP(it, step) {
    if (is_machinery(it, step)) continue;
    if (step->rejected || (step->kind == TL_STEP_OP && !step->operation.def)) return false;
    const tl_value *guard = step->place.guard;
    if (guard && guard != it->loop->step->place.guard && !tl_is_in_loop(it->loop, guard)) {
      return false;
    }
    for (int i = 0; i < step->num_inputs; i++) {
      if (step->inputs[i]->producer == it->loop->branch) return false;
    }
    if (it->seeded && step->required) return false;
    reads = reads || reads_item(it, step, &(tl_row_read){0});
  }
  return reads;
}

/* Only those of that op, unless it is NULL. */
static int count_readers_of(const raising *it, const tl_value *value, const char *op) {
  int count = 0;
  FOR_EACH_IN_LOOP(it, step) {
    if (step->place.guard == it->loop->branch->outputs[0]) continue;
    if (op && !tl_step_is(step, op)) continue;
    for (int i = 0; i < step->num_inputs; i++) count += step->inputs[i] == value;
  }
  return count;
}

static int count_readers(const raising *it, const tl_value *value) {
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
static bool is_one_state(const raising *it, const tl_value *first, const tl_value *next) {
  for (int i = 0; i < it->loop->count; i++) {
    if (it->loop->initial[i] == first && it->loop->current[i] != first &&
        tl_next_value(it->loop, i) == next) {
      return true;
    }
  }
  return false;
}

static const tl_value *before_seeding(const raising *it, const tl_value *list,
                                      const tl_step *write) {
  const tl_step *first = list->producer;
  if (!written_to(first) || tl_only_item(first->inputs[1])) return NULL;
  return is_one_state(it, first->inputs[2], write->inputs[2]) ? written_to(first) : NULL;
}

static bool read_list(const raising *it, int index, variable *own) {
  const tl_added_loop *loop = it->loop;
  const tl_step *write = own->next->producer;
  tl_linear at;
  if (written_to(write) != loop->current[index] || !is_plain(it, write) ||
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
  if (stacks || keeps) *own = (variable){stacks ? STACKS : KEEPS, write->inputs[2], write};
  return stacks || keeps;
}

static bool serves_one(const raising *it, const tl_step *step) {
  return !step || (is_plain(it, step) && count_readers(it, step->outputs[0]) == 1);
}

/* A tensor whose every row is replaced in turn, so that what it first held does not matter. */
static bool read_spliced(const raising *it, int index, variable *own) {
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
  *own = (variable){STACKS, splice.element, write, .splice = splice};
  return true;
}

/* The step for row 0 runs on a state of zeros, which only floats are sure to survive. */
static bool read_seed(const raising *it, int index, variable *own) {
  const tl_value *initial = it->loop->initial[index];
  tl_row_read *seed = &own->seed;
  if (!tl_read_row(it->loop, initial->producer, seed) || seed->index.offset ||
      seed->source->fact.dims[seed->axis] != it->rows) {
    seed->source = NULL;
    return true;
  }
  return tl_dtype_in(initial->fact.dtype, TL_FLOATS | TL_COMPLEXES) && tl_has_shape(&initial->fact);
}

static bool read_variables(const raising *it) {
  const tl_added_loop *loop = it->loop;
  for (int i = 0; i < loop->count; i++) {
    variable *own = &it->variables[i];
    *own = (variable){STAYS};
    if (loop->current[i] == loop->initial[i]) continue;
    *own = (variable){STATE, tl_next_value(loop, i)};
    if (read_list(it, i, own) || read_spliced(it, i, own)) continue;
    const tl_fact *state = &loop->current[i]->fact;
    if (!tl_dtype_in(state->dtype, TL_VALUES) || !tl_same_shape(state, &own->next->fact) ||
        (it->seeded && !read_seed(it, i, own))) {
      return false;
    }
  }
  return true;
}

static bool is_write(const raising *it, const tl_step *step) {
  for (int i = 0; i < it->loop->count; i++) {
    const variable *own = &it->variables[i];
    if (step == own->write || step == own->splice.before || step == own->splice.after) return true;
  }
  return false;
}

static tl_code add_item(raising *it, const tl_row_read *read, tl_value *row) {
  tl_value *rows = tl_move_axis(it->builder, read->source, read->axis, 0);
  if (rows && rows->fact.dims[0] != it->rows) {
    tl_dim rank = rows->fact.rank;
    tl_dim begin[TL_MAX_RANK] = {0};
    tl_dim size[TL_MAX_RANK] = {it->rows};
    for (int axis = 1; axis < rank; axis++) size[axis] = -1;
    rows = tl_apply(it->builder, "Slice",
                    TL_INPUTS(rows, tl_integers(it->builder, 1, &rank, begin),
                              tl_integers(it->builder, 1, &rank, size)));
  }
  TL_TRY_ALLOC(rows && tl_add_scan_port(it->builder, &it->draft.items, row, rows));
  return TL_OK;
}

/* A spliced tensor keeps its first shape. */
static void measure_initial(const raising *it, tl_step *shape) {
  for (int i = 0; i < it->loop->count; i++) {
    if (it->variables[i].splice.element && shape->inputs[0] == it->loop->current[i]) {
      shape->inputs[0] = it->loop->initial[i];
    }
  }
}

/* Takes the loop out of the program, and gives the draft its steps and items. The steps are all
 * looked at before any is changed. */
static tl_code take_body(raising *it) {
  tl_step *first = it->loop->step->next;
  FOR_EACH_IN_LOOP(it, step) step->needed = !is_machinery(it, step) && !is_write(it, step);
  it->builder->end = it->loop->start;
  *it->builder->end = NULL;
  FOR_EACH_IN_LOOP(it, step) {
    tl_row_read read;
    if (!step->needed || !reads_item(it, step, &read)) continue;
    TL_TRY(add_item(it, &read, step->outputs[0]));
    step->needed = false;
  }
  tl_step **end = &it->draft.first;
  for (tl_step *step = first; step; step = step->next) {
    if (!step->needed) continue;
    if (tl_step_is(step, "Shape")) measure_initial(it, step);
    if (is_plain(it, step)) step->place.guard = it->guard;
    *end = step;
    end = &step->next;
  }
  *end = NULL;
  return TL_OK;
}

/* Adds a step to the body, for `next` on every row but the first. */
static tl_value *unless_first(raising *it, tl_value *started, tl_value *next, tl_value *first) {
  tl_builder inner = *it->builder;
  inner.here.guard = it->guard;
  inner.here.loop = it->loop->step;
  for (inner.end = &it->draft.first; *inner.end;) inner.end = &(*inner.end)->next;
  return tl_apply(&inner, "SelectV2", TL_INPUTS(started, next, first));
}

static tl_code add_state(raising *it, variable *own, tl_value *current, tl_value *first) {
  own->port = first ? tl_add_scan_port(it->builder, &it->draft.states, current, first) : NULL;
  TL_TRY_ALLOC(own->port);
  own->port->update = own->next;
  return TL_OK;
}

/* On row 0 a state takes its seed, or stays as it is. */
static tl_code seed_states(raising *it) {
  tl_builder *builder = it->builder;
  const tl_fact flag = {.dtype = TL_BOOL};
  tl_value *started = tl_new_value(builder, &flag);
  variable always = {.next = tl_zeros_like(builder, &flag)};
  TL_TRY_ALLOC(always.next);
  *(bool *)always.next->tensor->data = true;
  TL_TRY(add_state(it, &always, started, tl_zeros_like(builder, &flag)));
  for (variable *own = it->variables; own < it->variables + it->loop->count; own++) {
    if (own->role != STATE) continue;
    tl_value *first = own->port->inner;
    if (own->seed.source) {
      own->port->outer = tl_zeros_like(builder, &first->fact);
      first = tl_new_value(builder, &first->fact);
      TL_TRY_ALLOC(own->port->outer);
      TL_TRY(add_item(it, &own->seed, first));
    }
    own->port->update = unless_first(it, started, own->next, first);
    TL_TRY_ALLOC(own->port->update);
    for (variable *list = it->variables; list < it->variables + it->loop->count; list++) {
      if (list->role == STACKS && list->next == own->next) list->port->inner = own->port->update;
    }
  }
  return TL_OK;
}

/* Keras runs a cell on the first row, only to have zeros of its shape. A stream could not. */
static tl_value *first_state(tl_builder *builder, tl_value *initial) {
  bool zeros = tl_step_is(initial->producer, "ZerosLike") && tl_has_shape(&initial->fact);
  return zeros ? tl_zeros_like(builder, &initial->fact) : initial;
}

static tl_code add_ports(raising *it) {
  tl_builder *builder = it->builder;
  for (int i = 0; i < it->loop->count; i++) {
    variable *own = &it->variables[i];
    if (own->role == STATE) {
      TL_TRY(add_state(it, own, it->loop->current[i], first_state(builder, it->loop->initial[i])));
    } else if (own->role == KEEPS) {
      const tl_fact *element = &own->next->fact;
      TL_TRY(add_state(it, own, tl_new_value(builder, element), tl_zeros_like(builder, element)));
    } else if (own->role == STACKS) {
      own->port = tl_add_scan_port(builder, &it->draft.results, own->next, NULL);
      TL_TRY_ALLOC(own->port);
    }
  }
  return it->seeded ? seed_states(it) : TL_OK;
}

/* The list that the loop would have filled. Mostly it is stacked again, and so never made. */
static tl_value *list_of(const raising *it, const variable *own) {
  tl_builder *builder = it->builder;
  tl_value *rows = own->port->outer;
  if (own->splice.element) {
    const tl_fact *row = &own->splice.row->fact;
    if (rows->fact.rank == row->rank) return rows;
    return tl_as_rows(builder, rows, row->rank - 1, row->dims + 1);
  }
  if (own->role == KEEPS) {
    rows = tl_apply(builder, "ExpandDims", TL_INPUTS(own->port->last, tl_integer(builder, 0)));
  }
  if (tl_list_step(own->write) == TL_LIST_SET) {
    return tl_apply(builder, "TensorListFromTensor", TL_INPUTS(rows, tl_integer(builder, -1)));
  }
  const tl_step *array = own->write->inputs[0]->producer;
  tl_value *indices =
      tl_apply(builder, "Range",
               TL_INPUTS(tl_integer(builder, 0), array->inputs[0], tl_integer(builder, 1)));
  return tl_apply(builder, "TensorArrayScatterV3",
                  TL_INPUTS(array->outputs[0], indices, rows, array->outputs[1]));
}

static tl_code replace_loop(raising *it, tl_value **finals) {
  TL_TRY(take_body(it));
  TL_TRY(add_ports(it));
  TL_TRY(tl_hoist_rows(it->builder, &it->draft));
  TL_TRY(tl_emit_scan(it->builder, &it->draft));
  for (int i = 0; i < it->loop->count; i++) {
    const variable *own = &it->variables[i];
    if (own->role != STAYS) finals[i] = own->role == STATE ? own->port->last : list_of(it, own);
    TL_TRY_ALLOC(finals[i]);
  }
  return TL_OK;
}

tl_code tl_raise_loop(tl_builder *builder, const tl_added_loop *loop, tl_value **finals) {
  tl_dim iterations = tl_count_iterations(loop);
  if (iterations == TL_UNKNOWN || iterations < 0) return TL_OK;
  int64_t steps = 0;
  for (const tl_step *step = loop->step->next; step; step = step->next) steps++;
  TL_TRY(tl_spend(builder, steps * loop->count / 16));
  raising it = {builder, loop, loop->branch->outputs[1]};
  it.draft = (tl_scan_draft){.loop = loop->step, .guard = it.guard};
  it.variables = tl_scratch(builder->env, (size_t)loop->count * sizeof *it.variables);
  TL_TRY_ALLOC(it.variables);
  for (int skipped = 0; skipped < 2; skipped++) {
    it.seeded = skipped;
    it.rows = tl_dim_add(iterations, skipped);
    if (check_steps(&it) && read_variables(&it)) return replace_loop(&it, finals);
  }
  return TL_OK;
}
