/* Adding steps to a program. Each op is inferred as it comes, and then folded, replaced by
 * something simpler, or found to be there already. */
#include <string.h>

#include "base/scratch.h"
#include "graph/control.h"
#include "graph/plan/builder.h"
#include "ops/attrs.h"
#include "ops/execute.h"

/* A folded result may be four times its inputs, as dequantised weights are, and this much more. */
enum { FOLDING_GROWTH = 4, FOLDING_SLACK_BYTES = 16 << 10 };
/* How many users of a value are searched for a twin, which keeps wide graphs linear. */
enum { MOST_TWIN_CANDIDATES = 8 };

void *tl_builder_alloc(tl_builder *builder, int count, size_t item_size) {
  return tl_arena_alloc(builder->env, &builder->program->arena, (uint64_t)count * item_size);
}

tl_value *tl_new_value(tl_builder *builder, const tl_fact *fact) {
  tl_value *value = tl_builder_alloc(builder, 1, sizeof *value);
  if (!value) return NULL;
  value->root = value;
  value->fact.rank = TL_UNKNOWN_RANK;
  if (fact) memcpy(&value->fact, fact, offsetof(tl_fact, size));
  return value;
}

tl_value *tl_new_constant(tl_builder *builder, tl_tensor *tensor) {
  tl_value *value = tensor ? tl_new_value(builder, tensor) : NULL;
  if (!value) {
    tl_tensor_release(builder->env, tensor);
    return NULL;
  }
  value->fact.size = tensor->size;
  value->fact.data = tensor->data;
  value->tensor = tensor;
  value->home = TL_CONSTANT;
  value->next = builder->program->constants;
  builder->program->constants = value;
  return value;
}

tl_value *tl_new_integers(tl_builder *builder, int count, const tl_dim *items) {
  tl_tensor *tensor = tl_tensor_create(builder->env, TL_INT32, count >= 0, &(tl_dim){count});
  for (size_t i = 0; tensor && i < tensor->size; i++) {
    tl_store_index(TL_INT32, tensor->data, i, items[i]);
  }
  return tl_new_constant(builder, tensor);
}

static tl_step *make_step(tl_builder *builder, tl_step_kind kind, int num_inputs,
                          tl_value *const *inputs, int num_outputs) {
  tl_step *step = tl_builder_alloc(builder, 1, sizeof *step);
  tl_value **values = tl_builder_alloc(builder, num_inputs + num_outputs, sizeof(tl_value *));
  if (!step || !values) return NULL;
  *step = (tl_step){.kind = kind,
                    .place = builder->here,
                    .num_inputs = num_inputs,
                    .num_outputs = num_outputs,
                    .inputs = values,
                    .outputs = values + num_inputs};
  for (int i = 0; i < num_inputs + num_outputs; i++) {
    values[i] = i < num_inputs ? inputs[i] : tl_new_value(builder, NULL);
    if (!values[i]) return NULL;
    if (i >= num_inputs) values[i]->producer = step;
  }
  return step;
}

static void append(tl_builder *builder, tl_step *step) {
  *builder->end = step;
  builder->end = &step->next;
}

tl_step *tl_new_step(tl_builder *builder, tl_step_kind kind, int num_inputs,
                     tl_value *const *inputs, int num_outputs) {
  tl_step *step = make_step(builder, kind, num_inputs, inputs, num_outputs);
  if (step) append(builder, step);
  return step;
}

tl_code tl_new_operation(tl_builder *builder, const char *name, const tl_operation *like,
                         tl_operation *operation) {
  const tl_op_def *def = tl_graph_op_find(name);
  int count = tl_attr_count(def);
  tl_attr *attrs = tl_builder_alloc(builder, count, sizeof *attrs);
  TL_TRY_ALLOC(attrs);
  tl_operation_init(operation, def, attrs);
  for (int i = 0; like && i < count; i++) {
    int index = tl_attr_index(like->def, def->attrs[i].name);
    if (index >= 0 && index < TL_FIRST_TYPE_ATTR) attrs[i] = like->attrs[index];
  }
  return TL_OK;
}

tl_attr *tl_attr_named(const tl_operation *operation, const char *name) {
  return &operation->attrs[tl_attr_index(operation->def, name)];
}

bool tl_same_shape(const tl_fact *a, const tl_fact *b) {
  bool same = tl_has_rank(a) && a->rank == b->rank;
  for (int axis = 0; same && axis < a->rank; axis++) {
    same = a->dims[axis] == b->dims[axis] && a->dims[axis] != TL_UNKNOWN;
  }
  return same;
}

/* A call on scratch copies of the input facts, and on the output facts themselves. */
static tl_code call_on_facts(tl_builder *builder, const tl_step *step, tl_call *call) {
  int count = step->num_inputs;
  *call = tl_call_of(builder->env, &step->operation);
  tl_fact *copies = tl_scratch(builder->env, (uint64_t)count * sizeof *copies);
  call->in = tl_scratch(builder->env, ((uint64_t)count + step->num_outputs) * sizeof(tl_fact *));
  TL_TRY_ALLOC(copies && call->in);
  call->out = call->in + count;
  call->num_inputs = count;
  call->num_outputs = step->num_outputs;
  for (int i = 0; i < count; i++) {
    copies[i] = step->inputs[i]->fact;
    call->in[i] = &copies[i];
  }
  for (int i = 0; i < step->num_outputs; i++) call->out[i] = &step->outputs[i]->fact;
  return TL_OK;
}

tl_code tl_infer_step(tl_builder *builder, tl_step *step) {
  size_t mark = tl_scratch_mark(builder->env);
  tl_reasoner *reasoner = builder->reasoner;
  tl_call call;
  tl_code code = call_on_facts(builder, step, &call);
  if (code == TL_OK) {
    call.symbols = tl_symbols_of(builder);
    code = reasoner ? tl_infer_call(reasoner, builder->graph, &call) : tl_call_infer(&call);
  }
  tl_scratch_rewind(builder->env, mark);
  TL_TRY(code);
  memcpy(step->operation.types, call.types, sizeof call.types);
  return tl_list_kind_of(call.def) ? tl_infer_list_step(builder, step) : TL_OK;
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
    tl_dim size = tl_has_shape(fact) ? tl_fact_size(NULL, fact) : TL_UNKNOWN;
    if (size > TL_LARGEST_DIM) return false;
    bytes += size * (int64_t)tl_width(fact->dtype);
  }
  if (bytes > TL_MIN(allowed, builder->folding_left)) return false;
  builder->folding_left -= bytes;
  return true;
}

static tl_code fold(tl_builder *builder, const tl_step *step, tl_value **outputs) {
  tl_call call;
  TL_TRY(call_on_facts(builder, step, &call));
  for (int i = 0; i < step->num_inputs; i++) {
    if (step->inputs[i]->tensor) call.in[i] = step->inputs[i]->tensor;
  }
  TL_TRY(tl_call_execute(&call));
  tl_code code = TL_OK;
  for (int i = 0; i < step->num_outputs; i++) {
    outputs[i] = tl_new_constant(builder, call.out[i]);
    if (!outputs[i]) code = TL_RESOURCE_EXHAUSTED;
  }
  return code;
}

static bool same_bytes(const void *a, const void *b, size_t bytes) {
  return a == b || !bytes || !memcmp(a, b, bytes);
}

static bool same_value(const tl_value *a, const tl_value *b) {
  return a == b ||
         (tl_is_constant_value(a) && tl_is_constant_value(b) && a->fact.dtype == b->fact.dtype &&
          tl_same_shape(&a->fact, &b->fact) && a->fact.size <= TL_SMALL_VALUE &&
          same_bytes(a->fact.data, b->fact.data, tl_tensor_bytes(&a->fact)));
}

static bool same_attr(const tl_attr *a, const tl_attr *b) {
  if (a->kind < TL_ATTR_STRING) return a->integer == b->integer;
  size_t width = a->kind >= TL_ATTR_INTS ? sizeof(int64_t) : 1;
  return a->count == b->count && a->kind != TL_ATTR_TENSOR &&
         same_bytes(a->text, b->text, (size_t)TL_MAX(a->count, 0) * width);
}

static bool are_twins(const tl_step *a, const tl_step *b) {
  const tl_operation *operation = &a->operation;
  bool same = operation->def == b->operation.def && a->num_inputs == b->num_inputs &&
              a->place.guard == b->place.guard && a->place.loop == b->place.loop &&
              same_bytes(operation->types, b->operation.types, sizeof operation->types);
  for (int i = 0; same && i < a->num_inputs; i++) same = same_value(a->inputs[i], b->inputs[i]);
  for (int i = same && operation->def ? tl_attr_count(operation->def) : 0; same && i--;) {
    same = same_attr(&operation->attrs[i], &b->operation.attrs[i]);
  }
  return same;
}

static tl_step *append_unless_there(tl_builder *builder, tl_step *step) {
  tl_value *first = step->inputs[0];
  tl_step *other = first->newest_user;
  for (int i = 0; other && i < MOST_TWIN_CANDIDATES; i++, other = other->link) {
    if (are_twins(step, other)) return other;
  }
  step->link = first->newest_user;
  first->newest_user = step;
  append(builder, step);
  return step;
}

tl_step *tl_new_branch(tl_builder *builder, tl_value *condition) {
  tl_step *step = make_step(builder, TL_STEP_BRANCH, 1, &condition, 2);
  if (!step) return NULL;
  for (int i = 0; i < 2; i++) step->outputs[i]->fact = (tl_fact){.dtype = TL_BOOL};
  return append_unless_there(builder, step);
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
  tl_step *step = make_step(builder, TL_STEP_OP, num_inputs, inputs, num_outputs);
  if (!step) return builder->env->code;
  step->operation = *operation;
  step->required = !num_outputs;
  bool inferred;
  TL_TRY(infer_leniently(builder, step, &inferred));
  if (inferred && is_foldable(builder, step)) {
    size_t mark = tl_scratch_mark(builder->env);
    tl_code code = fold(builder, step, outputs);
    tl_scratch_rewind(builder->env, mark);
    if (code == TL_OK || code == TL_RESOURCE_EXHAUSTED) return code;
  }
  tl_value *better = NULL;
  if (inferred && num_inputs && num_outputs == 1) TL_TRY(tl_simplify(builder, step, &better));
  if (better) {
    outputs[0] = better;
    return TL_OK;
  }
  if (inferred && num_inputs && !(operation->def->flags & TL_OP_IMPURE)) {
    step = append_unless_there(builder, step);
  } else {
    append(builder, step);
  }
  for (int i = 0; i < num_outputs; i++) {
    const tl_fact *fact = &step->outputs[i]->fact;
    outputs[i] = fact->data ? tl_new_constant(builder, tl_tensor_copy(builder->env, fact))
                            : step->outputs[i];
    TL_TRY_ALLOC(outputs[i]);
  }
  return TL_OK;
}
