/* Making schedules, and sharing them. */
#include "streams/stream/schedule.h"

#include <string.h>

#include "graphs/graph/feeds.h"

/* What to take for granted about the inputs. The first that streams is kept. */
enum {
  /* Time has the length that the graph declares, which its shapes may spell as a constant. */
  DECLARED_LENGTH = 1,
  /* Open dimensions are 1, as the batch of a stream mostly is. The first push has the last word. */
  SINGLE_BATCH = 2,
  ASSUMPTIONS = 4,
};

/* Such as T, T1 or T2. */
static tl_dim numbered_symbol(const tl_schedule *schedule, const char *stem, int number) {
  char name[16];
  tl_text text = tl_text_over(name, sizeof name);
  tl_text_add(&text, stem);
  if (number) tl_text_format(&text, "%d", number);
  return tl_dim_symbol(schedule->program.inference->symbols, (tl_bytes){name, text.length});
}

static tl_code describe_input(tl_schedule *schedule, int index, const tl_tensor *chunk,
                              unsigned assumed) {
  const tl_stream_request *request = &schedule->request;
  const tl_edge *edge = &request->edges.edges[index];
  tl_streamed_input *input = &schedule->inputs[index];
  tl_fact *fact = &input->fact;
  int time_axis = request->axes[index];
  tl_copy_shape(fact, tl_fact_at(schedule->declared, edge));
  if (time_axis < 0 || time_axis >= fact->rank || !tl_dtype_in(fact->dtype, TL_VALUES)) {
    return tl_fail(schedule->program.env, TL_INVALID_ARGUMENT,
                   "input '%s' is %s, not values with an axis %d", edge->node->name,
                   tl_fact_phrase(fact).text, time_axis);
  }
  input->declared = *fact;
  input->declared.dims[time_axis] = TL_UNKNOWN;
  input->accepted = input->declared;
  for (int axis = 0; axis < fact->rank; axis++) {
    tl_dim *dim = &fact->dims[axis];
    if (axis == time_axis || tl_is_constant(*dim)) continue;
    if (chunk || assumed & SINGLE_BATCH) {
      input->accepted.dims[axis] = *dim =
          chunk && tl_is_constant(chunk->dims[axis]) ? chunk->dims[axis] : 1;
    } else {
      schedule->runs = false;
    }
    if (!tl_dim_is_named(*dim)) *dim = numbered_symbol(schedule, "N", index * TL_MAX_RANK + axis);
  }
  tl_dim *time = &fact->dims[time_axis];
  tl_dim length = request->length ? request->length : *time;
  input->stage.total = tl_is_constant(length) ? length : TL_TOO_SHORT;
  bool kept =
      tl_is_constant(*time) ? assumed & DECLARED_LENGTH && *time > 1 : tl_dim_is_named(*time);
  schedule->program.hides_length |= !kept && tl_is_constant(*time) && *time > 1;
  if (!kept || request->block_size) *time = numbered_symbol(schedule, "T", index);
  return tl_symbols_status(schedule->program.inference->symbols);
}

/* The schedule's own copy, with references to the fixed tensors. */
static tl_code keep_request(tl_schedule *schedule, const tl_stream_request *request) {
  tl_program *program = &schedule->program;
  int count = request->edges.num_feeds;
  tl_edge *edges = tl_arena_copy(program->env, &program->arena, request->edges.edges,
                                 tl_edge_count(request) * sizeof *edges);
  int *axes = tl_arena_copy(program->env, &program->arena, request->axes,
                            (size_t)request->num_streamed * sizeof *axes);
  tl_tensor **fixed = tl_program_alloc(program, count, sizeof(tl_tensor *));
  TL_TRY_ALLOC(edges && axes && fixed);
  schedule->request = *request;
  schedule->request.edges.edges = edges;
  schedule->request.axes = axes;
  schedule->request.fixed = fixed;
  for (int i = request->num_streamed; i < count; i++) {
    if (request->fixed[i]) fixed[i] = tl_tensor_retain(request->fixed[i]);
  }
  return TL_OK;
}

/* The whole graph has a say in what the inputs are, since a placeholder may declare nothing. */
static tl_code infer_inputs(tl_schedule *schedule, tl_graph *graph) {
  const tl_stream_request *request = &schedule->request;
  TL_TRY(tl_facts_new(graph, &schedule->declared));
  tl_inference *inference = schedule->program.inference = schedule->declared->inference;
  for (int i = request->num_streamed; i < request->edges.num_feeds; i++) {
    if (!request->fixed[i]) continue;
    tl_fact known = *request->fixed[i];
    /* A state has that value only at first. */
    if (i >= request->edges.num_feeds - request->num_states) known.data = NULL;
    tl_facts_feed(schedule->declared, &request->edges.edges[i], &known);
  }
  inference->lenient = true;
  TL_TRY(tl_facts_infer(schedule->declared));
  inference->lenient = false;
  inference->spent = 0;
  return TL_OK;
}

/* `feeds` has the facts of the streamed inputs, and gets the fixed tensors for a while. */
static tl_code build_program(tl_schedule *schedule, tl_graph *graph, tl_fact **feeds) {
  const tl_stream_request *request = &schedule->request;
  tl_program *program = &schedule->program;
  int count = request->num_streamed;
  for (; count < request->edges.num_feeds; count++) {
    feeds[count] = tl_first_state(schedule, count);
    if (!feeds[count]) break;
  }
  /* An op that would fix the length of time is refused by name, and must not bind its symbol. */
  tl_symbols_pause(program->inference->symbols, 1);
  /* Frames that the data count are sliced and reshaped like any others. */
  tl_symbols_name_fresh(program->inference->symbols);
  program->num_fixed = count - request->num_streamed;
  program->lower = request->block_size ? tl_lower_blocks : NULL;
  tl_code code = count < request->edges.num_feeds
                     ? graph->env->code
                     : tl_program_build(program, graph, &request->edges, feeds);
  while (count > request->num_streamed) tl_tensor_release(graph->env, feeds[--count]);
  return code;
}

static tl_code build(tl_schedule *schedule, tl_graph *graph, const tl_stream_request *request,
                     tl_tensor *const *chunks, unsigned assumed) {
  tl_program *program = &schedule->program;
  int streamed = request->num_streamed;
  TL_TRY(keep_request(schedule, request));
  TL_TRY(infer_inputs(schedule, graph));
  tl_fact **feeds = tl_program_alloc(program, request->edges.num_feeds, sizeof(tl_fact *));
  schedule->inputs = tl_program_alloc(program, streamed, sizeof(tl_streamed_input));
  TL_TRY_ALLOC(feeds && schedule->inputs);
  for (int i = 0; i < streamed; i++) {
    feeds[i] = &schedule->inputs[i].fact;
    TL_TRY(describe_input(schedule, i, chunks ? chunks[i] : NULL, assumed));
  }
  TL_TRY(build_program(schedule, graph, feeds));
  return tl_build_stages(schedule);
}

static bool same_tensor(const tl_tensor *a, const tl_tensor *b) {
  return a && b ? tl_same_tensor(a, b) : a == b;
}

static bool serves(const tl_schedule *schedule, const tl_stream_request *request,
                   tl_tensor *const *chunks) {
  const tl_stream_request *own = &schedule->request;
  bool same =
      (chunks ? schedule->runs : !schedule->from_chunks) && own->length == request->length &&
      own->block_size == request->block_size && own->block_step == request->block_step &&
      own->num_streamed == request->num_streamed && own->num_states == request->num_states &&
      tl_program_answers(&schedule->program, &request->edges);
  for (size_t i = tl_edge_count(own) - (size_t)own->num_states; same && i < tl_edge_count(own);
       i++) {
    const tl_edge *edge = &request->edges.edges[i];
    same = edge->node == own->edges.edges[i].node && edge->output == own->edges.edges[i].output;
  }
  for (int i = 0; same && i < own->edges.num_feeds; i++) {
    same = i >= own->num_streamed
               ? same_tensor(own->fixed[i], request->fixed[i])
               : own->axes[i] == request->axes[i] &&
                     (!chunks || tl_fact_admits(&schedule->inputs[i].accepted, chunks[i]));
  }
  return same;
}

static void destroy(tl_schedule *schedule) {
  tl_env *env = schedule->program.env;
  const tl_stream_request *request = &schedule->request;
  for (int i = request->num_streamed; i < request->edges.num_feeds; i++) {
    tl_tensor_release(env, request->fixed[i]);
  }
  tl_program_end(&schedule->program);
  tl_facts_delete(schedule->declared);
  tl_free(env, schedule);
}

/* On failure, `*progress` says how far it got. */
static tl_schedule *attempt(tl_graph *graph, const tl_stream_request *request,
                            tl_tensor *const *chunks, unsigned assumed, int *progress) {
  tl_schedule *made = tl_alloc_zeroed(graph->env, sizeof *made);
  if (!made) return NULL;
  made->program.env = graph->env;
  made->references = 1;
  made->from_chunks = chunks;
  made->runs = true;
  made->next = graph->schedules;
  tl_code code = build(made, graph, request, chunks, assumed);
  if (code == TL_OK) return graph->schedules = made;
  *progress = made->num_stages;
  destroy(made);
  graph->env->code = code;
  return NULL;
}

static tl_code check_fixed(tl_env *env, const tl_stream_request *request) {
  for (int i = request->num_streamed; i < request->edges.num_feeds; i++) {
    tl_plan_request one = {1, 0, &request->edges.edges[i]};
    if (request->fixed[i]) TL_TRY(tl_check_feeds(env, &one, 0, &request->fixed[i]));
  }
  return TL_OK;
}

/* A stream of blocks must know its shapes, and has no length. Otherwise each assumption is tried,
 * and the attempt that got furthest runs once more, so that its reason is the one given. */
static tl_schedule *create(tl_graph *graph, const tl_stream_request *request,
                           tl_tensor *const *chunks) {
  unsigned best = SINGLE_BATCH;
  int furthest = -1;
  int progress = 0;
  for (unsigned assumed = 0; !request->block_size && assumed < ASSUMPTIONS; assumed++) {
    if (chunks && assumed & SINGLE_BATCH) break;
    tl_schedule *made = attempt(graph, request, chunks, assumed, &progress);
    if (made || graph->env->code != TL_INVALID_ARGUMENT) return made;
    if (progress > furthest) best = assumed;
    furthest = TL_MAX(furthest, progress);
  }
  return attempt(graph, request, chunks, best, &progress);
}

tl_schedule *tl_schedule_get(tl_graph *graph, const tl_stream_request *request,
                             tl_tensor *const *chunks) {
  for (tl_schedule *other = graph->schedules; other; other = other->next) {
    if (!serves(other, request, chunks)) continue;
    other->references++;
    return other;
  }
  tl_env *env = graph->env;
  tl_schedule *made = check_fixed(env, request) == TL_OK ? create(graph, request, chunks) : NULL;
  if (!made && env->code == TL_INVALID_ARGUMENT) tl_fail_within(env, "cannot stream");
  return made;
}

void tl_schedule_release(tl_schedule *schedule) {
  if (!schedule || --schedule->references) return;
  tl_schedule **link = &schedule->program.graph->schedules;
  while (*link != schedule) link = &(*link)->next;
  *link = schedule->next;
  destroy(schedule);
}

size_t tl_schedule_share(const tl_schedule *schedule) {
  const tl_stream_request *request = &schedule->request;
  size_t bytes = sizeof *schedule + tl_program_bytes(&schedule->program);
  for (int i = request->num_streamed; i < request->edges.num_feeds; i++) {
    bytes += tl_tensor_share(request->fixed[i]);
  }
  return bytes / schedule->references;
}
