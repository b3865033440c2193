/* Adding steps to a program. Each op is inferred as it comes, and then folded or replaced by
 * something cheaper if it can be. */
#include <string.h>

#include "graphs/plan/scan.h"
#include "ops/execute.h"
#include "ops/lookup.h"

/* A folded result may be four times its inputs, as dequantised weights are, and this much more,
 * which holds a mel matrix. */
enum { FOLDING_GROWTH = 4, FOLDING_SLACK_BYTES = 256 << 10 };
enum { MOST_FOLDED_BYTES = 64 << 20 };

tl_value *tl_new_value(tl_builder *builder, const tl_fact *fact) {
  tl_value *value = tl_builder_alloc(builder, 1, sizeof *value);
  if (!value) return NULL;
  value->root = value;
  value->fact.rank = TL_UNKNOWN_RANK;
  if (fact) tl_copy_shape(&value->fact, fact);
  return value;
}

static void make_constant(tl_program *program, tl_value *value, tl_tensor *tensor) {
  value->fact = *tensor;
  value->tensor = tensor;
  value->producer = NULL;
  value->home = TL_CONSTANT;
  value->next = program->constants;
  program->constants = value;
}

tl_value *tl_new_constant(tl_builder *builder, tl_tensor *tensor) {
  tl_value *value = tensor ? tl_new_value(builder, NULL) : NULL;
  if (value) {
    make_constant(builder->program, value, tensor);
  } else {
    tl_tensor_release(builder->env, tensor);
  }
  return value;
}

tl_value *tl_new_integer(tl_builder *builder, int64_t value) {
  tl_tensor *tensor = tl_tensor_create(builder->env, TL_INT32, 0, NULL);
  if (tensor) *(int32_t *)tensor->data = (int32_t)value;
  return tl_new_constant(builder, tensor);
}

tl_step *tl_new_step(tl_builder *builder, tl_step_kind kind, int num_inputs,
                     tl_value *const *inputs, int num_outputs) {
  tl_step *step = tl_builder_alloc(builder, 1, sizeof *step);
  tl_value **values = tl_builder_alloc(builder, num_inputs + num_outputs, sizeof(tl_value *));
  if (!step || !values) return NULL;
  step->kind = kind;
  step->place = builder->here;
  step->num_inputs = num_inputs;
  step->num_outputs = num_outputs;
  step->inputs = values;
  step->outputs = values + num_inputs;
  for (int i = 0; i < num_inputs; i++) values[i] = inputs[i];
  for (int i = 0; i < num_outputs; i++) {
    tl_value *output = step->outputs[i] = tl_new_value(builder, NULL);
    if (!output) return NULL;
    output->producer = step;
  }
  *builder->end = step;
  builder->end = &step->next;
  return step;
}

tl_code tl_new_operation(tl_builder *builder, const char *name, const tl_operation *like,
                         tl_operation *operation) {
  const tl_op_def *def = tl_op_find(name);
  int count = tl_attr_count(def);
  tl_attr *attrs = tl_builder_alloc(builder, count, sizeof *attrs);
  TL_TRY_ALLOC(attrs);
  tl_operation_init(operation, def, attrs);
  for (int i = 0; like && i < count; i++) {
    const tl_attr *same = tl_attr_named(like, def->attrs[i].name);
    if (same) attrs[i] = *same;
  }
  return TL_OK;
}

tl_call *tl_call_on_facts(const tl_program *program, const tl_step *step) {
  tl_call *call =
      tl_blank_call(program->env, &step->operation, step->num_inputs, step->num_outputs);
  if (!call) return NULL;
  if (program->inference) call->symbols = program->inference->symbols;
  for (int i = 0; i < step->num_inputs; i++) *call->in[i] = step->inputs[i]->fact;
  for (int i = 0; i < step->num_outputs; i++) call->out[i] = &step->outputs[i]->fact;
  return call;
}

/* A list that was filled from one tensor, as a recurrent layer's input is, gives rows of that
 * tensor's shape, whatever the graph declares. So the loop that reads it has known shapes. */
static void follow_rows(const tl_step *step) {
  tl_list_kind kind = tl_list_kind_of(step->operation.def);
  if (!kind) return;
  const tl_value *list = step->inputs[kind < TL_ARRAY_NEW ? 0 : step->num_inputs - 1];
  tl_value *output = step->outputs[0];
  if (kind == TL_LIST_FROM_TENSOR) output->rows = &list->fact;
  if (kind == TL_ARRAY_SCATTER && list->producer &&
      tl_list_kind_of(list->producer->operation.def) == TL_ARRAY_NEW) {
    output->rows = &step->inputs[2]->fact;
  }
  if ((kind == TL_LIST_GET || kind == TL_ARRAY_READ) && list->rows && list->rows->rank > 0) {
    tl_set_row_shape(&output->fact, list->rows);
  }
}

tl_code tl_infer_step(tl_builder *builder, tl_step *step) {
  tl_inference *inference = builder->inference;
  tl_call *call = tl_call_on_facts(builder->program, step);
  TL_TRY_ALLOC(call);
  TL_TRY(inference ? tl_infer_call(inference, builder->program->graph, call) : tl_call_infer(call));
  memcpy(step->operation.types, call->types, sizeof call->types);
  follow_rows(step);
  return TL_OK;
}

/* Whether the step can be run now, and its results are worth their memory. */
static bool is_foldable(tl_builder *builder, const tl_step *step) {
  unsigned flags = step->operation.def->flags;
  if (flags & TL_OP_IMPURE && step->num_outputs) return false;
  int64_t allowed = FOLDING_SLACK_BYTES;
  for (int i = 0; i < step->num_inputs; i++) {
    const tl_value *input = step->inputs[i];
    if (tl_is_constant_value(input)) {
      allowed += (int64_t)tl_tensor_bytes(input->tensor) * FOLDING_GROWTH;
    } else if (!(flags & TL_OP_READS_SHAPES) || !tl_has_shape(&input->fact)) {
      return false;
    }
  }
  if (flags & TL_OP_SHARES) return true;
  int64_t bytes = 0;
  for (int i = 0; i < step->num_outputs; i++) {
    const tl_fact *fact = &step->outputs[i]->fact;
    tl_dim size = tl_constant_size(fact);
    if (size > TL_LARGEST_DIM) return false;
    bytes += size * (int64_t)tl_width(fact->dtype);
  }
  if (bytes > TL_MIN(allowed, MOST_FOLDED_BYTES - builder->folded)) return false;
  builder->folded += bytes;
  return true;
}

tl_code tl_fold_step(tl_program *program, const tl_step *step) {
  tl_call *call = tl_call_on_facts(program, step);
  TL_TRY_ALLOC(call);
  call->symbols = NULL;
  for (int i = 0; i < step->num_inputs; i++) {
    if (step->inputs[i]->tensor) call->in[i] = step->inputs[i]->tensor;
  }
  TL_TRY(step->scan ? tl_execute_scan(step, call) : tl_call_execute(call));
  for (int i = 0; i < step->num_outputs; i++)
    make_constant(program, step->outputs[i], call->out[i]);
  return TL_OK;
}

/* An op that cannot run, or follows one that cannot, teaches nothing. Only a lack of memory is an
 * error here, since the step may never be reached. */
static tl_code infer_leniently(tl_builder *builder, tl_step *step, bool *inferred) {
  *inferred = step->operation.def;
  for (int i = 0; i < step->num_inputs; i++) *inferred &= step->inputs[i]->fact.dtype != 0;
  tl_code code = *inferred ? tl_infer_step(builder, step) : TL_OK;
  if (code == TL_OK || code == TL_RESOURCE_EXHAUSTED) return code;
  for (int i = 0; i < step->num_outputs; i++) tl_fact_clear(&step->outputs[i]->fact);
  step->rejected = true;
  *inferred = false;
  return TL_OK;
}

tl_code tl_emit(tl_builder *builder, const tl_operation *operation, int num_inputs,
                tl_value *const *inputs, int num_outputs, tl_value **outputs) {
  tl_step *step = tl_new_step(builder, TL_STEP_OP, num_inputs, inputs, num_outputs);
  if (!step) return builder->env->code;
  step->operation = *operation;
  bool inferred;
  TL_TRY(infer_leniently(builder, step, &inferred));
  tl_code code = TL_INVALID_ARGUMENT;
  if (inferred && is_foldable(builder, step)) code = tl_fold_step(builder->program, step);
  if (code == TL_RESOURCE_EXHAUSTED) return code;
  bool folded = code == TL_OK;
  step->required = !num_outputs && !folded;
  for (int i = 0; i < num_outputs; i++) {
    tl_value *output = step->outputs[i];
    /* Inference may have worked out a small value from symbolic items. */
    if (output->fact.data && !folded) {
      output = tl_new_constant(builder, tl_tensor_copy(builder->env, &output->fact));
      TL_TRY_ALLOC(output);
    }
    outputs[i] = output;
  }
  bool computed = inferred && num_outputs == 1 && !tl_is_constant_value(outputs[0]);
  return computed ? tl_simplify(builder, step, outputs) : TL_OK;
}

tl_code tl_emit_with_vector(tl_builder *builder, const char *name, tl_value *value, int count,
                            const tl_dim *items, tl_value **result) {
  tl_tensor *vector = tl_tensor_create(builder->env, TL_INT64, 1, &(tl_dim){count});
  if (vector) memcpy(vector->data, items, (size_t)count * sizeof *items);
  tl_value *inputs[] = {value, tl_new_constant(builder, vector)};
  TL_TRY_ALLOC(inputs[1]);
  tl_operation operation;
  TL_TRY(tl_new_operation(builder, name, NULL, &operation));
  return tl_emit(builder, &operation, 2, inputs, 1, result);
}

tl_code tl_emit_reshape(tl_builder *builder, tl_value *value, int rank, const tl_dim *dims,
                        tl_value **result) {
  return tl_emit_with_vector(builder, "Reshape", value, rank, dims, result);
}
