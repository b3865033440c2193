#include "fusion/deferral.h"

#include "base/parallel.h"
#include "chains/reduction.h"
#include "chains/walk.h"
#include "ops/elementwise.h"
#include "ops/eval.h"
#include "ops/execute.h"

enum {
  MOST_DEFERRED = 256, /* each call on a large tensor looks through them */
  /* Repeating this many additions takes about as long as storing a result and loading it. */
  MOST_REPEATED_COST = 6,
};

/* What lies in place of a deferred tensor's elements. */
typedef struct deferred {
  tl_recipe recipe; /* whose inputs it retains */
  int uses;         /* how many other recipes or reductions have taken this one in */
  tl_tensor *older;
  tl_tensor **link; /* what points at this one's tensor */
} deferred;

_Static_assert(sizeof(deferred) <= TL_LEAST_DEFERRED, "the smallest deferred tensor has room");

static deferred *deferred_of(const tl_tensor *tensor) { return tensor->data; }

const tl_recipe *tl_recipe_of_intermediate(const tl_tensor *tensor) {
  return tensor->finish && deferred_of(tensor)->uses ? &deferred_of(tensor)->recipe : NULL;
}

static void retain_inputs(const tl_recipe *recipe) {
  for (int i = 0; i < recipe->num_inputs; i++) tl_tensor_retain(recipe->inputs[i]);
}

static void release_inputs(tl_env *env, const tl_recipe *recipe) {
  for (int i = 0; i < recipe->num_inputs; i++) tl_tensor_release(env, recipe->inputs[i]);
}

static void compute(tl_env *env, const tl_recipe *recipe, tl_tensor *result) {
  tl_expression expression;
  tl_recipe_express(recipe, &expression);
  tl_run_chain(&expression, env->threads, result);
}

static void finish(tl_env *env, tl_tensor *tensor, bool computes) {
  deferred taken = *deferred_of(tensor);
  *taken.link = taken.older;
  if (taken.older) deferred_of(taken.older)->link = taken.link;
  tensor->finish = NULL;
  if (computes) compute(env, &taken.recipe, tensor);
  release_inputs(env, &taken.recipe);
}

/* Whether it keeps alive a large input that the user has let go. */
static bool holds_garbage(const tl_tensor *tensor) {
  const tl_recipe *recipe = &deferred_of(tensor)->recipe;
  for (int i = 0; i < recipe->num_inputs; i++) {
    const tl_tensor *storage = tl_storage_of(recipe->inputs[i]);
    if (!storage->handles && storage->size >= TL_LEAST_DEFERRED) return true;
  }
  return false;
}

static bool is_input(const tl_call *call, const tl_tensor *tensor) {
  for (int i = 0; call && i < TL_MIN(call->num_inputs, TL_MOST_OPERANDS); i++) {
    if (call->in[i] == tensor) return true;
  }
  return false;
}

/* Computes the oldest, and those that hold garbage. The inputs of `next` may yet join its chain. */
static void catch_up(tl_env *env, const tl_call *next) {
  int count = 0;
  for (tl_tensor *tensor = env->deferrals.latest, *older; tensor; tensor = older) {
    older = deferred_of(tensor)->older;
    if (++count >= MOST_DEFERRED || (holds_garbage(tensor) && !is_input(next, tensor))) {
      finish(env, tensor, true);
    }
  }
}

static void release_garbage(tl_env *env) { catch_up(env, NULL); }

static void defer(tl_env *env, const tl_recipe *recipe, tl_tensor *result) {
  tl_tensor **latest = &env->deferrals.latest;
  deferred *entry = deferred_of(result);
  *entry = (deferred){*recipe, .older = *latest, .link = latest};
  retain_inputs(recipe);
  if (*latest) deferred_of(*latest)->link = &entry->older;
  *latest = result;
  result->finish = finish;
  env->deferrals.release_inputs = release_garbage;
}

/* Whether a deferred tensor is better worked out once more than stored. */
static bool is_worth_repeating(const tl_tensor *tensor) {
  const deferred *entry = deferred_of(tensor);
  return tensor->finish && entry->uses * tl_recipe_cost(&entry->recipe) <= MOST_REPEATED_COST;
}

/* The op after the recipes of its deferred inputs; false if they are too long together. */
static bool write_recipe(const tl_call *call, tl_recipe *recipe) {
  recipe->num_inputs = recipe->num_steps = 0;
  int operands[TL_MOST_OPERANDS];
  for (int i = 0; i < call->num_inputs; i++) {
    tl_tensor *input = call->in[i];
    operands[i] = input->finish ? tl_recipe_add_recipe(recipe, &deferred_of(input)->recipe)
                                : tl_recipe_add_input(recipe, input);
    if (operands[i] == TL_NO_ROOM) return false;
  }
  int64_t step[TL_CHAIN_STEP_LENGTH];
  tl_operation operation = {call->def, (tl_attr *)call->attrs, {call->types[0], call->types[1]}};
  tl_write_chain_step(&operation, call->num_inputs, operands, step);
  return tl_recipe_add_step(recipe, step) != TL_NO_ROOM;
}

static void compute_inputs(const tl_call *call, int first) {
  for (int i = first; i < call->num_inputs; i++) tl_tensor_computed(call->env, call->in[i]);
}

static tl_code extend_chain(tl_call *call) {
  tl_tensor *result = call->out[0];
  if (result->size < TL_LEAST_DEFERRED || !tl_can_chain(call)) {
    compute_inputs(call, 0);
    return call->def->eval(call);
  }
  /* One that broadcasts would be worked out many times over. */
  for (int i = 0; i < call->num_inputs; i++) {
    tl_tensor *input = call->in[i];
    if (input->size < result->size || !is_worth_repeating(input))
      tl_tensor_computed(call->env, input);
  }
  tl_recipe recipe;
  for (int i = 0; !write_recipe(call, &recipe); i++) tl_tensor_computed(call->env, call->in[i]);
  for (int i = 0; i < call->num_inputs; i++) {
    bool is_first = !i || call->in[i] != call->in[i - 1];
    if (call->in[i]->finish && is_first) deferred_of(call->in[i])->uses++;
  }
  /* A slow function is stored at once, so that it is never worked out twice. */
  if (tl_primitive_cost(tl_primitive_of(call->def)) < TL_SLOW_PRIMITIVE_COST) {
    defer(call->env, &recipe, result);
  } else {
    compute(call->env, &recipe, result);
  }
  return TL_OK;
}

static tl_code end_chain(tl_call *call) {
  tl_tensor *input = call->in[0];
  if (!is_worth_repeating(input) || !tl_can_reduce_chain(input, tl_given_axes(call))) {
    compute_inputs(call, 0);
    return call->def->eval(call);
  }
  deferred_of(input)->uses++;
  /* Taking scratch may compute the input, which would let go of the recipe. */
  tl_recipe recipe = deferred_of(input)->recipe;
  retain_inputs(&recipe);
  tl_expression expression;
  tl_recipe_express(&recipe, &expression);
  tl_code code = tl_reduce_chain(call, &expression);
  release_inputs(call->env, &recipe);
  return code;
}

/* An op with its kernel replaced, so that everything before the kernel happens as usual. */
typedef struct intercepted {
  tl_op_def def;
  const tl_op_def *original;
} intercepted;

static tl_code intercept(tl_call *call) {
  call->def = ((const intercepted *)call->def)->original;
  return call->def->role == TL_ROLE_REDUCTION ? end_chain(call) : extend_chain(call);
}

tl_code tl_execute_deferring(tl_call *call) {
  const tl_op_def *def = call->def;
  if (def->flags & TL_OP_READS_SHAPES) return tl_call_execute(call);
  catch_up(call->env, call);
  bool reduces = def->role == TL_ROLE_REDUCTION;
  bool maps = def->variant & TL_PRIMITIVE_MARK && call->num_inputs <= TL_MOST_OPERANDS &&
              !(def->flags & TL_OP_SHARES);
  if (!maps) compute_inputs(call, reduces);
  if (!maps && !reduces) return tl_call_execute(call);
  intercepted op = {*def, def};
  op.def.eval = intercept;
  call->def = &op.def;
  tl_code code = tl_call_execute(call);
  call->def = def;
  return code;
}
