/* The order of the passes, and pruning. */
#include <string.h>

#include "graph/plan/builder.h"

/* Past this many kinds of op, the list of those that we cannot run is cut. */
enum { MOST_LISTED = 64 };

bool tl_step_is(const tl_step *step, const char *name) {
  return step && step->operation.def && !strcmp(step->operation.def->name, name);
}

bool tl_step_among(const tl_step *step, const char *names) {
  while (*names && !tl_step_is(step, names)) names += strlen(names) + 1;
  return *names;
}

tl_code tl_fail_within_node(tl_env *env, const tl_node *node) {
  return tl_fail_within(env, "%s '%s'", node->type, node->name);
}

tl_code tl_fail_within_step(tl_env *env, const tl_step *step) {
  const tl_place *place = &step->place;
  tl_code code = tl_fail_within_node(env, place->node);
  return place->origin == place->node ? code : tl_fail_within_node(env, place->origin);
}

tl_step *tl_private_producer(const tl_value *value, int uses, const tl_step *user) {
  tl_step *step = value->producer;
  bool sole = step && value->uses == uses && step->operation.def && step->num_outputs == 1 &&
              !step->required && !step->rejected && step->place.guard == user->place.guard &&
              step->place.loop == user->place.loop;
  return sole ? step : NULL;
}

static void need_step(tl_step *step, tl_step **worklist) {
  if (!step || step->needed) return;
  step->needed = true;
  step->link = *worklist;
  *worklist = step;
}

static void need_value(tl_value *value, tl_step **worklist) {
  if (!value) return;
  value->uses++;
  need_step(value->producer, worklist);
  need_step(value->update, worklist);
}

/* Drops the steps and constants that nothing needs, unused variables of loops among them, and
 * counts the uses of each value that is an input. */
static void prune(tl_program *program) {
  tl_step *worklist = NULL;
  TL_FOR_EACH_STEP(program, step) {
    for (int i = 0; i < step->num_inputs; i++) step->inputs[i]->uses = 0;
    step->needed = false;
    if (step->required) need_step(step, &worklist);
  }
  for (int i = 0; i < program->num_fetches; i++) need_value(program->fetches[i], &worklist);
  while (worklist) {
    tl_step *step = worklist;
    worklist = step->link;
    for (int i = 0; i < step->num_inputs; i++) need_value(step->inputs[i], &worklist);
    need_value(step->place.guard, &worklist);
    need_step(step->place.loop, &worklist);
    need_step(step->repeat, &worklist);
  }
  for (tl_step **link = &program->first; *link;) {
    if ((*link)->needed) {
      link = &(*link)->next;
    } else {
      *link = (*link)->next;
    }
  }
  for (tl_value *constant = program->constants; constant; constant = constant->next) {
    if (constant->uses) continue;
    tl_tensor_release(program->env, constant->tensor);
    constant->tensor = NULL;
  }
}

static tl_code list_unsupported(const tl_program *program) {
  const tl_node *listed[MOST_LISTED];
  int count = 0;
  TL_FOR_EACH_STEP(program, step) {
    if (step->kind != TL_STEP_OP || step->operation.def) continue;
    int i = 0;
    while (i < count && strcmp(listed[i]->type, step->place.node->type) != 0) i++;
    if (i == count && count < MOST_LISTED) listed[count++] = step->place.node;
  }
  if (!count) return TL_OK;
  tl_text text = tl_text_over(program->env->message, TL_MESSAGE_CAPACITY);
  tl_text_format(&text, "the fetches need ops that Tensorlet cannot run");
  for (int i = 0; i < count; i++) {
    const tl_node *node = listed[i];
    tl_text_format(&text, node->problem ? "%s %s ('%s': %s)" : "%s %s ('%s')", i ? "," : ":",
                   node->type, node->name, node->problem);
  }
  return program->env->code = TL_UNIMPLEMENTED;
}

static tl_code check_steps(tl_builder *builder) {
  TL_TRY(list_unsupported(builder->program));
  TL_FOR_EACH_STEP(builder->program, step) {
    tl_code code = TL_OK;
    if (tl_step_is(step, "Placeholder")) {
      code = tl_fail(builder->env, TL_INVALID_ARGUMENT, "it must be fed a value");
    } else if (step->rejected && !step->place.guard) {
      code = tl_infer_step(builder, step);
    }
    if (code != TL_OK) return tl_fail_within_step(builder->env, step);
  }
  return TL_OK;
}

tl_code tl_program_build(tl_program *program, const tl_graph *graph, const tl_plan_request *request,
                         const tl_program_inputs *inputs) {
  *program = (tl_program){.env = graph->env, .num_fetches = request->num_fetches};
  tl_builder builder = {
      graph->env, program, graph, inputs->reasoner, inputs->opaque_calls, .end = &program->first};
  program->feeds = tl_builder_alloc(&builder, request->num_feeds, sizeof(tl_value *));
  program->fetches = tl_builder_alloc(&builder, request->num_fetches, sizeof(tl_value *));
  TL_TRY_ALLOC(program->feeds && program->fetches);
  for (int i = 0; i < request->num_feeds; i++) {
    tl_tensor *fixed = inputs->fixed ? inputs->fixed[i] : NULL;
    program->feeds[i] = fixed ? tl_new_constant(&builder, tl_tensor_retain(fixed))
                              : tl_new_value(&builder, inputs->facts[i]);
    TL_TRY_ALLOC(program->feeds[i]);
    if (!fixed) program->feeds[i]->home = TL_FED;
  }
  TL_TRY(tl_lower(&builder, request));
  prune(program);
  TL_TRY(check_steps(&builder));
  TL_TRY(tl_fuse_matrix_ops(&builder));
  prune(program);
  TL_TRY(tl_fuse_chains(&builder));
  prune(program);
  return TL_OK;
}

void tl_program_end(tl_program *program) {
  for (tl_value *constant = program->constants; constant; constant = constant->next) {
    tl_tensor_release(program->env, constant->tensor);
  }
  TL_FOR_EACH_STEP(program, step) tl_tensor_release(program->env, step->prepared);
  tl_arena_free(program->env, &program->arena);
}
