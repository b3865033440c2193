#include "gradients/emitter.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>

#include "graphs/api/trace.h"
#include "kernels/cast.h"
#include "ops/lookup.h"

void tl_emitter_init(tl_emitter *emitter, tl_context *context) {
  *emitter = (tl_emitter){context};
  emitter->code = tl_op_new(context, &emitter->op);
}

void tl_emitter_clear(tl_emitter *emitter) {
  while (emitter->num_owned) tl_release(emitter->context, emitter->owned[--emitter->num_owned]);
  tl_arena_clear(emitter->context->env, &emitter->arena);
}

tl_code tl_emitter_free(tl_emitter *emitter) {
  tl_emitter_clear(emitter);
  tl_arena_free(emitter->context->env, &emitter->arena);
  tl_free(emitter->context->env, emitter->owned);
  tl_op_delete(emitter->op);
  return emitter->code;
}

bool tl_emit_check(tl_emitter *emitter, tl_code code) {
  if (emitter->code == TL_OK) emitter->code = code;
  return emitter->code == TL_OK;
}

tl_term tl_emit_refuse(tl_emitter *emitter, const char *format, ...) {
  if (emitter->code != TL_OK) return tl_number(0);
  tl_env *env = emitter->context->env;
  tl_text text = tl_text_over(env->message, sizeof env->message);
  va_list arguments;
  va_start(arguments, format);
  tl_text_vformat(&text, format, arguments);
  va_end(arguments);
  emitter->code = env->code = TL_UNIMPLEMENTED;
  return tl_number(0);
}

void *tl_emit_alloc(tl_emitter *emitter, size_t count, size_t item_size) {
  if (emitter->code != TL_OK) return NULL;
  void *room = tl_arena_alloc(emitter->context->env, &emitter->arena, (count + 1ULL) * item_size);
  if (!room) emitter->code = TL_RESOURCE_EXHAUSTED;
  return room;
}

static bool make_room(tl_emitter *emitter, size_t count) {
  return tl_emit_check(emitter,
                       tl_reserve(emitter->context->env, &emitter->owned, &emitter->capacity,
                                  emitter->num_owned + count, sizeof(tl_handle)));
}

tl_term tl_emit_own(tl_emitter *emitter, tl_code code, const tl_handle *handle) {
  if (tl_emit_check(emitter, code) && make_room(emitter, 1)) {
    emitter->owned[emitter->num_owned++] = *handle;
    return (tl_term){*handle};
  }
  if (code == TL_OK) tl_release(emitter->context, *handle);
  return tl_number(0);
}

/* ---- Reading terms ---- */

const tl_fact *tl_term_fact(tl_emitter *emitter, tl_term term) {
  static const tl_fact number = {.dtype = TL_FLOAT64};
  if (!term.handle || emitter->code != TL_OK) return &number;
  const tl_context *context = emitter->context;
  const tl_slot *slot =
      tl_handles_find(context->env, context->handles, term.handle, TL_A_TENSOR | TL_A_TRACED);
  if (slot && slot->kind == TL_SLOT_TENSOR) return slot->tensor;
  if (slot && slot->traced) return &slot->traced->fact;
  if (slot) tl_fail(context->env, TL_FAILED_PRECONDITION, "the trace of a tensor has ended");
  emitter->code = TL_FAILED_PRECONDITION;
  return &number;
}

int tl_term_rank(tl_emitter *emitter, tl_term term) {
  const tl_fact *fact = tl_term_fact(emitter, term);
  if (tl_has_rank(fact)) return fact->rank;
  tl_emit_refuse(emitter, "a rank must be known while tracing: give the input a shape");
  return 0;
}

int64_t tl_term_item(tl_emitter *emitter, tl_term term, size_t index) {
  if (!term.handle || emitter->code != TL_OK) return (int64_t)term.number;
  const tl_fact *fact = tl_term_fact(emitter, term);
  bool is_there = tl_has_shape(fact) && (tl_dim)index < tl_fact_size(fact) && !fact->finish;
  tl_dim item = is_there ? tl_dim_resolve(tl_item(fact, index)) : TL_UNKNOWN;
  if (tl_is_constant(item)) return item;
  tl_emit_refuse(emitter, "an axis, a size or a condition must be known while tracing");
  return 0;
}

/* ---- Making terms ---- */

static tl_term adopt(tl_emitter *emitter, tl_tensor *tensor) {
  tl_handle handle;
  tl_code code = tl_context_adopt(emitter->context, TL_SLOT_TENSOR, tensor, &handle);
  return tl_emit_own(emitter, code, &handle);
}

tl_term tl_emit_tensor(tl_emitter *emitter, tl_tensor *tensor) {
  return emitter->code == TL_OK ? adopt(emitter, tl_tensor_retain(tensor)) : tl_number(0);
}

static tl_term convert(tl_emitter *emitter, tl_dtype dtype, int rank, tl_dim count,
                       const void *elements, tl_dtype given) {
  if (emitter->code != TL_OK) return tl_number(0);
  tl_tensor *tensor = tl_tensor_create(emitter->context->env, dtype, rank, &count);
  if (tensor && count) tl_cast(tensor->data, dtype, elements, given, (size_t)count);
  return adopt(emitter, tensor);
}

tl_term tl_emit_integers(tl_emitter *emitter, int count, const int64_t *items) {
  tl_dtype dtype = TL_INT32;
  for (int i = 0; i < count; i++) {
    if (items[i] != (int32_t)items[i]) dtype = TL_INT64;
  }
  return convert(emitter, dtype, 1, count, items, TL_INT64);
}

tl_term tl_emit_as(tl_emitter *emitter, tl_term term, tl_dtype dtype) {
  if (!term.handle) return convert(emitter, dtype, 0, 1, &term.number, TL_FLOAT64);
  if (tl_term_fact(emitter, term)->dtype == dtype) return term;
  tl_setting settings[] = {{"DstT", {TL_ATTR_TYPE, .integer = dtype}}, {0}};
  return tl_first(tl_emit_named(emitter, "Cast", 1, &term, settings));
}

/* ---- Running ops ---- */

tl_bytes tl_bytes_of(const char *text) { return (tl_bytes){text, strlen(text)}; }

size_t tl_place_of_name(tl_bytes name) {
  size_t hash = 0;
  for (size_t i = 0; i < name.size; i++) hash = hash * 37 + (uint8_t)name.data[i];
  return hash % TL_CACHED_NAMES;
}

const tl_op_def *tl_emit_find(tl_emitter *emitter, tl_bytes name) {
  /* A search of the whole table takes longer than a small op does. */
  static const tl_op_def *_Atomic recent[TL_CACHED_NAMES];
  size_t place = tl_place_of_name(name);
  const tl_op_def *def = recent[place];
  if (def && tl_same_bytes(tl_bytes_of(def->name), name)) return def;
  char ended[64] = {0};
  memcpy(ended, name.data, TL_MIN(name.size, sizeof ended - 1));
  recent[place] = def = tl_op_find(ended);
  if (!def) tl_emit_refuse(emitter, "it needs the op %s, whose module is not in use", ended);
  return def;
}

static int type_of_input(const tl_op_def *def, int count, int index) {
  return tl_arg_type(def->inputs.args[tl_arg_at(def->inputs.args, count, &index)]);
}

/* `widest` has, for each dtype attribute, the widest dtype among the tensors that it covers. */
static tl_term fit_input(tl_emitter *emitter, const tl_op_def *def, int type, tl_term input,
                         const tl_dtype *widest) {
  if (type < TL_T) return tl_emit_as(emitter, input, (tl_dtype)type);
  if (type == TL_MIXED) return input.handle ? input : tl_emit_as(emitter, input, TL_INT32);
  tl_dtype dtype = widest[type - TL_T];
  tl_dtype_set allowed = def->types[type - TL_T].allowed;
  if (!dtype || (tl_dtype_in(dtype, TL_INTEGERS) && !tl_dtype_in(dtype, allowed))) {
    dtype = tl_dtype_in(TL_INT32, allowed) ? TL_INT32 : TL_FLOAT64;
  }
  return tl_emit_as(emitter, input, dtype);
}

static tl_code copy_attributes(tl_op *op, const tl_operation *like) {
  for (int i = 0; i < tl_attr_count(like->def); i++) {
    const tl_attr_def *attr = &like->def->attrs[i];
    int index = tl_attr_index(op->operation.def, attr->name);
    tl_attr value = like->attrs[i];
    if (index == TL_NO_ATTR || (value.kind >= TL_ATTR_STRING && !value.text)) continue;
    if (attr->choices) {
      tl_bytes word = tl_word_at(attr->choices, (int)value.integer);
      value = (tl_attr){TL_ATTR_STRING, (int)word.size, .text = word.data};
    }
    TL_TRY(tl_op_set_attr_at(op, index, value));
  }
  return TL_OK;
}

static tl_code prepare(tl_op *op, const tl_handle *inputs, int count, const tl_operation *like,
                       const tl_setting *settings, int *num_outputs) {
  if (like) TL_TRY(copy_attributes(op, like));
  for (; settings && settings->name; settings++) {
    TL_TRY(tl_op_set_attr(op, settings->name, settings->value));
  }
  TL_TRY(tl_op_add_input_list(op, inputs, count));
  return tl_op_check(op, num_outputs);
}

tl_term *tl_emit_all(tl_emitter *emitter, const tl_op_def *def, int count, const tl_term *inputs,
                     const tl_operation *like, const tl_setting *settings) {
  tl_handle *handles = tl_emit_alloc(emitter, (size_t)count, sizeof *handles);
  if (!def || !handles) return NULL;
  tl_dtype widest[TL_MAX_TYPES] = {0};
  for (int i = 0; i < count; i++) {
    int type = type_of_input(def, count, i);
    if (type < TL_T || type == TL_MIXED || !inputs[i].handle) continue;
    tl_dtype dtype = tl_term_fact(emitter, inputs[i])->dtype;
    widest[type - TL_T] = TL_MAX(widest[type - TL_T], dtype);
  }
  for (int i = 0; i < count; i++) {
    handles[i] = fit_input(emitter, def, type_of_input(def, count, i), inputs[i], widest).handle;
  }
  if (emitter->code != TL_OK) return NULL;
  int num_outputs = 0;
  tl_op_start(emitter->op, def);
  emitter->code = prepare(emitter->op, handles, count, like, settings, &num_outputs);
  tl_term *outputs = tl_emit_alloc(emitter, (size_t)num_outputs, sizeof *outputs);
  if (!outputs || !make_room(emitter, (size_t)num_outputs + 1)) return NULL;
  tl_handle *made = emitter->owned + emitter->num_owned;
  if (!tl_emit_check(emitter, tl_op_finish(emitter->op, made, num_outputs))) return NULL;
  emitter->num_owned += (size_t)num_outputs;
  for (int i = 0; i < num_outputs; i++) outputs[i].handle = made[i];
  return outputs;
}

tl_term *tl_emit_named(tl_emitter *emitter, const char *name, int count, const tl_term *inputs,
                       const tl_setting *settings) {
  const tl_op_def *def = tl_emit_find(emitter, tl_bytes_of(name));
  return tl_emit_all(emitter, def, count, inputs, NULL, settings);
}
