/* Plans: a program, laid out and run. */
#include <string.h>

#include "base/cache.h"
#include "base/scratch.h"
#include "graphs/plan/layout.h"
#include "graphs/plan/scan.h"
#include "kernels/fill.h"
#include "ops/execute.h"

/* Beside a run that needs more, allocating the arena anew costs nothing. */
enum { LARGEST_KEPT_ARENA = 16 << 20 };

struct tl_plan {
  tl_program program;
  size_t arena_bytes;
};

tl_code tl_prepare_program(tl_program *program, size_t *bytes) {
  uint64_t needed = tl_lay_out(program);
  /* More than 4 GiB is refused when a run asks for it. */
  *bytes = (size_t)TL_MIN(needed, UINT32_MAX);
  TL_FOR_EACH_STEP(program, step) {
    size_t mark = tl_scratch_mark(program->env);
    tl_code code = step->operation.def ? tl_ready_step(program, step, step->shaped) : TL_OK;
    tl_scratch_rewind(program->env, mark);
    if (code != TL_OK) return tl_fail_within_step(program->env, step);
  }
  return TL_OK;
}

tl_code tl_plan_create(tl_graph *graph, const tl_plan_request *request, tl_tensor *const *inputs,
                       tl_plan **plan) {
  tl_plan *made = tl_alloc_zeroed(graph->env, sizeof *made);
  TL_TRY_ALLOC(made);
  tl_code code = tl_program_build(&made->program, graph, request, inputs);
  if (code == TL_OK) code = tl_prepare_program(&made->program, &made->arena_bytes);
  if (code == TL_OK) {
    *plan = made;
  } else {
    tl_plan_delete(made);
  }
  return code;
}

void tl_plan_delete(tl_plan *plan) {
  if (!plan) return;
  tl_env *env = plan->program.env;
  if (plan->arena_bytes == env->plan_arena_bytes) tl_free_plan_arena(env);
  tl_program_end(&plan->program);
  tl_free(env, plan);
}

size_t tl_plan_bytes(const tl_plan *plan) {
  return plan ? sizeof *plan + tl_program_bytes(&plan->program) : 0;
}

bool tl_plan_matches(const tl_plan *plan, const tl_plan_request *request,
                     tl_tensor *const *inputs) {
  bool same = tl_program_answers(&plan->program, request);
  for (int i = 0; same && i < request->num_feeds; i++) {
    same = tl_fact_admits(&plan->program.feeds[i]->fact, inputs[i]);
  }
  return same;
}

static void drop(tl_env *env, tl_value *value) {
  if (value->home == TL_IN_HEAP) tl_tensor_release(env, value->tensor);
  value->tensor = NULL;
}

static void drop_outputs(tl_env *env, const tl_step *step) {
  for (int i = 0; i < step->num_outputs; i++) drop(env, step->outputs[i]);
}

void tl_drop_ending(tl_env *env, const tl_step *step) {
  for (tl_value *value = step->ending; value; value = value->next) drop(env, value);
}

static tl_tensor *in_arena(char *arena, tl_value *value) {
  value->fact.data = arena + value->root->offset;
  return value->tensor = &value->fact;
}

static tl_code fail_absent(tl_env *env) {
  return tl_fail(env, TL_INVALID_ARGUMENT, "the value is on a branch that was not taken");
}

/* Later steps rely on the facts, so a tensor that they do not foretell is held against them. */
static tl_code check_against(tl_env *env, const tl_tensor *tensor, const tl_value *value) {
  if (tl_fact_admits(&value->fact, tensor)) return TL_OK;
  return tl_fail(env, TL_INVALID_ARGUMENT, "it gives %s where the graph implies %s",
                 tl_fact_phrase(tensor).text, tl_fact_phrase(&value->fact).text);
}

/* Headers in the arena and views have no references, and are copied from. */
static tl_code assign(tl_env *env, char *arena, tl_value *target, const tl_value *source) {
  tl_tensor *tensor = source->tensor;
  if (!tensor) return fail_absent(env);
  if (!source->fact.dtype) TL_TRY(check_against(env, tensor, target));
  if (target->home == TL_IN_ARENA) {
    tl_copy(in_arena(arena, target)->data, tensor->data, tl_tensor_bytes(tensor));
    return TL_OK;
  }
  drop(env, target);
  target->tensor = tensor->references ? tl_tensor_retain(tensor) : tl_tensor_copy(env, tensor);
  return target->tensor ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

static tl_code run_shaped(tl_call *call, const tl_step *step, char *arena) {
  tl_env *env = call->env;
  unsigned flags = call->def->flags;
  if (step->rechecks) {
    for (int i = 0; i < step->num_outputs; i++) call->out[i] = &step->outputs[i]->fact;
    TL_TRY(call->def->shape(call));
  }
  for (int i = 0; i < step->num_outputs; i++) {
    tl_value *output = step->outputs[i];
    tl_fact *fact = &output->fact;
    if (output->home == TL_IN_ARENA) {
      in_arena(arena, output);
    } else if (output->home == TL_VIEW) {
      fact->data = call->in[i]->data;
      output->tensor = fact;
    } else if (flags & TL_OP_SHARES) {
      output->tensor = tl_tensor_alias(env, call->in[i], fact->dtype, fact->rank, fact->dims);
      if (!output->tensor) return env->code;
    } else if (!(flags & TL_OP_OWNS_OUTPUTS)) {
      output->tensor = tl_tensor_create(env, fact->dtype, fact->rank, fact->dims);
      if (!output->tensor) return env->code;
    }
    call->out[i] = output->tensor;
  }
  tl_code code = flags & TL_OP_SHARES ? TL_OK : tl_call_kernel(call);
  for (int i = 0; i < step->num_outputs; i++) step->outputs[i]->tensor = call->out[i];
  return code;
}

static tl_code run_unshaped(tl_call *call, const tl_step *step) {
  TL_TRY(tl_call_execute(call));
  tl_code code = TL_OK;
  for (int i = 0; i < step->num_outputs; i++) {
    step->outputs[i]->tensor = call->out[i];
    if (code == TL_OK) code = check_against(call->env, call->out[i], step->outputs[i]);
  }
  return code;
}

static tl_code run_scan(tl_run *run, const tl_step *step, char *arena) {
  tl_call *call = step->call;
  int stacks = step->scan->num_stacks;
  for (int i = 0; i < step->num_outputs; i++) {
    tl_value *output = step->outputs[i];
    call->out[i] = output->home == TL_IN_ARENA ? in_arena(arena, output) : NULL;
  }
  tl_code code = tl_run_scan(run, step->scan, call->in, call->out,
                             stacks < step->num_outputs ? call->out + stacks : NULL);
  for (int i = 0; i < step->num_outputs; i++) {
    step->outputs[i]->tensor = call->out[i];
    if (code == TL_OK) code = check_against(run->env, call->out[i], step->outputs[i]);
  }
  return code;
}

static tl_code run_op(tl_run *run, const tl_step *step, char *arena) {
  tl_call *call = step->call;
  for (int i = 0; i < step->num_inputs; i++) {
    call->in[i] = step->inputs[i]->tensor;
    if (!call->in[i]) return fail_absent(call->env);
  }
  if (step->scan) return run_scan(run, step, arena);
  /* A kernel that owns its outputs may take over an input that nothing else refers to. */
  bool lent = call->def->flags & TL_OP_OWNS_OUTPUTS && step->inputs[0]->last_use != step;
  if (lent) call->in[0]->references++;
  tl_code code = step->shaped ? run_shaped(call, step, arena) : run_unshaped(call, step);
  if (lent) call->in[0]->references--;
  return code;
}

static tl_code run_step(tl_run *run, const tl_step *step, char *arena) {
  tl_env *env = run->env;
  tl_value **inputs = step->inputs;
  switch (step->kind) {
  case TL_STEP_OP:
  case TL_STEP_SCAN: return run_op(run, step, arena);
  case TL_STEP_UPDATE: return assign(env, arena, step->outputs[0], inputs[0]);
  case TL_STEP_BRANCH: {
    if (!inputs[0]->tensor) return fail_absent(env);
    bool taken = tl_is_true(inputs[0]->tensor);
    in_arena(arena, step->outputs[taken]);
    step->outputs[!taken]->tensor = NULL;
    return TL_OK;
  }
  case TL_STEP_CHOOSE:
    for (int i = 0; i < step->num_inputs; i += 2) {
      if (i + 1 < step->num_inputs && !inputs[i + 1]->tensor) continue;
      return assign(env, arena, step->outputs[0], inputs[i]);
    }
    drop(env, step->outputs[0]);
    return TL_OK;
  default: return TL_OK;
  }
}

tl_code tl_count_iteration(tl_run *run) {
  if (++run->iterations <= run->loop_limit) return TL_OK;
  return tl_fail(run->env, TL_RESOURCE_EXHAUSTED,
                 "loops ran more than %" PRIu64 " iterations: raise loopLimit if they do end",
                 run->loop_limit);
}

static void drop_all(const tl_program *program) {
  TL_FOR_EACH_STEP(program, step) drop_outputs(program->env, step);
}

static tl_code fail_at(const tl_program *program, const tl_step *step) {
  drop_all(program);
  /* The scan that a body is in adds the origin. */
  if (!program->fetches) return tl_fail_within_node(program->env, step->place.node);
  return tl_fail_within_step(program->env, step);
}

/* A view, or a transpose on behalf of another op. One may be left of a node that was fused away. */
static bool only_rearranges(const tl_step *step) {
  const tl_op_def *def = step->operation.def;
  if (!def) return false;
  if (def->role == TL_ROLE_TRANSPOSE) return def != step->place.node->operation.def;
  return def->flags & TL_OP_SHARES;
}

tl_code tl_run_steps(tl_run *run, const tl_program *program, char *arena) {
  tl_env *env = run->env;
  for (const tl_step *step = program->first; step && step->kind != TL_STEP_YIELD;
       step = step->next) {
    const tl_place *place = &step->place;
    if (place->guard && !place->guard->tensor) {
      drop_outputs(env, step);
    } else if (step->kind == TL_STEP_REPEAT) {
      if (tl_count_iteration(run) != TL_OK) return fail_at(program, step);
      step = place->loop;
      continue;
    } else if (run_step(run, step, arena) != TL_OK) {
      return fail_at(program, step);
    }
    tl_drop_ending(env, step);
    if (!run->profile) continue;
    double now = run->profile->now();
    run->profile->elapsed[place->origin->index] += now - run->time;
    run->profile->ran[place->origin->index] |= !only_rearranges(step);
    run->time = now;
  }
  return TL_OK;
}

/* Runs never overlap, so all plans share one arena, as large as the largest of them needs. */
static tl_code reserve_arena(tl_env *env, size_t bytes) {
  if (bytes <= env->plan_arena_bytes) return TL_OK;
  tl_free_plan_arena(env);
  env->plan_arena = tl_alloc(env, (uint64_t)bytes + TL_CACHE_LINE + TL_OVERREAD);
  TL_TRY_ALLOC(env->plan_arena);
  env->plan_arena_bytes = bytes;
  return TL_OK;
}

tl_code tl_plan_run(tl_plan *plan, tl_tensor *const *inputs, tl_tensor **outputs,
                    uint64_t loop_limit, tl_profile *profile) {
  tl_program *program = &plan->program;
  tl_env *env = program->env;
  int count = program->request.num_fetches;
  TL_TRY(reserve_arena(env, plan->arena_bytes));
  for (int i = 0; i < program->request.num_feeds; i++) program->feeds[i]->tensor = inputs[i];
  env->plan_running = true;
  tl_run run = {env, loop_limit ? loop_limit : TL_DEFAULT_LOOP_LIMIT, 0, profile,
                profile ? profile->now() : 0};
  tl_code code = tl_run_steps(&run, program, tl_align(env->plan_arena, TL_CACHE_LINE));
  env->plan_running = false;
  if (env->plan_arena_bytes > LARGEST_KEPT_ARENA) tl_free_plan_arena(env);
  for (int i = 0; code == TL_OK && i < count; i++) {
    if (program->fetches[i]->tensor) continue;
    fail_absent(env);
    tl_fail_within_step(env, program->fetches[i]->producer);
    code = TL_INVALID_ARGUMENT;
  }
  if (code != TL_OK) {
    drop_all(program);
    return code;
  }
  for (int i = 0; i < count; i++) outputs[i] = tl_tensor_retain(program->fetches[i]->tensor);
  for (int i = 0; i < count; i++) {
    if (program->fetches[i]->producer) drop(env, program->fetches[i]);
  }
  return TL_OK;
}
