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
  input->accepted = *fact;
  input->accepted.dims[time_axis] = TL_UNKNOWN;
  for (int axis = 0; axis < fact->rank; axis++) {
    tl_dim *dim = &fact->dims[axis];
    if (axis == time_axis || tl_is_constant(*dim)) continue;
    if (assumed & SINGLE_BATCH) *dim = 1;
    if (chunk) {
      input->accepted.dims[axis] = *dim = tl_is_constant(chunk->dims[axis]) ? chunk->dims[axis] : 1;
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
  if (!kept) *time = numbered_symbol(schedule, "T", index);
  return tl_symbols_status(schedule->program.inference->symbols);
}

/* The whole graph has a say in what the inputs are, since a placeholder may declare nothing. */
static tl_code build(tl_schedule *schedule, tl_graph *graph, const tl_stream_request *request,
                     tl_tensor *const *chunks, unsigned assumed) {
  tl_program *program = &schedule->program;
  int count = request->edges.num_feeds;
  int streamed = request->num_streamed;
  TL_TRY(tl_check_feeds(graph->env, &request->edges, streamed, request->fixed));
  TL_TRY(tl_facts_new(graph, &schedule->declared));
  tl_inference *inference = program->inference = schedule->declared->inference;
  tl_fact **feeds = tl_program_alloc(program, count, sizeof(tl_fact *));
  int *axes = tl_program_alloc(program, streamed, sizeof *axes);
  schedule->inputs = tl_program_alloc(program, streamed, sizeof(tl_streamed_input));
  TL_TRY_ALLOC(feeds && axes && schedule->inputs);
  schedule->request = *request;
  schedule->request.axes = axes;
  schedule->request.fixed = feeds;
  for (int i = streamed; i < count; i++) {
    feeds[i] = tl_tensor_retain(request->fixed[i]);
    tl_facts_feed(schedule->declared, &request->edges.edges[i], feeds[i]);
  }
  inference->lenient = true;
  TL_TRY(tl_facts_infer(schedule->declared));
  inference->lenient = false;
  inference->spent = 0;
  for (int i = 0; i < streamed; i++) {
    axes[i] = request->axes[i];
    feeds[i] = &schedule->inputs[i].fact;
    TL_TRY(describe_input(schedule, i, chunks ? chunks[i] : NULL, assumed));
  }
  /* An op that would fix the length of time is refused by name, and must not bind its symbol. */
  tl_symbols_pause(inference->symbols, 1);
  /* Frames that the data count are sliced and reshaped like any others. */
  tl_symbols_name_fresh(inference->symbols);
  program->num_fixed = count - streamed;
  TL_TRY(tl_program_build(program, graph, &request->edges, feeds));
  schedule->request.edges = program->request;
  return tl_build_stages(schedule);
}

static bool same_tensor(const tl_tensor *a, const tl_tensor *b) {
  return tl_fact_admits(a, b) &&
         (a->data == b->data || !memcmp(a->data, b->data, tl_tensor_bytes(a)));
}

static bool serves(const tl_schedule *schedule, const tl_stream_request *request,
                   tl_tensor *const *chunks) {
  const tl_stream_request *own = &schedule->request;
  bool same = schedule->from_chunks == (chunks != NULL) && own->length == request->length &&
              own->num_streamed == request->num_streamed &&
              tl_program_answers(&schedule->program, &request->edges);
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

tl_schedule *tl_schedule_get(tl_graph *graph, const tl_stream_request *request,
                             tl_tensor *const *chunks) {
  for (tl_schedule *other = graph->schedules; other; other = other->next) {
    if (!serves(other, request, chunks)) continue;
    other->references++;
    return other;
  }
  /* The plainest attempt runs once more at the end, so that its reason is the one given. */
  for (unsigned attempt = 0; attempt <= ASSUMPTIONS; attempt++) {
    tl_schedule *made = tl_alloc_zeroed(graph->env, sizeof *made);
    if (!made) return NULL;
    made->program.env = graph->env;
    made->references = 1;
    made->from_chunks = chunks;
    made->runs = true;
    made->next = graph->schedules;
    tl_code code = build(made, graph, request, chunks, attempt % ASSUMPTIONS);
    if (code == TL_OK) return graph->schedules = made;
    destroy(made);
    if (code != TL_INVALID_ARGUMENT) return NULL;
  }
  tl_fail_within(graph->env, "cannot stream");
  return NULL;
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
