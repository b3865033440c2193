/* A stream of blocks runs the whole graph on each block. That is a scan: its items are the blocks,
 * and its states are the inputs that the last run feeds, and the graph's variables. */
#include "graphs/graph/variables.h"
#include "graphs/plan/scan.h"
#include "streams/stream/schedule.h"

/* The first dimension that the graph leaves open in a chunk, or 1. */
static tl_dim batch_of(const tl_schedule *schedule) {
  const tl_streamed_input *input = &schedule->inputs[0];
  for (int axis = 0; axis < input->fact.rank; axis++) {
    bool open = axis != schedule->request.axes[0] && !tl_is_constant(input->declared.dims[axis]);
    if (open) return input->fact.dims[axis];
  }
  return 1;
}

tl_tensor *tl_first_state(const tl_schedule *schedule, int feed) {
  tl_env *env = schedule->program.env;
  const tl_edge *edge = &schedule->request.edges.edges[feed];
  if (schedule->request.fixed[feed]) return tl_tensor_retain(schedule->request.fixed[feed]);
  tl_fact fact = *tl_fact_at(schedule->declared, edge);
  if (!tl_has_rank(&fact) || !tl_dtype_in(fact.dtype, TL_PLAIN)) {
    tl_fail(env, TL_INVALID_ARGUMENT, "the state '%s' is %s: give its first value in `fixed`",
            edge->node->name, tl_fact_phrase(&fact).text);
    return NULL;
  }
  for (int axis = 0; axis < fact.rank; axis++) {
    if (!tl_is_constant(fact.dims[axis])) fact.dims[axis] = batch_of(schedule);
  }
  tl_tensor *zeros = tl_tensor_create(env, fact.dtype, fact.rank, fact.dims);
  if (zeros) memset(zeros->data, 0, tl_tensor_bytes(zeros));
  return zeros;
}

/* Gives the blocks of a streamed input, along a new first axis. */
static tl_code cut_blocks(tl_builder *builder, const tl_schedule *schedule, int index,
                          tl_value **blocks) {
  const tl_stream_request *request = &schedule->request;
  const tl_edge *edge = &request->edges.edges[index];
  const tl_fact *declared = tl_fact_at(schedule->declared, edge);
  int axis = request->axes[index];
  builder->here.node = builder->here.origin = edge->node;
  bool fits = !tl_is_constant(declared->dims[axis]) || declared->dims[axis] == request->block_size;
  if (!fits || declared->rank == TL_MAX_RANK) {
    return tl_fail(builder->env, TL_INVALID_ARGUMENT,
                   "input '%s' is %s, and cannot take blocks of %" PRId64 " along axis %d",
                   edge->node->name, tl_fact_phrase(declared).text, request->block_size, axis);
  }
  tl_value *inputs[] = {builder->program->feeds[index], tl_new_integer(builder, axis),
                        tl_new_integer(builder, request->block_size),
                        tl_new_integer(builder, request->block_step)};
  TL_TRY_ALLOC(inputs[1] && inputs[2] && inputs[3]);
  tl_operation frames;
  TL_TRY(tl_new_operation(builder, "_Frames", NULL, &frames));
  TL_TRY(tl_emit(builder, &frames, 4, inputs, 1, blocks));
  tl_dim order[TL_MAX_RANK] = {axis};
  for (int i = 1; i <= declared->rank; i++) order[i] = i - (i <= axis);
  return axis
             ? tl_emit_with_vector(builder, "Transpose", *blocks, declared->rank + 1, order, blocks)
             : TL_OK;
}

/* One run. Its request feeds the variables too, and fetches the next states before the rest. */
typedef struct block_run {
  tl_builder *builder;
  const tl_stream_request *stream;
  tl_scan_counts counts;
  tl_plan_request request;
} block_run;

static tl_code check_states(const block_run *it, tl_value *const *states, tl_value *const *next) {
  const tl_edge *edges = it->request.edges + it->request.num_feeds - it->counts.states;
  for (int i = 0; i < it->counts.states; i++) {
    if (tl_fact_admits(&next[i]->fact, &states[i]->fact)) continue;
    return tl_fail(it->builder->env, TL_INVALID_ARGUMENT, "the state '%s' goes from %s to %s",
                   edges[i].node->name, tl_fact_phrase(&states[i]->fact).text,
                   tl_fact_phrase(&next[i]->fact).text);
  }
  return TL_OK;
}

/* Every shape is known, so the graph is lowered as for a plan, without the algebra of symbols. */
static tl_code lower_run(void *source, tl_value *const *parameters, tl_wire *results) {
  const block_run *it = source;
  tl_builder *builder = it->builder;
  int first_state = it->request.num_feeds - it->counts.states;
  tl_value **feeds =
      tl_builder_alloc(builder, it->request.num_feeds + it->counts.results, sizeof(tl_value *));
  TL_TRY_ALLOC(feeds);
  tl_value **fetches = feeds + it->request.num_feeds;
  for (int i = 0; i < it->request.num_feeds; i++) {
    feeds[i] = i < it->counts.items ? parameters[it->counts.states + i]
               : i < first_state    ? builder->program->feeds[i]
                                    : parameters[i - first_state];
  }
  tl_inference *inference = builder->inference;
  builder->inference = builder->program->inference = NULL;
  tl_code code = tl_lower_request(builder, &it->request, feeds, fetches);
  builder->inference = builder->program->inference = inference;
  TL_TRY(code);
  for (int i = 0; i < it->counts.results; i++) results[i] = (tl_wire){fetches[i]};
  return check_states(it, parameters, fetches);
}

static tl_code make_request(block_run *it) {
  const tl_graph *graph = it->builder->program->graph;
  const tl_plan_request *given = &it->stream->edges;
  int feeds = given->num_feeds + graph->num_variables;
  tl_edge *edges = tl_builder_alloc(it->builder, feeds + it->counts.results, sizeof *edges);
  TL_TRY_ALLOC(edges);
  it->request = (tl_plan_request){feeds, it->counts.results, edges};
  const tl_edge *fetches = given->edges + given->num_feeds;
  for (int i = 0; i < given->num_feeds; i++) *edges++ = given->edges[i];
  for (int i = 0; i < graph->num_variables; i++) *edges++ = (tl_edge){graph->variables[i]};
  for (int i = 0; i < it->stream->num_states; i++) *edges++ = fetches[given->num_fetches + i];
  for (int i = 0; i < graph->num_variables; i++) *edges++ = (tl_edge){graph->variables[i]};
  for (int i = 0; i < given->num_fetches; i++) *edges++ = fetches[i];
  return TL_OK;
}

tl_code tl_lower_blocks(tl_builder *builder) {
  tl_program *program = builder->program;
  const tl_schedule *schedule = (const tl_schedule *)program;
  const tl_stream_request *stream = &schedule->request;
  const tl_graph *graph = program->graph;
  int items = stream->num_streamed;
  int states = stream->num_states + graph->num_variables;
  block_run it = {builder, stream, {items, states, states + stream->edges.num_fetches}};
  TL_TRY(make_request(&it));
  int count = items + states;
  tl_value **inputs =
      tl_builder_alloc(builder, 2 * count + it.counts.results + states, sizeof(tl_value *));
  TL_TRY_ALLOC(inputs);
  tl_value **parameters = inputs + count;
  tl_value **outputs = parameters + count;
  tl_start_lowering(builder);
  for (int i = 0; i < items; i++) TL_TRY(cut_blocks(builder, schedule, i, &inputs[i]));
  for (int i = 0; i < states; i++) {
    int variable = i - stream->num_states;
    inputs[items + i] =
        variable < 0
            ? program->feeds[stream->edges.num_feeds + variable]
            : tl_new_constant(builder,
                              tl_tensor_retain(tl_variable_initial(graph->variables[variable])));
    TL_TRY_ALLOC(inputs[items + i]);
  }
  TL_TRY(tl_lower_scan(builder, it.counts, inputs, parameters, lower_run, &it, false, outputs));
  for (int i = 0; i < stream->edges.num_fetches; i++) program->fetches[i] = outputs[states + i];
  return TL_OK;
}
