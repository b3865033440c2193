/* Branches and loops as guarded steps. Both of TensorFlow's styles of control flow come here. */
#include "graphs/plan/scan.h"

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

/* Forgets what is known of `fact` but not true of `other`, and says in `*changed` if anything. */
static tl_code widen(tl_builder *builder, tl_fact *fact, const tl_fact *other, bool *changed) {
  /* A value with no dtype is never computed: an error comes first. */
  if (!other->dtype || !fact->dtype) return TL_OK;
  *changed |= tl_fact_widen(fact, other);
  if (fact->dtype == other->dtype) return TL_OK;
  return tl_fail(builder->env, TL_INVALID_ARGUMENT, "one value is both %s and %s",
                 tl_dtype_name(fact->dtype), tl_dtype_name(other->dtype));
}

/* A step whose output may be any of the values among `inputs`. */
static tl_value *choose(tl_builder *builder, int count, tl_value *const *inputs) {
  tl_step *step = tl_new_step(builder, TL_STEP_CHOOSE, count, inputs, 1);
  if (!step) return NULL;
  tl_value *chosen = step->outputs[0];
  for (int i = 0; i < count; i += 2) {
    if (!chosen->fact.dtype) tl_copy_shape(&chosen->fact, &inputs[i]->fact);
    if (widen(builder, &chosen->fact, &inputs[i]->fact, &(bool){false})) return NULL;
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

/* All the Switch nodes of one conditional share a step, and so their guards. */
static tl_step *branch_on(tl_builder *builder, tl_value *condition) {
  tl_step *step = condition->branch;
  if (step && step->place.guard == builder->here.guard && step->place.loop == builder->here.loop) {
    return step;
  }
  step = condition->branch = tl_new_step(builder, TL_STEP_BRANCH, 1, &condition, 2);
  for (int i = 0; step && i < 2; i++) {
    step->outputs[i]->fact.dtype = TL_BOOL;
    step->outputs[i]->fact.rank = 0;
  }
  return step;
}

tl_code tl_emit_branch(tl_builder *builder, tl_value *condition, tl_value **guards) {
  if (tl_is_constant_value(condition)) {
    bool taken = tl_is_true(condition->tensor);
    guards[taken] = builder->here.guard;
    guards[!taken] = &builder->never;
    return TL_OK;
  }
  tl_step *step = branch_on(builder, condition);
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
  tl_value **values = tl_builder_alloc(builder, count + 1, 4 * sizeof(tl_value *));
  TL_TRY_ALLOC(values);
  tl_value **indices = values + (size_t)count * 2;
  int length = 0;
  for (int i = 0; i < count && length % 2 == 0; i++) {
    tl_value *guard = wires[i].guard;
    if (guard == &builder->never) continue;
    values[length] = wires[i].value;
    indices[length] = tl_new_integer(builder, i);
    TL_TRY_ALLOC(indices[length++]);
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

tl_value *tl_require_wire(tl_builder *builder, const tl_wire *wire) {
  if (implies(builder->here.guard, wire->guard)) return wire->value;
  return choose(builder, wire->guard == &builder->never ? 0 : 2,
                (tl_value *[]){wire->value, wire->guard});
}

typedef struct variable {
  tl_fact assumed;
  bool stays;      /* the body leaves it as it is, so it needs no storage */
  tl_value *final; /* in the latest attempt */
} variable;

typedef struct loop {
  tl_builder *builder;
  int count;
  tl_value *const *initial;
  variable *variables;
  tl_value **current;
  tl_wire *results;
  tl_step *step;   /* the TL_STEP_LOOP of the latest attempt */
  tl_step *branch; /* and the test of its condition */
} loop;

static tl_code start_loop(loop *it) {
  tl_builder *builder = it->builder;
  for (int i = 0; i < it->count; i++) {
    const variable *own = &it->variables[i];
    it->current[i] = own->stays ? it->initial[i] : choose(builder, 1, &it->initial[i]);
    TL_TRY_ALLOC(it->current[i]);
    if (!own->stays) tl_copy_shape(&it->current[i]->fact, &own->assumed);
  }
  builder->here.loop = it->step = tl_new_step(builder, TL_STEP_LOOP, 0, NULL, 0);
  return builder->here.loop ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

/* Leaves the builder behind the guard of the body. */
static tl_code test_condition(loop *it) {
  tl_builder *builder = it->builder;
  tl_value *condition = tl_require_wire(builder, &it->results[0]);
  tl_step *branch = it->branch = condition ? branch_on(builder, condition) : NULL;
  TL_TRY_ALLOC(branch);
  builder->here.guard = branch->outputs[0];
  for (int i = 0; i < it->count; i++) {
    variable *own = &it->variables[i];
    own->final = own->stays ? it->current[i] : choose(builder, 1, &it->current[i]);
    TL_TRY_ALLOC(own->final);
  }
  builder->here.guard = branch->outputs[1];
  return TL_OK;
}

/* Whether the value may be the storage of a variable, which an update could overwrite. */
static bool may_be_variable(const tl_value *value) {
  const tl_step *step = value->producer;
  if (!step) return false;
  const tl_op_def *def = step->operation.def;
  return def ? def->flags & TL_OP_SHARES : step->kind == TL_STEP_CHOOSE && step->num_inputs == 1;
}

/* Says in `*changed` if the body did not bear out what was assumed of the variables. */
static tl_code end_loop(const loop *it, bool *changed) {
  tl_builder *builder = it->builder;
  bool more_stay = false;
  for (int i = 0; i < it->count; i++) {
    tl_value *next = tl_require_wire(builder, &it->results[i]);
    bool stays = next == it->current[i];
    more_stay |= stays && !it->variables[i].stays;
    it->variables[i].stays |= stays;
    if (next && may_be_variable(next)) next = choose(builder, 1, &next);
    TL_TRY_ALLOC(next);
    it->results[i].value = next;
  }
  /* Shapes may follow from a variable that has just turned out to be a constant. */
  *changed = more_stay;
  for (int i = 0; !more_stay && i < it->count; i++) {
    tl_value **next = &it->results[i].value;
    if (it->variables[i].stays) continue;
    TL_TRY(widen(builder, &it->variables[i].assumed, &(*next)->fact, changed));
    tl_step *update = it->current[i]->update = tl_new_step(builder, TL_STEP_UPDATE, 1, next, 0);
    TL_TRY_ALLOC(update);
    update->outputs = &it->current[i];
  }
  builder->here.loop->repeat = tl_new_step(builder, TL_STEP_REPEAT, 0, NULL, 0);
  return builder->here.loop->repeat ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

/* An attempt whose assumptions failed is overwritten by the next. */
tl_code tl_emit_loop(tl_builder *builder, int count, tl_value **values, tl_loop_part *part,
                     void *source) {
  size_t bytes = (size_t)count * sizeof(tl_value *);
  loop it = {
      builder,
      count,
      (tl_value **)tl_arena_copy(builder->env, &builder->program->arena, (void *)values, bytes),
      tl_builder_alloc(builder, count, sizeof(variable)),
      tl_builder_alloc(builder, count, sizeof(tl_value *)),
      tl_builder_alloc(builder, count + 1, sizeof(tl_wire))};
  TL_TRY_ALLOC(it.initial && it.variables && it.current && it.results);
  for (int i = 0; i < count; i++) {
    tl_copy_shape(&it.variables[i].assumed, &values[i]->fact);
  }
  tl_value *guard = builder->here.guard;
  tl_step *outer = builder->here.loop;
  tl_step **start = builder->end;
  for (bool changed = true; changed;) {
    builder->end = start;
    TL_TRY(tl_spend(builder, count));
    TL_TRY(start_loop(&it));
    TL_TRY(part(source, false, it.current, it.results));
    TL_TRY(test_condition(&it));
    TL_TRY(part(source, true, it.current, it.results));
    TL_TRY(end_loop(&it, &changed));
    builder->here.guard = guard;
    builder->here.loop = outer;
  }
  for (int i = 0; i < count; i++) values[i] = it.variables[i].final;
  const tl_added_loop made = {start, it.step, it.branch, count, it.initial, it.current};
  return tl_rewrites_of(builder) ? tl_rewrites_of(builder)->raise(builder, &made, values) : TL_OK;
}
