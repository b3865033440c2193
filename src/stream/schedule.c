/* Making schedules, and sharing them. */
#include "stream/schedule.h"

#include <string.h>

#include "graph/feeds.h"

/* What to take for granted about the inputs. The first that streams is kept. */
enum {
  /* Time has the length that the graph declares, which its shapes may spell as a constant. */
  DECLARED_LENGTH = 1,
  /* Open dimensions are 1, as the batch of a stream mostly is. The first push has the last word. */
  SINGLE_BATCH = 2,
  ASSUMPTIONS = 4,
};

static void *allocate(tl_schedule *schedule, size_t count, size_t item_size) {
  return tl_arena_alloc(schedule->graph->env, &schedule->arena, (uint64_t)count * item_size);
}

static void *keep(tl_schedule *schedule, const void *items, int count, size_t item_size) {
  return tl_arena_copy(schedule->graph->env, &schedule->arena, items, (size_t)count * item_size);
}

static const char *name_of_input(const tl_schedule *schedule, int index) {
  return schedule->graph->nodes[schedule->request.edges.feeds[index].node].name;
}

static tl_code keep_request(tl_schedule *schedule, const tl_stream_request *request) {
  tl_stream_request own = *request;
  tl_plan_request *edges = &own.edges;
  edges->feeds = keep(schedule, edges->feeds, edges->num_feeds, sizeof(tl_edge));
  edges->fetches = keep(schedule, edges->fetches, edges->num_fetches, sizeof(tl_edge));
  own.axes = keep(schedule, own.axes, own.num_streamed, sizeof(int));
  own.fixed = keep(schedule, own.fixed, edges->num_feeds, sizeof(void *));
  TL_TRY_ALLOC(edges->feeds && edges->fetches && own.axes && own.fixed);
  for (int i = own.num_streamed; i < edges->num_feeds; i++) tl_tensor_retain(own.fixed[i]);
  schedule->request = own;
  return TL_OK;
}

/* The whole graph has a say in this, since a placeholder may declare nothing. */
static tl_code infer_declared(tl_schedule *schedule) {
  const tl_stream_request *request = &schedule->request;
  tl_reasoner lenient = schedule->reasoner;
  lenient.lenient = true;
  tl_inference inference;
  schedule->declared = allocate(schedule, (size_t)request->num_streamed, sizeof(tl_fact));
  TL_TRY_ALLOC(schedule->declared);
  TL_TRY(tl_inference_start(&inference, schedule->graph, &lenient));
  for (int i = request->num_streamed; i < request->edges.num_feeds; i++) {
    tl_inference_feed(&inference, request->edges.feeds[i], request->fixed[i]);
  }
  tl_code code = tl_inference_run(&inference);
  for (int i = 0; i < request->num_streamed; i++) {
    const tl_fact *fact = tl_fact_at(&inference, request->edges.feeds[i]);
    memcpy(&schedule->declared[i], fact, offsetof(tl_fact, size));
  }
  tl_inference_end(&inference);
  return code;
}

/* Such as T, T1 or T2. */
static tl_dim numbered_symbol(tl_symbols *symbols, const char *stem, int number) {
  char name[16];
  tl_text text = tl_text_over(name, sizeof name);
  tl_text_format(&text, number ? "%s%d" : "%s", stem, number);
  return tl_dim_symbol(symbols, (tl_bytes){name, text.length});
}

static tl_code describe_input(tl_schedule *schedule, int index, const tl_tensor *chunk,
                              unsigned assumed, tl_fact *fact) {
  tl_symbols *symbols = schedule->reasoner.symbols;
  int time_axis = schedule->request.axes[index];
  *fact = schedule->declared[index];
  if (time_axis < 0 || time_axis >= fact->rank || !tl_dtype_in(fact->dtype, TL_PLAIN)) {
    return tl_fact_fail(schedule->graph->env, TL_INVALID_ARGUMENT,
                        "input '%s' is %F, not numbers with an axis %d",
                        name_of_input(schedule, index), fact, time_axis);
  }
  for (int axis = 0; axis < fact->rank; axis++) {
    tl_dim *dim = &fact->dims[axis];
    if (axis == time_axis || tl_is_constant(*dim)) continue;
    schedule->runs &= chunk != NULL;
    if (chunk || assumed & SINGLE_BATCH) {
      *dim = chunk && tl_is_constant(chunk->dims[axis]) ? chunk->dims[axis] : 1;
    }
    if (!tl_dim_is_named(*dim)) *dim = numbered_symbol(symbols, "N", index * TL_MAX_RANK + axis);
  }
  tl_dim *time = &fact->dims[time_axis];
  if (tl_is_constant(*time) ? assumed & DECLARED_LENGTH && *time > 1 : tl_dim_is_named(*time)) {
    return TL_OK;
  }
  *time = numbered_symbol(symbols, "T", index);
  return tl_symbols_status(symbols);
}

static tl_code make_stages(tl_schedule *schedule) {
  const tl_stream_request *request = &schedule->request;
  size_t steps = 0;
  size_t inputs = 0;
  size_t flows = (size_t)request->num_streamed;
  TL_FOR_EACH_STEP(&schedule->program, step) {
    steps++;
    inputs += (size_t)step->num_inputs;
    flows += (size_t)TL_MAX(step->num_outputs, 1);
  }
  schedule->stages = allocate(schedule, steps, sizeof(tl_stage));
  schedule->lanes = allocate(schedule, inputs, sizeof(tl_lane));
  schedule->flows = allocate(schedule, flows, sizeof(tl_flow));
  int64_t *totals = allocate(schedule, flows, sizeof *totals);
  TL_TRY_ALLOC(schedule->stages && schedule->lanes && schedule->flows && totals);
  for (int i = 0; i < request->num_streamed; i++) {
    tl_dim length =
        request->length ? request->length : schedule->declared[i].dims[request->axes[i]];
    totals[i] = tl_is_constant(length) ? length : TL_TOO_SHORT;
  }
  return tl_build_stages(schedule, totals);
}

static tl_code build(tl_schedule *schedule, const tl_stream_request *request,
                     tl_tensor *const *chunks, unsigned assumed) {
  const tl_graph *graph = schedule->graph;
  int count = request->edges.num_feeds;
  schedule->reasoner = (tl_reasoner){tl_symbols_new(graph->env), &schedule->arena};
  TL_TRY_ALLOC(schedule->reasoner.symbols);
  TL_TRY(keep_request(schedule, request));
  TL_TRY(infer_declared(schedule));
  tl_fact **facts = keep(schedule, request->fixed, count, sizeof(void *));
  tl_fact *streamed = allocate(schedule, (size_t)request->num_streamed, sizeof *streamed);
  TL_TRY_ALLOC(facts && streamed);
  for (int i = 0; i < request->num_streamed; i++) {
    facts[i] = &streamed[i];
    streamed[i].rank = TL_UNKNOWN_RANK;
  }
  TL_TRY(tl_check_feeds(graph, count, request->edges.feeds, facts));
  for (int i = 0; i < request->num_streamed; i++) {
    TL_TRY(describe_input(schedule, i, chunks ? chunks[i] : NULL, assumed, facts[i]));
  }
  /* An op that would fix the length of time is refused by name, and must not bind its symbol. */
  tl_symbols_pause(schedule->reasoner.symbols, 1);
  tl_program_inputs inputs = {facts, request->fixed, &schedule->reasoner, TL_SCAN_PREFIX};
  TL_TRY(tl_program_build(&schedule->program, graph, &schedule->request.edges, &inputs));
  return make_stages(schedule);
}

static bool same_tensor(const tl_tensor *a, const tl_tensor *b) {
  return a->dtype == b->dtype && a->rank == b->rank &&
         !memcmp(a->dims, b->dims, (size_t)a->rank * sizeof(tl_dim)) &&
         (a->data == b->data || !memcmp(a->data, b->data, tl_tensor_bytes(a)));
}

static bool fits(const tl_tensor *chunk, const tl_fact *fact, int time_axis) {
  bool same = chunk->dtype == fact->dtype && chunk->rank == fact->rank;
  for (int axis = 0; same && axis < fact->rank; axis++) {
    tl_dim dim = fact->dims[axis];
    same = axis == time_axis || dim == chunk->dims[axis] || !tl_is_constant(dim);
  }
  return same;
}

tl_code tl_check_chunk(const tl_schedule *schedule, int index, const tl_tensor *chunk,
                       const tl_fact *fact) {
  int axis = schedule->request.axes[index];
  if (fits(chunk, fact, axis)) return TL_OK;
  tl_fact wanted = *fact;
  wanted.dims[axis] = TL_UNKNOWN;
  return tl_fact_fail(schedule->graph->env, TL_INVALID_ARGUMENT,
                      "a chunk of '%s' must be %F, not %F", name_of_input(schedule, index), &wanted,
                      chunk);
}

static bool serves(const tl_schedule *schedule, const tl_stream_request *request,
                   tl_tensor *const *chunks) {
  const tl_stream_request *own = &schedule->request;
  const tl_plan_request *a = &own->edges;
  const tl_plan_request *b = &request->edges;
  bool same = schedule->from_chunks == (chunks != NULL) && own->length == request->length &&
              own->num_streamed == request->num_streamed && a->num_feeds == b->num_feeds &&
              a->num_fetches == b->num_fetches &&
              !memcmp(a->feeds, b->feeds, (size_t)a->num_feeds * sizeof(tl_edge)) &&
              !memcmp(a->fetches, b->fetches, (size_t)a->num_fetches * sizeof(tl_edge));
  for (int i = 0; same && i < a->num_feeds; i++) {
    same = i >= own->num_streamed
               ? same_tensor(own->fixed[i], request->fixed[i])
               : own->axes[i] == request->axes[i] &&
                     (!chunks || fits(chunks[i], &schedule->flows[i].value->fact, own->axes[i]));
  }
  return same;
}

static tl_code create(tl_graph *graph, const tl_stream_request *request, tl_tensor *const *chunks,
                      unsigned assumed, tl_schedule **schedule) {
  tl_schedule *made = tl_alloc_zeroed(graph->env, sizeof *made);
  TL_TRY_ALLOC(made);
  made->graph = tl_graph_retain(graph);
  made->next = graph->schedules;
  made->references = 1;
  made->from_chunks = chunks;
  made->runs = true;
  graph->schedules = made;
  tl_code code = build(made, request, chunks, assumed);
  if (code == TL_OK) *schedule = made;
  if (code != TL_OK) tl_schedule_release(made);
  return code;
}

tl_code tl_schedule_get(tl_graph *graph, const tl_stream_request *request, tl_tensor *const *chunks,
                        tl_schedule **schedule) {
  for (tl_schedule *other = graph->schedules; other; other = other->next) {
    if (!serves(other, request, chunks)) continue;
    other->references++;
    *schedule = other;
    return TL_OK;
  }
  /* The plainest attempt runs once more at the end, so that its reason is the one given. */
  tl_code code = TL_INVALID_ARGUMENT;
  for (unsigned attempt = 0; attempt <= ASSUMPTIONS && code == TL_INVALID_ARGUMENT; attempt++) {
    code = create(graph, request, chunks, attempt % ASSUMPTIONS, schedule);
  }
  return code == TL_INVALID_ARGUMENT ? tl_fail_within(graph->env, "cannot stream") : code;
}

void tl_schedule_release(tl_schedule *schedule) {
  if (!schedule || --schedule->references) return;
  tl_graph *graph = schedule->graph;
  tl_env *env = graph->env;
  tl_schedule **link = &graph->schedules;
  while (*link != schedule) link = &(*link)->next;
  *link = schedule->next;
  for (int i = 0; i < schedule->num_stages; i++) tl_plan_delete(schedule->stages[i].scan);
  for (int i = 0; i < schedule->num_flows; i++) {
    if (schedule->flows[i].value) tl_tensor_release(env, schedule->flows[i].value->tensor);
  }
  for (int i = 0; i < schedule->request.edges.num_feeds; i++) {
    tl_tensor_release(env, schedule->request.fixed[i]);
  }
  if (schedule->program.env) tl_program_end(&schedule->program);
  tl_symbols_delete(schedule->reasoner.symbols);
  tl_arena_free(env, &schedule->arena);
  tl_free(env, schedule);
  tl_graph_release(graph);
}
