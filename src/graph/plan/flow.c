/* Branches and loops as guarded steps. Both of TensorFlow's styles of control flow come here. */
#include <string.h>

#include "graph/plan/builder.h"

/* A longer chain of guards is not searched, which at worst costs a step. */
enum { MOST_GUARDS_SEARCHED = 64 };

bool tl_is_true(const tl_tensor *condition) {
  const void *data = condition->data;
  if (condition->rank) return condition->size;
  if (condition->dtype == TL_FLOAT32) return *(const float *)data != 0;
  if (condition->dtype == TL_FLOAT64) return *(const double *)data != 0;
  for (size_t i = 0; i < tl_width(condition->dtype); i++) {
    if (((const char *)data)[i]) return true;
  }
  return false;
}

/* Whether `wider` is certain to exist when `guard` does. */
static bool implies(const tl_value *guard, const tl_value *wider) {
  for (int i = 0; guard && guard != wider && guard->producer && i < MOST_GUARDS_SEARCHED; i++) {
    guard = guard->producer->place.guard;
  }
  return !wider || guard == wider;
}

/* A step whose output may be any of the values among `inputs`. */
static tl_value *choose(tl_builder *builder, int count, tl_value *const *inputs) {
  tl_step *step = tl_new_step(builder, TL_STEP_CHOOSE, count, inputs, 1);
  if (!step) return NULL;
  tl_value *chosen = step->outputs[0];
  for (int i = 0; i < count; i += 2) {
    if (!chosen->fact.dtype) {
      memcpy(&chosen->fact, &inputs[i]->fact, offsetof(tl_fact, size));
      chosen->contents = inputs[i]->contents;
    }
    if (tl_widen(builder, chosen, inputs[i], &(bool){false})) return NULL;
  }
  return chosen;
}

tl_code tl_add_guard(tl_builder *builder, tl_value *guard) {
  tl_value **held = &builder->here.guard;
  if (*held == &builder->never || implies(*held, guard)) return TL_OK;
  if (guard != &builder->never && !implies(guard, *held)) {
    guard = choose(builder, 2, (tl_value *[]){guard, guard});
    TL_TRY_ALLOC(guard);
  }
  *held = guard;
  return TL_OK;
}

tl_code tl_emit_branch(tl_builder *builder, tl_value *condition, tl_value **guards) {
  if (tl_is_constant_value(condition)) {
    bool taken = tl_is_true(condition->tensor);
    guards[taken] = builder->here.guard;
    guards[!taken] = &builder->never;
    return TL_OK;
  }
  tl_step *step = tl_new_branch(builder, condition);
  TL_TRY_ALLOC(step);
  guards[0] = step->outputs[0];
  guards[1] = step->outputs[1];
  return TL_OK;
}

static bool are_opposite(const tl_value *a, const tl_value *b) {
  return a != b && a->producer == b->producer;
}

tl_code tl_emit_merge(tl_builder *builder, int count, const tl_wire *wires, tl_wire *merged,
                      tl_value **index) {
  tl_value **values = tl_builder_alloc(builder, count, 4 * sizeof(tl_value *));
  TL_TRY_ALLOC(values);
  tl_value **indices = values + (size_t)count * 2;
  int length = 0;
  for (int i = 0; i < count && length % 2 == 0; i++) {
    tl_value *guard = wires[i].guard;
    if (guard == &builder->never) continue;
    values[length] = wires[i].value;
    TL_TRY_ALLOC(indices[length++] = tl_new_integers(builder, -1, &(tl_dim){i}));
    if (implies(builder->here.guard, guard)) continue;
    values[length] = indices[length] = guard;
    length++;
  }
  *merged = (tl_wire){values[0], length ? values[1] : &builder->never};
  *index = indices[0];
  if (length <= 2) return TL_OK;
  merged->value = choose(builder, length, values);
  *index = merged->value ? choose(builder, length, indices) : NULL;
  if (!*index) return builder->env->code;
  bool complete = length == 4 && are_opposite(values[1], values[3]);
  merged->guard = length % 2 ? NULL : complete ? values[1]->producer->place.guard : *index;
  return TL_OK;
}

tl_value *tl_require_wire(tl_builder *builder, tl_wire wire) {
  if (implies(builder->here.guard, wire.guard)) return wire.value;
  return choose(builder, wire.guard == &builder->never ? 0 : 2,
                (tl_value *[]){wire.value, wire.guard});
}

typedef struct loop {
  tl_builder *builder;
  int count;
  tl_loop_part *part;
  void *source;
  tl_value **initial;
  tl_value **assumed;   /* holds the facts of each variable; NULL if the body leaves it as it is */
  tl_value **variables; /* and from here on, as of the latest attempt */
  tl_value **final;
  tl_wire *results;
} loop;

static tl_code start_loop(loop *it) {
  tl_builder *builder = it->builder;
  for (int i = 0; i < it->count; i++) {
    it->variables[i] = it->initial[i];
    if (!it->assumed[i]) continue;
    tl_value *variable = it->variables[i] = choose(builder, 1, &it->initial[i]);
    TL_TRY_ALLOC(variable);
    variable->fact = it->assumed[i]->fact;
    variable->contents = it->assumed[i]->contents;
  }
  TL_TRY_ALLOC(builder->here.loop = tl_new_step(builder, TL_STEP_LOOP, 0, NULL, 0));
  return TL_OK;
}

/* Leaves the builder behind the guard of the body. */
static tl_code test_condition(loop *it) {
  tl_builder *builder = it->builder;
  tl_wire result;
  TL_TRY(it->part(it->source, false, it->variables, &result));
  tl_value *condition = tl_require_wire(builder, result);
  tl_step *branch = condition ? tl_new_branch(builder, condition) : NULL;
  TL_TRY_ALLOC(branch);
  builder->here.guard = branch->outputs[0];
  for (int i = 0; i < it->count; i++) {
    it->final[i] = it->assumed[i] ? choose(builder, 1, &it->variables[i]) : it->initial[i];
    TL_TRY_ALLOC(it->final[i]);
  }
  builder->here.guard = branch->outputs[1];
  return TL_OK;
}

/* Says whether the body bore out what was assumed of the variables, and assumes less if not. */
static tl_code check_assumptions(loop *it, bool *changed) {
  for (int i = 0; i < it->count; i++) {
    tl_wire *result = &it->results[i];
    TL_TRY_ALLOC(result->value = tl_require_wire(it->builder, *result));
    if (!it->assumed[i] || result->value != it->variables[i]) continue;
    it->assumed[i] = NULL;
    *changed = true;
  }
  /* Shapes may follow from a variable that has just turned out to be a constant. */
  if (*changed) return TL_OK;
  for (int i = 0; i < it->count; i++) {
    if (it->assumed[i])
      TL_TRY(tl_widen(it->builder, it->assumed[i], it->results[i].value, changed));
  }
  return TL_OK;
}

/* Whether the value may be the storage of a variable, which an update could overwrite. */
static bool may_be_variable(const tl_value *value) {
  const tl_step *step = value->producer;
  if (!step) return false;
  const tl_op_def *def = step->operation.def;
  return def ? def->flags & TL_OP_SHARES : step->kind == TL_STEP_CHOOSE && step->num_inputs == 1;
}

static tl_code end_loop(loop *it) {
  tl_builder *builder = it->builder;
  for (int i = 0; i < it->count; i++) {
    tl_value **next = &it->results[i].value;
    if (it->assumed[i] && may_be_variable(*next)) TL_TRY_ALLOC(*next = choose(builder, 1, next));
  }
  for (int i = 0; i < it->count; i++) {
    if (!it->assumed[i]) continue;
    tl_step *update = tl_new_step(builder, TL_STEP_UPDATE, 1, &it->results[i].value, 0);
    TL_TRY_ALLOC(update);
    update->outputs = &it->variables[i];
    it->variables[i]->update = update;
  }
  TL_TRY_ALLOC(builder->here.loop->repeat = tl_new_step(builder, TL_STEP_REPEAT, 0, NULL, 0));
  return TL_OK;
}

tl_code tl_emit_loop(tl_builder *builder, int count, tl_value **values, tl_loop_part *part,
                     void *source) {
  tl_value **room = tl_builder_alloc(builder, count, 3 * sizeof(tl_value *));
  tl_wire *results = tl_builder_alloc(builder, count, sizeof *results);
  TL_TRY_ALLOC(room && results);
  loop it = {builder, count, part, source, values, room, room + count, room + count + count,
             results};
  for (int i = 0; i < count; i++) {
    TL_TRY_ALLOC(it.assumed[i] = tl_new_value(builder, &values[i]->fact));
    it.assumed[i]->contents = values[i]->contents;
  }
  tl_place outside = builder->here;
  tl_step **start = builder->end;
  for (bool changed = true; changed;) {
    changed = false;
    builder->here = outside;
    builder->end = start;
    TL_TRY(tl_spend(builder, count));
    TL_TRY(start_loop(&it));
    TL_TRY(test_condition(&it));
    TL_TRY(part(source, true, it.variables, results));
    TL_TRY(check_assumptions(&it, &changed));
  }
  TL_TRY(end_loop(&it));
  for (int i = 0; i < count; i++) values[i] = it.final[i];
  builder->here = outside;
  return TL_OK;
}
