/* Puts a scan in the place of a loop that does the same. */
#include "base/scratch.h"
#include "sequences/raising.h"
#include "sequences/rewrites.h"

static bool is_write(const tl_raising *it, const tl_step *step) {
  for (int i = 0; i < it->loop->count; i++) {
    const tl_loop_variable *own = &it->variables[i];
    if (step == own->write || step == own->splice.before || step == own->splice.after) return true;
  }
  return false;
}

static tl_code add_item(tl_raising *it, const tl_row_read *read, tl_value *row) {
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
static void measure_initial(const tl_raising *it, tl_step *shape) {
  for (int i = 0; i < it->loop->count; i++) {
    if (it->variables[i].splice.element && shape->inputs[0] == it->loop->current[i]) {
      shape->inputs[0] = it->loop->initial[i];
    }
  }
}

/* Takes the loop out of the program, and gives the draft its steps and items. The steps are all
 * looked at before any is changed. */
static tl_code take_body(tl_raising *it) {
  tl_step *first = it->loop->step->next;
  TL_FOR_EACH_IN_LOOP(it, step)
  step->needed = !tl_is_loop_machinery(it, step) && !is_write(it, step);
  it->builder->end = it->loop->start;
  *it->builder->end = NULL;
  TL_FOR_EACH_IN_LOOP(it, step) {
    tl_row_read read;
    if (!step->needed || !tl_reads_item(it, step, &read)) continue;
    TL_TRY(add_item(it, &read, step->outputs[0]));
    step->needed = false;
  }
  tl_step **end = &it->draft.first;
  for (tl_step *step = first; step; step = step->next) {
    if (!step->needed) continue;
    if (tl_step_is(step, "Shape")) measure_initial(it, step);
    if (tl_runs_every_iteration(it, step)) step->place.guard = it->guard;
    *end = step;
    end = &step->next;
  }
  *end = NULL;
  return TL_OK;
}

/* Adds a step to the body, for `next` on every row but the first. */
static tl_value *unless_first(tl_raising *it, tl_value *started, tl_value *next, tl_value *first) {
  tl_builder inner = *it->builder;
  inner.here.guard = it->guard;
  inner.here.loop = it->loop->step;
  for (inner.end = &it->draft.first; *inner.end;) inner.end = &(*inner.end)->next;
  return tl_apply(&inner, "SelectV2", TL_INPUTS(started, next, first));
}

static tl_code add_state(tl_raising *it, tl_loop_variable *own, tl_value *current,
                         tl_value *first) {
  own->port = first ? tl_add_scan_port(it->builder, &it->draft.states, current, first) : NULL;
  TL_TRY_ALLOC(own->port);
  own->port->update = own->next;
  return TL_OK;
}

/* On row 0 a state takes its seed, or stays as it is. */
static tl_code seed_states(tl_raising *it) {
  tl_builder *builder = it->builder;
  const tl_fact flag = {.dtype = TL_BOOL};
  tl_value *started = tl_new_value(builder, &flag);
  tl_loop_variable always = {.next = tl_zeros_like(builder, &flag)};
  TL_TRY_ALLOC(always.next);
  *(bool *)always.next->tensor->data = true;
  TL_TRY(add_state(it, &always, started, tl_zeros_like(builder, &flag)));
  for (tl_loop_variable *own = it->variables; own < it->variables + it->loop->count; own++) {
    if (own->role != TL_STATE) continue;
    tl_value *first = own->port->inner;
    if (own->seed.source) {
      own->port->outer = tl_zeros_like(builder, &first->fact);
      first = tl_new_value(builder, &first->fact);
      TL_TRY_ALLOC(own->port->outer);
      TL_TRY(add_item(it, &own->seed, first));
    }
    own->port->update = unless_first(it, started, own->next, first);
    TL_TRY_ALLOC(own->port->update);
    for (tl_loop_variable *list = it->variables; list < it->variables + it->loop->count; list++) {
      if (list->role == TL_STACKS && list->next == own->next) list->port->inner = own->port->update;
    }
  }
  return TL_OK;
}

/* Keras runs a cell on the first row, only to have zeros of its shape. A stream could not. */
static tl_value *first_state(tl_builder *builder, tl_value *initial) {
  bool zeros = tl_step_is(initial->producer, "ZerosLike") && tl_has_shape(&initial->fact);
  return zeros ? tl_zeros_like(builder, &initial->fact) : initial;
}

static tl_code add_ports(tl_raising *it) {
  tl_builder *builder = it->builder;
  for (int i = 0; i < it->loop->count; i++) {
    tl_loop_variable *own = &it->variables[i];
    if (own->role == TL_STATE) {
      TL_TRY(add_state(it, own, it->loop->current[i], first_state(builder, it->loop->initial[i])));
    } else if (own->role == TL_KEEPS) {
      const tl_fact *element = &own->next->fact;
      TL_TRY(add_state(it, own, tl_new_value(builder, element), tl_zeros_like(builder, element)));
    } else if (own->role == TL_STACKS) {
      own->port = tl_add_scan_port(builder, &it->draft.results, own->next, NULL);
      TL_TRY_ALLOC(own->port);
    }
  }
  return it->seeded ? seed_states(it) : TL_OK;
}

/* The list that the loop would have filled. Mostly it is stacked again, and so never made. */
static tl_value *list_of(const tl_raising *it, const tl_loop_variable *own) {
  tl_builder *builder = it->builder;
  tl_value *rows = own->port->outer;
  if (own->splice.element) {
    const tl_fact *row = &own->splice.row->fact;
    if (rows->fact.rank == row->rank) return rows;
    return tl_as_rows(builder, rows, row->rank - 1, row->dims + 1);
  }
  if (own->role == TL_KEEPS) {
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

static tl_code replace_loop(tl_raising *it, tl_value **finals) {
  TL_TRY(take_body(it));
  TL_TRY(add_ports(it));
  TL_TRY(tl_hoist_rows(it->builder, &it->draft));
  TL_TRY(tl_emit_scan(it->builder, &it->draft));
  for (int i = 0; i < it->loop->count; i++) {
    const tl_loop_variable *own = &it->variables[i];
    if (own->role != TL_STAYS)
      finals[i] = own->role == TL_STATE ? own->port->last : list_of(it, own);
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
  tl_raising it = {builder, loop, loop->branch->outputs[1]};
  it.draft = (tl_scan_draft){.loop = loop->step, .guard = it.guard};
  it.variables = tl_scratch(builder->env, (size_t)loop->count * sizeof *it.variables);
  TL_TRY_ALLOC(it.variables);
  for (int skipped = 0; skipped < 2; skipped++) {
    it.seeded = skipped;
    it.rows = tl_dim_add(iterations, skipped);
    if (tl_recognize_scan(&it)) return replace_loop(&it, finals);
  }
  return TL_OK;
}
