#include "graphs/graph/facts.h"

#include <string.h>

#include "ops/rules.h"

static int grade(tl_dim dim) {
  return tl_is_constant(dim) ? 3 : dim == TL_UNKNOWN ? 0 : 1 + tl_dim_is_named(dim);
}

tl_dim tl_dim_learn(tl_dim held, tl_dim offered) {
  tl_dim resolved = tl_dim_resolve(held);
  if (resolved != TL_UNKNOWN) held = resolved;
  offered = tl_dim_resolve(offered);
  return grade(offered) > grade(held) ? offered : held;
}

bool tl_fact_learn(tl_fact *fact, const tl_fact *other) {
  bool changed = !fact->dtype && other->dtype;
  if (changed) fact->dtype = other->dtype;
  if (!tl_has_rank(fact) && tl_has_rank(other)) {
    changed = true;
    fact->rank = other->rank;
    for (int axis = 0; axis < fact->rank; axis++) fact->dims[axis] = TL_UNKNOWN;
  }
  if (fact->rank != other->rank) return changed;
  for (int axis = 0; axis < fact->rank; axis++) {
    tl_dim dim = tl_dim_learn(fact->dims[axis], other->dims[axis]);
    changed |= dim != fact->dims[axis];
    fact->dims[axis] = dim;
  }
  if (fact->data || !(other->data || other->items) || !tl_has_shape(fact)) return changed;
  bool better = other->data || !fact->items;
  for (size_t i = 0; !better && i < fact->size; i++) {
    better = tl_dim_learn(fact->items[i], other->items[i]) != fact->items[i] &&
             other->items[i] != fact->items[i];
  }
  if (!better || tl_fact_size(fact) != (tl_dim)other->size) return changed;
  fact->size = other->size;
  fact->data = other->data;
  fact->items = other->items;
  return true;
}

tl_code tl_fact_impose(const tl_call *call, tl_fact *fact, const tl_fact *other) {
  TL_TRY(tl_set_dtype(call, fact, other->dtype));
  return tl_set_shape(call, fact, other->rank, other->dims);
}

bool tl_fact_widen(tl_fact *fact, const tl_fact *other) {
  bool changed = tl_has_rank(fact) && fact->rank != other->rank;
  if (changed) fact->rank = TL_UNKNOWN_RANK;
  for (int axis = 0; axis < fact->rank; axis++) {
    if (fact->dims[axis] == other->dims[axis] || fact->dims[axis] == TL_UNKNOWN) continue;
    fact->dims[axis] = TL_UNKNOWN;
    changed = true;
  }
  bool same_items =
      !fact->items || (other->items && fact->size == other->size &&
                       !memcmp(fact->items, other->items, fact->size * sizeof(tl_dim)));
  if (changed || !same_items || (fact->data && fact->data != other->data)) {
    fact->data = NULL;
    fact->items = NULL;
    return true;
  }
  return false;
}

bool tl_fact_admits(const tl_fact *fact, const tl_tensor *tensor) {
  if (fact->dtype && fact->dtype != tensor->dtype) return false;
  if (fact->rank != tensor->rank) return !tl_has_rank(fact);
  for (int axis = 0; axis < fact->rank; axis++) {
    if (fact->dims[axis] != tensor->dims[axis] && tl_is_constant(fact->dims[axis])) return false;
  }
  return true;
}

bool tl_same_shape(const tl_fact *a, const tl_fact *b) {
  bool same = tl_has_rank(a) && a->rank == b->rank;
  for (int axis = 0; same && axis < a->rank; axis++) {
    same = a->dims[axis] == b->dims[axis] && a->dims[axis] != TL_UNKNOWN;
  }
  return same;
}

bool tl_same_tensor(const tl_tensor *a, const tl_tensor *b) {
  return a->dtype == b->dtype && tl_same_shape(a, b) &&
         (a->data == b->data || !memcmp(a->data, b->data, tl_tensor_bytes(a)));
}

void tl_copy_shape(tl_fact *target, const tl_fact *source) {
  memcpy(target, source, offsetof(tl_fact, size));
}

void tl_set_row_shape(tl_fact *row, const tl_fact *rows) {
  row->rank = rows->rank - 1;
  memcpy(row->dims, rows->dims + 1, (TL_MAX_RANK - 1) * sizeof(tl_dim));
}

tl_dim tl_constant_size(const tl_fact *fact) {
  return tl_has_shape(fact) ? tl_fact_size(fact) : TL_UNKNOWN;
}

tl_call *tl_call_at(void *room, tl_env *env, const tl_operation *operation, int num_inputs,
                    int num_outputs) {
  tl_call *call = room;
  if (!call) return NULL;
  *call = tl_call_of(env, operation);
  call->num_inputs = num_inputs;
  call->num_outputs = num_outputs;
  call->in = (tl_fact **)(call + 1);
  call->out = call->in + num_inputs;
  return call;
}

tl_call *tl_blank_call(tl_env *env, const tl_operation *operation, int num_inputs,
                       int num_outputs) {
  size_t count = (size_t)num_inputs + (size_t)num_outputs;
  tl_fact *facts =
      tl_scratch(env, sizeof(tl_call) + (uint64_t)count * (sizeof *facts + sizeof(void *)));
  if (!facts) return NULL;
  tl_call *call = tl_call_at(facts + count, env, operation, num_inputs, num_outputs);
  for (size_t i = 0; i < count; i++) {
    facts[i] = (tl_fact){.rank = TL_UNKNOWN_RANK};
    call->in[i] = &facts[i];
  }
  return call;
}
