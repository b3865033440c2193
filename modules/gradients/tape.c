/* Recording. */
#include "gradients/tape.h"

#include "graphs/api/trace.h"
#include "ops/lookup.h"

static tl_slot *slot_of(const tl_context *context, tl_handle handle) {
  return tl_handles_find(context->env, context->handles, handle, TL_A_TENSOR | TL_A_TRACED);
}

static tl_tape_value **place_of(tl_tape_value **table, size_t capacity, const void *identity) {
  size_t place = (size_t)((uint64_t)(uintptr_t)identity * 0x9e3779b97f4a7c15 >> 32);
  while (table[place &= capacity - 1] && table[place]->identity != identity) place++;
  return &table[place];
}

tl_tape_value *tl_tape_find(const tl_tape *tape, tl_handle handle) {
  const tl_slot *slot = tape->count ? slot_of(tape->context, handle) : NULL;
  return slot ? *place_of(tape->table, tape->capacity, slot->tensor) : NULL;
}

static tl_code grow_table(tl_tape *tape) {
  size_t capacity = TL_MAX(2 * tape->capacity, 64);
  tl_tape_value **table = tl_alloc_zeroed(tape->context->env, (uint64_t)capacity * sizeof(void *));
  TL_TRY_ALLOC(table);
  for (size_t i = 0; i < tape->capacity; i++) {
    if (tape->table[i]) *place_of(table, capacity, tape->table[i]->identity) = tape->table[i];
  }
  tl_free(tape->context->env, (void *)tape->table);
  tape->table = table;
  tape->capacity = capacity;
  return TL_OK;
}

static tl_code find_or_add(tl_tape *tape, tl_handle handle, tl_tape_value **value) {
  *value = tl_tape_find(tape, handle);
  if (*value) return TL_OK;
  if (2 * tape->count >= tape->capacity) TL_TRY(grow_table(tape));
  tl_tape_value *added = tl_arena_alloc(tape->context->env, &tape->arena, sizeof *added);
  TL_TRY_ALLOC(added);
  TL_TRY(tl_share(tape->context, handle, &added->handle));
  added->identity = slot_of(tape->context, handle)->tensor;
  *value = *place_of(tape->table, tape->capacity, added->identity) = added;
  added->position = tape->count++;
  return TL_OK;
}

/* An op may hand on a tensor that exists already, but its output is a value of its own. */
static tl_code set_apart(tl_context *context, tl_handle output) {
  tl_slot *slot = slot_of(context, output);
  if (slot->kind != TL_SLOT_TENSOR || slot->tensor->references == 1) return TL_OK;
  tl_tensor *tensor = tl_tensor_computed(context->env, slot->tensor);
  tl_tensor *alias =
      tl_tensor_alias(context->env, tensor, tensor->dtype, tensor->rank, tensor->dims);
  TL_TRY_ALLOC(alias);
  tl_handles_replace(context->env, context->handles, slot_of(context, output), alias);
  return TL_OK;
}

static tl_code copy_operation(tl_tape *tape, const tl_operation *operation, tl_operation *copy) {
  tl_env *env = tape->context->env;
  size_t count = (size_t)tl_attr_count(operation->def);
  *copy = *operation;
  copy->attrs = tl_arena_copy(env, &tape->arena, operation->attrs, count * sizeof(tl_attr));
  TL_TRY_ALLOC(copy->attrs);
  for (tl_attr *attr = copy->attrs; attr < copy->attrs + count; attr++) {
    if (attr->kind < TL_ATTR_STRING || attr->kind == TL_ATTR_TENSOR || !attr->text) continue;
    attr->text = tl_arena_copy(env, &tape->arena, attr->text, tl_attr_bytes(attr));
    TL_TRY_ALLOC(attr->text);
  }
  return TL_OK;
}

static bool has_dtype_in(const tl_context *context, tl_handle handle, tl_dtype_set dtypes) {
  const tl_slot *slot = slot_of(context, handle);
  const tl_fact *fact = slot->kind == TL_SLOT_TRACED ? &slot->traced->fact : slot->tensor;
  return tl_dtype_in(fact->dtype, dtypes);
}

static tl_code add_entry(tl_tape *tape, const tl_op *op, const tl_handle *outputs, int count) {
  uint64_t values = (uint64_t)op->num_inputs + (uint64_t)count;
  tl_tape_entry *entry =
      tl_arena_alloc(tape->context->env, &tape->arena, sizeof *entry + values * sizeof(void *));
  TL_TRY_ALLOC(entry);
  *entry = (tl_tape_entry){tape->latest, .num_inputs = op->num_inputs, .num_outputs = count};
  TL_TRY(copy_operation(tape, &op->operation, &entry->operation));
  for (int i = 0; i < op->num_inputs; i++) {
    TL_TRY(find_or_add(tape, op->inputs[i], &entry->values[i]));
  }
  for (int i = 0; i < count; i++) {
    TL_TRY(find_or_add(tape, outputs[i], &entry->values[op->num_inputs + i]));
  }
  tape->latest = entry;
  return TL_OK;
}

static tl_code record(tl_tape *tape, const tl_op *op, const tl_handle *outputs, int count) {
  /* What another trace records comes here as one op, such as a Scan, or when its graph is run. */
  bool is_foreign =
      op->context != tape->context && slot_of(op->context, outputs[0])->kind == TL_SLOT_TRACED;
  if (tape->going_back || is_foreign) return TL_OK;
  bool reached = false;
  bool varies = false;
  bool integers_vary = false;
  for (int i = 0; i < op->num_inputs; i++) {
    const tl_tape_value *input = tl_tape_find(tape, op->inputs[i]);
    reached |= input && input->reached;
    if (!input || !input->varies) continue;
    varies = true;
    integers_vary |= has_dtype_in(tape->context, op->inputs[i], TL_INTEGERS);
  }
  if (!reached) return TL_OK;
  varies = varies && !tl_is_piecewise_constant(op->operation.def);
  if (varies) TL_TRY(add_entry(tape, op, outputs, count));
  /* Integers are constants, unless they stand for floats. Then the way back ends in an error, where
   * a zero would mislead. */
  bool is_quantized = varies && (integers_vary || tl_quantizes(op->operation.def));
  for (int i = 0; i < count; i++) {
    tl_tape_value *output;
    TL_TRY(find_or_add(tape, outputs[i], &output));
    output->reached = true;
    output->varies = varies && has_dtype_in(tape->context, outputs[i],
                                            TL_INEXACT | (is_quantized ? TL_INTEGERS : 0));
  }
  return TL_OK;
}

static tl_code observe(const tl_op *op, const tl_handle *outputs, int count) {
  tl_code code = TL_OK;
  for (int i = 0; i < count && code == TL_OK; i++) code = set_apart(op->context, outputs[i]);
  for (tl_observer *it = op->context->env->observer; it && count && code == TL_OK; it = it->next) {
    code = record((tl_tape *)it, op, outputs, count);
  }
  for (int i = 0; i < count && code != TL_OK; i++) tl_release(op->context, outputs[i]);
  return code;
}

bool tl_varies_on_a_tape(const tl_context *context, tl_handle handle) {
  for (const tl_observer *it = context->env->observer; it; it = it->next) {
    const tl_tape *tape = (const tl_tape *)it;
    const tl_tape_value *value = tape->going_back ? NULL : tl_tape_find(tape, handle);
    if (value && value->varies) return true;
  }
  return false;
}

tl_code tl_substitute_value(tl_context *context, tl_handle recorded, tl_handle equal) {
  tl_tape_value *value = tl_tape_find((const tl_tape *)context->env->observer, recorded);
  if (!value || !value->varies || value->watched) return TL_OK;
  tl_handle old = value->handle;
  TL_TRY(tl_share(context, equal, &value->handle));
  return tl_release(context, old);
}

tl_code tl_tape_new(tl_context *context, tl_tape **tape) {
  tl_tape *made = tl_alloc_zeroed(context->env, sizeof *made);
  TL_TRY_ALLOC(made);
  made->observer = (tl_observer){observe, context->env->observer};
  made->context = context;
  context->env->observer = &made->observer;
  *tape = made;
  return TL_OK;
}

void tl_tape_delete(tl_tape *tape) {
  if (!tape) return;
  tl_env *env = tape->context->env;
  tl_observer **link = &env->observer;
  while (*link != &tape->observer) link = &(*link)->next;
  *link = tape->observer.next;
  tl_tape_turn_back(tape);
  for (size_t i = 0; i < tape->capacity; i++) {
    if (tape->table[i]) tl_release(tape->context, tape->table[i]->handle);
  }
  tl_free(env, (void *)tape->table);
  tl_arena_free(env, &tape->arena);
  tl_free(env, tape);
}

static tl_code watch_with(tl_tape *tape, tl_op *op, tl_handle tensor, tl_handle *watched) {
  TL_TRY(tl_op_reset(op, "Identity"));
  /* A trace records an op that has a name even if its input is a constant. */
  TL_TRY(tl_op_set_name(op, "watched"));
  TL_TRY(tl_op_add_input(op, tensor));
  TL_TRY(tl_op_execute(op, watched, &(int){1}));
  tl_tape_value *value = NULL;
  tl_code code = has_dtype_in(tape->context, *watched, TL_INEXACT)
                     ? find_or_add(tape, *watched, &value)
                     : tl_fail(tape->context->env, TL_INVALID_ARGUMENT,
                               "only floats and complex numbers have gradients");
  if (value) value->reached = value->varies = value->watched = true;
  if (code != TL_OK) tl_release(tape->context, *watched);
  return code;
}

tl_code tl_tape_watch(tl_tape *tape, tl_handle tensor, tl_handle *watched) {
  tl_op *op;
  TL_TRY(tl_op_new(tape->context, &op));
  tl_code code = watch_with(tape, op, tensor, watched);
  tl_op_delete(op);
  return code;
}
