/* The values of small tensors: constants by the op's own kernel, and symbolic items, without which
 * Shape, StridedSlice, Pack and Reshape would lose a symbol on the way. */
#include <string.h>

#include "graphs/graph/infer.h"
#include "ops/execute.h"
#include "ops/lookup.h"
#include "ops/rules.h"

/* A small result of larger constants than this waits for the plan, which folds it once. */
enum { LARGEST_INPUT = 4096 };

/* The number of elements, or -1 when it is not known to be small. */
static int small_size(const tl_fact *fact) {
  tl_dim size = tl_constant_size(fact);
  return size <= TL_SMALL_VALUE ? (int)size : -1;
}

static bool can_hold_items(const tl_fact *fact) {
  return tl_dtype_in(fact->dtype, TL_INDICES) && small_size(fact) >= 0;
}

static tl_code set_data(tl_inference *inference, tl_fact *fact, const void *data) {
  fact->size = (size_t)small_size(fact);
  fact->items = NULL;
  fact->data = tl_inference_alloc(inference, tl_tensor_bytes(fact) + TL_OVERREAD);
  TL_TRY_ALLOC(fact->data);
  if (data) memcpy(fact->data, data, tl_tensor_bytes(fact));
  return TL_OK;
}

/* Items that are all exact constants become data. */
static tl_code set_items(tl_inference *inference, tl_fact *fact, tl_dim *items) {
  size_t size = (size_t)small_size(fact);
  tl_dim limit = fact->dtype == TL_INT32 ? INT32_MAX : TL_DIM_LIMIT - 1;
  bool exact = true;
  bool changed = false;
  for (size_t i = 0; i < size; i++) {
    items[i] = tl_dim_learn(tl_item(fact, i), items[i]);
    changed |= items[i] != tl_item(fact, i);
    exact &= items[i] <= limit && items[i] >= -limit;
  }
  if (fact->data) return TL_OK;
  if (exact) {
    TL_TRY(set_data(inference, fact, NULL));
    for (size_t i = 0; i < size; i++) tl_store_index(fact->dtype, fact->data, i, items[i]);
  } else if (changed) {
    fact->size = size;
    fact->items = tl_arena_copy(inference->env, &inference->arena, items, size * sizeof *items);
    TL_TRY_ALLOC(fact->items);
  }
  return TL_OK;
}

static tl_code pass_items(tl_inference *inference, const tl_fact *in, tl_fact *out) {
  tl_dim items[TL_SMALL_VALUE];
  if (!in->items || !can_hold_items(out) || (int)in->size != small_size(out)) return TL_OK;
  memcpy(items, in->items, in->size * sizeof *items);
  return set_items(inference, out, items);
}

static tl_code negate_items(tl_inference *inference, const tl_fact *in, tl_fact *out) {
  tl_dim items[TL_SMALL_VALUE];
  if (!in->items || (int)in->size != small_size(out)) return TL_OK;
  for (size_t i = 0; i < in->size; i++) items[i] = tl_dim_sub(0, in->items[i]);
  return set_items(inference, out, items);
}

static tl_code share_values(tl_inference *inference, tl_call *call) {
  for (int i = 0; i < call->num_outputs && i < call->num_inputs; i++) {
    tl_fact *in = call->in[i];
    tl_fact *out = call->out[i];
    if (in->data && tl_has_shape(out)) {
      out->size = (size_t)tl_fact_size(out);
      if (tl_tensor_bytes(out) == tl_tensor_bytes(in)) out->data = in->data;
    } else if (in->dtype == out->dtype) {
      TL_TRY(pass_items(inference, in, out));
    }
  }
  return TL_OK;
}

/* Makes a fact an int64 tensor in scratch, with its items as the elements. */
static tl_code widen_items(tl_env *env, tl_fact *fact) {
  size_t size = (size_t)small_size(fact);
  tl_dim *items = tl_scratch(env, size * sizeof *items);
  TL_TRY_ALLOC(items);
  for (size_t i = 0; i < size; i++) items[i] = tl_item(fact, i);
  fact->dtype = TL_INT64;
  fact->size = size;
  fact->data = items;
  return TL_OK;
}

static int type_of_input(const tl_call *call, int index) {
  const tl_arg *args = call->def->inputs.args;
  return tl_arg_type(args[tl_arg_at(args, call->num_inputs, &index)]);
}

typedef enum operands { DATA, ITEMS, SHAPES } operands;

/* Runs the kernel on data, on the items of the inputs of type T, or on shapes alone. What it
 * rejects is left for a run to report. */
static tl_code run_kernel(tl_inference *inference, tl_call *call, operands on) {
  tl_env *env = call->env;
  tl_operation operation = {call->def, (tl_attr *)call->attrs};
  memcpy(operation.types, call->types, sizeof call->types);
  if (on == ITEMS) operation.types[0] = TL_INT64;
  tl_call *real = tl_blank_call(env, &operation, call->num_inputs, call->num_outputs);
  TL_TRY_ALLOC(real);
  for (int i = 0; i < call->num_inputs; i++) {
    tl_fact *in = real->in[i];
    *in = *call->in[i];
    if (on == ITEMS && type_of_input(call, i) == TL_T && can_hold_items(in)) {
      TL_TRY(widen_items(env, in));
    }
    if (on == SHAPES ? !tl_has_rank(in) : !in->data || in->size > LARGEST_INPUT) return TL_OK;
  }
  for (int i = 0; on == SHAPES && i < call->num_outputs; i++) {
    *real->out[i] = *call->out[i];
    TL_TRY(widen_items(env, real->out[i]));
  }
  if (on == SHAPES) real->symbols = call->symbols;
  tl_code code = on == SHAPES ? tl_call_kernel(real) : tl_call_execute(real);
  if (code != TL_OK) return code == TL_RESOURCE_EXHAUSTED ? code : TL_OK;
  for (int i = 0; i < call->num_outputs; i++) {
    tl_tensor *made = real->out[i];
    tl_fact *out = call->out[i];
    if (code == TL_OK && (int)made->size == small_size(out)) {
      code =
          on == DATA ? set_data(inference, out, made->data) : set_items(inference, out, made->data);
    }
    if (on != SHAPES) tl_tensor_release(env, made);
  }
  return code;
}

/* A binary op in which only a single item broadcasts, or a reduction of everything to one. */
static tl_code do_arithmetic(tl_inference *inference, tl_call *call) {
  tl_dim items[TL_SMALL_VALUE];
  tl_fact **in = call->in;
  tl_fact *out = call->out[0];
  if (call->num_inputs != 2 || !can_hold_items(in[0]) || !can_hold_items(in[1])) return TL_OK;
  if (type_of_input(call, 1) == TL_T) {
    size_t size = (size_t)small_size(out);
    size_t a = (size_t)small_size(in[0]);
    size_t b = (size_t)small_size(in[1]);
    if ((a != 1 && a != size) || (b != 1 && b != size)) return TL_OK;
    for (size_t i = 0; i < size; i++) {
      items[i] = call->def->on_dims(tl_item(in[0], i % a), tl_item(in[1], i % b));
    }
  } else {
    if (small_size(out) != 1 || !in[0]->items) return TL_OK;
    items[0] = in[0]->items[0];
    for (size_t i = 1; i < in[0]->size; i++) {
      items[0] = call->def->on_dims(items[0], in[0]->items[i]);
    }
  }
  return set_items(inference, out, items);
}

tl_code tl_infer_values(tl_inference *inference, tl_call *call) {
  const tl_op_def *def = call->def;
  if (def == &tl_structure_ops[TL_CONST]) {
    call->out[0]->data = call->attrs[0].tensor->data;
    call->out[0]->size = call->attrs[0].tensor->size;
  }
  if (def->flags & (TL_OP_IMPURE | TL_OP_OWNS_OUTPUTS)) return TL_OK;
  if (def->flags & TL_OP_SHARES) return share_values(inference, call);
  bool wanted = false;
  bool integers = true;
  for (int i = 0; i < call->num_outputs; i++) {
    const tl_fact *out = call->out[i];
    if (small_size(out) < 0 || !tl_dtype_in(out->dtype, TL_PLAIN)) return TL_OK;
    wanted |= !out->data;
    integers &= can_hold_items(out);
  }
  if (!wanted || !def->eval) return TL_OK;
  if (def->flags & TL_OP_READS_SHAPES && integers) return run_kernel(inference, call, SHAPES);
  bool constant = true;
  for (int i = 0; i < call->num_inputs; i++) constant &= call->in[i]->data != NULL;
  if (constant) return run_kernel(inference, call, DATA);
  if (!integers) return TL_OK;
  if (def->flags & TL_OP_MOVES) return run_kernel(inference, call, ITEMS);
  if (def->on_dims) return do_arithmetic(inference, call);
  if (!strcmp(def->name, "Neg")) return negate_items(inference, call->in[0], call->out[0]);
  bool casts = !strcmp(def->name, "Cast");
  return casts ? pass_items(inference, call->in[0], call->out[0]) : TL_OK;
}
