/* The order of the passes, and pruning. */
#include <string.h>

#include "base/scratch.h"
#include "graphs/plan/scan.h"

/* Past this many kinds of op, the list of those that we cannot run is cut. */
enum { MOST_LISTED = 64 };

/* More than any build has. */
enum { MOST_OP_PASSES = 16 };

static const tl_builder_calls CALLS = {tl_new_constant, tl_new_operation, tl_emit, tl_emit_reshape};

void *tl_program_alloc(tl_program *program, int count, size_t item_size) {
  return tl_arena_alloc(program->env, &program->arena, (uint64_t)count * item_size);
}

tl_code tl_fail_within_step(tl_env *env, const tl_step *step) {
  const tl_place *place = &step->place;
  tl_code code = tl_fail_within_node(env, place->node);
  return place->origin == place->node ? code : tl_fail_within_node(env, place->origin);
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

void tl_prune(tl_program *program) {
  tl_step *worklist = NULL;
  TL_FOR_EACH_STEP(program, step) {
    for (int i = 0; i < step->num_inputs; i++) step->inputs[i]->uses = 0;
    step->needed = false;
    if (step->required) need_step(step, &worklist);
  }
  for (int i = 0; i < program->request.num_fetches; i++) need_value(program->fetches[i], &worklist);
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
    const char *type = tl_shown_type(step->place.node);
    while (i < count && strcmp(tl_shown_type(listed[i]), type) != 0) i++;
    if (i == count && count < MOST_LISTED) listed[count++] = step->place.node;
  }
  if (!count) return TL_OK;
  tl_text text = tl_text_over(program->env->message, TL_MESSAGE_CAPACITY);
  tl_text_format(&text, "the fetches need ops that Tensorlet cannot run");
  for (int i = 0; i < count; i++) {
    const tl_node *node = listed[i];
    tl_text_format(&text, "%s %s ('%s'", i ? "," : ":", tl_shown_type(node), node->name);
    if (node->problem) tl_text_format(&text, ": %s", node->problem);
    tl_text_add(&text, ")");
  }
  return program->env->code = TL_UNIMPLEMENTED;
}

static tl_code check_steps(tl_builder *builder) {
  TL_TRY(list_unsupported(builder->program));
  TL_FOR_EACH_STEP(builder->program, step) {
    tl_code code = TL_OK;
    if (tl_role_of(step) == TL_ROLE_INPUT) {
      code = tl_fail(builder->env, TL_INVALID_ARGUMENT, "it must be fed a value");
    } else if (step->rejected && !step->place.guard && builder->program->fetches) {
      code = tl_infer_step(builder, step);
    }
    if (code != TL_OK) return tl_fail_within_step(builder->env, step);
  }
  return TL_OK;
}

/* Runs the passes that the program's ops bring, each once. */
static tl_code run_op_passes(tl_builder *builder) {
  tl_pass *passes[MOST_OP_PASSES];
  int count = 0;
  TL_FOR_EACH_STEP(builder->program, step) {
    const tl_op_rewrites *own = step->operation.def ? step->operation.def->rewrites : NULL;
    if (!own || !own->pass) continue;
    int i = 0;
    while (i < count && passes[i] != own->pass) i++;
    if (i == count && count < MOST_OP_PASSES) passes[count++] = own->pass;
  }
  for (int i = 0; i < count; i++) {
    TL_TRY(passes[i](builder));
    tl_prune(builder->program);
  }
  return TL_OK;
}

static tl_code finish_scans(tl_builder *builder) {
  bool any = false;
  TL_FOR_EACH_STEP(builder->program, step) {
    if (step->scan) TL_TRY(tl_finish_scan(builder, step));
    any |= step->scan != NULL;
  }
  if (any) tl_prune(builder->program);
  return TL_OK;
}

tl_code tl_improve(tl_builder *builder) {
  tl_prune(builder->program);
  TL_TRY(finish_scans(builder));
  TL_TRY(check_steps(builder));
  tl_merge_equal_steps(builder->program);
  tl_prune(builder->program);
  TL_TRY(run_op_passes(builder));
  TL_TRY(tl_fuse_chains(builder));
  tl_prune(builder->program);
  return TL_OK;
}

tl_code tl_program_build(tl_program *program, tl_graph *graph, const tl_plan_request *request,
                         tl_fact *const *inputs) {
  tl_env *env = program->env = graph->env;
  int count = request->num_feeds + request->num_fetches;
  tl_builder builder = {&CALLS, env, program, program->inference, .end = &program->first};
  program->graph = tl_graph_retain(graph);
  program->request = *request;
  program->request.edges =
      tl_arena_copy(env, &program->arena, request->edges, (size_t)count * sizeof(tl_edge));
  program->feeds = tl_program_alloc(program, count, sizeof(tl_value *));
  TL_TRY_ALLOC(program->request.edges && program->feeds);
  program->fetches = program->feeds + request->num_feeds;
  for (int i = 0; i < request->num_feeds; i++) {
    bool fixed = i >= request->num_feeds - program->num_fixed;
    tl_value *feed = fixed ? tl_new_constant(&builder, tl_tensor_retain(inputs[i]))
                           : tl_new_value(&builder, inputs[i]);
    TL_TRY_ALLOC(feed);
    if (!fixed) feed->home = TL_FED;
    program->feeds[i] = feed;
  }
  size_t mark = tl_scratch_mark(env);
  tl_code code = (program->lower ? program->lower : tl_lower)(&builder);
  if (code == TL_OK) code = tl_improve(&builder);
  tl_scratch_rewind(env, mark);
  return code;
}

void tl_program_end(tl_program *program) {
  for (tl_value *constant = program->constants; constant; constant = constant->next) {
    tl_tensor_release(program->env, constant->tensor);
  }
  TL_FOR_EACH_STEP(program, step) tl_tensor_release(program->env, step->prepared);
  for (tl_scan *scan = program->scans; scan; scan = scan->next) tl_program_end(&scan->body);
  tl_arena_free(program->env, &program->arena);
  tl_graph_release(program->graph);
}

size_t tl_program_bytes(const tl_program *program) {
  size_t bytes = tl_arena_bytes(&program->arena);
  for (const tl_value *constant = program->constants; constant; constant = constant->next) {
    bytes += tl_tensor_share(constant->tensor);
  }
  TL_FOR_EACH_STEP(program, step) bytes += tl_tensor_share(step->prepared);
  for (const tl_scan *scan = program->scans; scan; scan = scan->next) {
    bytes += tl_program_bytes(&scan->body);
  }
  return bytes;
}

bool tl_program_answers(const tl_program *program, const tl_plan_request *request) {
  const tl_plan_request *own = &program->request;
  bool same = own->num_feeds == request->num_feeds && own->num_fetches == request->num_fetches;
  for (int i = 0; same && i < own->num_feeds + own->num_fetches; i++) {
    const tl_edge *edge = &request->edges[i];
    same = edge->node == own->edges[i].node && edge->output == own->edges[i].output;
  }
  return same;
}

tl_code tl_ready_step(tl_program *program, tl_step *step, bool prepares) {
  if (prepares && step->operation.def->prepare) {
    tl_call *on_facts = tl_call_on_facts(program, step);
    TL_TRY_ALLOC(on_facts);
    TL_TRY(on_facts->def->prepare(on_facts, &step->prepared));
  }
  size_t arguments = ((size_t)step->num_inputs + (size_t)step->num_outputs) * sizeof(void *);
  step->call = tl_call_at(tl_program_alloc(program, 1, sizeof(tl_call) + arguments), program->env,
                          &step->operation, step->num_inputs, step->num_outputs);
  TL_TRY_ALLOC(step->call);
  step->call->prepared = step->prepared;
  step->call->approximates = program->graph->library->imported;
  return TL_OK;
}
