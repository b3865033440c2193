#include "ops/execute.h"

#include "base/parallel.h"
#include "ops/attrs.h"
#include "ops/rules.h"
#include "ops/shape_signature.h"
#include "tensor/box.h"

/* Gives each fact its argument's dtype, or gives an unsettled type the fact's. */
static tl_code match_dtypes(tl_call *call, const tl_arg *args, tl_fact **facts, int count) {
  for (const tl_arg *arg = args; *arg; arg++) {
    int wanted = tl_arg_type(*arg);
    for (int left = *arg & TL_LIST ? tl_list_length(args, count) : 1; left > 0; left--) {
      tl_fact *fact = *facts++;
      if (wanted == TL_MIXED) continue;
      tl_dtype dtype = (tl_dtype)wanted;
      if (wanted >= TL_T) {
        tl_dtype *type = &call->types[wanted - TL_T];
        if (!*type) *type = fact->dtype;
        dtype = *type;
      }
      if (!fact->dtype) fact->dtype = dtype;
      if (fact->dtype != dtype) return tl_set_dtype(call, fact, dtype);
    }
  }
  return TL_OK;
}

static bool is_input_type(const tl_op_def *def, int type) {
  for (const tl_arg *arg = def->inputs.args; *arg; arg++) {
    if (tl_arg_type(*arg) == type) return true;
  }
  return false;
}

static tl_code check_types(tl_call *call) {
  const tl_type_def *types = call->def->types;
  for (int i = 0; i < TL_MAX_TYPES && types[i].name; i++) {
    if (!call->types[i]) {
      /* Under inference an input's dtype may yet become known. */
      if (call->symbols && is_input_type(call->def, TL_T + i)) continue;
      call->types[i] = (tl_dtype)types[i].fallback;
    }
    if (!call->types[i]) return tl_reject(call, "attribute '%s' is missing", types[i].name);
    if (!tl_dtype_in(call->types[i], types[i].allowed)) {
      return tl_reject(call, "%s cannot be %s", types[i].name, tl_dtype_name(call->types[i]));
    }
  }
  return TL_OK;
}

tl_code tl_call_infer(tl_call *call) {
  const tl_op_def *def = call->def;
  TL_TRY(match_dtypes(call, def->inputs.args, call->in, call->num_inputs));
  if (call->symbols) {
    TL_TRY(match_dtypes(call, def->outputs.args, call->out, call->num_outputs));
    TL_TRY(match_dtypes(call, def->inputs.args, call->in, call->num_inputs));
  }
  TL_TRY(check_types(call));
  TL_TRY(match_dtypes(call, def->outputs.args, call->out, call->num_outputs));
  if (def->shape_signature) TL_TRY(tl_unify_signature(call));
  return def->shape(call);
}

static bool has_work(const tl_call *call) {
  for (int i = 0; i < call->num_outputs; i++) {
    if (!call->out[i] || call->out[i]->size) return true;
  }
  return !call->num_outputs || call->def->flags & TL_OP_RUNS_EMPTY;
}

tl_code tl_call_kernel(tl_call *call) {
  if (!has_work(call)) return TL_OK;
  size_t mark = tl_scratch_mark(call->env);
  tl_code code = call->def->eval(call);
  tl_scratch_rewind(call->env, mark);
  if (code == TL_OK) code = tl_parallel_status(call->env);
  if (call->def->flags & TL_OP_OWNS_OUTPUTS) return code;
  for (int i = 0; i < call->num_outputs; i++) {
    tl_tensor *out = call->out[i];
    if (out && TL_SET(out->dtype) & TL_BOXED) tl_boxes_retain(out->data, out->size);
  }
  return code;
}

static tl_code allocate_outputs(tl_call *call, const tl_fact *facts) {
  unsigned flags = call->def->flags;
  if (flags & TL_OP_OWNS_OUTPUTS) return TL_OK;
  for (int i = 0; i < call->num_outputs; i++) {
    const tl_fact *fact = &facts[i];
    if (flags & TL_OP_SIZED_BY_DATA && !tl_has_shape(fact)) continue;
    /* NOLINTBEGIN(clang-analyzer-core.CallAndMessage): no rule changes num_outputs */
    call->out[i] =
        flags & TL_OP_SHARES
            ? tl_tensor_alias(call->env, call->in[i], fact->dtype, fact->rank, fact->dims)
            : tl_tensor_create(call->env, fact->dtype, fact->rank, fact->dims);
    /* NOLINTEND(clang-analyzer-core.CallAndMessage) */
    if (!call->out[i]) return call->env->code;
  }
  return TL_OK;
}

static tl_code execute_with(tl_call *call, tl_fact *facts) {
  for (int i = 0; i < call->num_outputs; i++) {
    tl_fact_clear(&facts[i]);
    call->out[i] = &facts[i];
  }
  tl_code code = tl_call_infer(call);
  for (int i = 0; i < call->num_outputs; i++) call->out[i] = NULL;
  TL_TRY(code);
  TL_TRY(allocate_outputs(call, facts));
  return call->def->flags & TL_OP_SHARES ? TL_OK : tl_call_kernel(call);
}

tl_code tl_call_execute(tl_call *call) {
  tl_env *env = call->env;
  size_t mark = tl_scratch_mark(env);
  tl_fact only;
  tl_fact *facts = &only;
  if (call->num_outputs > 1) facts = tl_scratch(env, (uint64_t)call->num_outputs * sizeof *facts);
  tl_code code = facts ? execute_with(call, facts) : TL_RESOURCE_EXHAUSTED;
  tl_scratch_rewind(env, mark);
  for (int i = 0; code != TL_OK && i < call->num_outputs; i++) {
    if (facts) tl_tensor_release(env, call->out[i]);
    call->out[i] = NULL;
  }
  return code;
}

tl_code tl_fail_within_op(tl_env *env, const tl_op_def *def, const char *name) {
  return name && *name ? tl_fail_within(env, "%s '%s'", def->name, name)
                       : tl_fail_within(env, "%s", def->name);
}
