/* Follows time through a program, step by step, and refuses what cannot stream. */
#include "graphs/plan/scan.h"
#include "ops/execute.h"
#include "streams/stream/schedule.h"

enum { MOST_FRAME_ELEMENTS = 1 << 27 };

typedef struct analysis {
  tl_schedule *schedule;
  tl_stage **end; /* the link that the next stage goes in */
  tl_stage *stage;
  tl_call *call; /* on the facts of the stage's step */
  bool advised;  /* the refusal says what to do */
} analysis;

static void add_stage(analysis *a, tl_stage *stage) {
  *a->end = a->stage = stage;
  a->end = &stage->next;
  stage->cell = a->schedule->num_stages++;
  stage->merged = 1;
}

/* The value comes from the latest stage. */
static tl_code add_flow(const analysis *a, tl_value *value, tl_flow_kind kind, int axis) {
  tl_flow *flow = value->flow = tl_program_alloc(&a->schedule->program, 1, sizeof *flow);
  TL_TRY_ALLOC(flow);
  tl_tensor *chunk = value->tensor = &flow->chunk;
  tl_copy_shape(chunk, &value->fact);
  /* A plan may hold the header for a moment, and must not find itself the last to do so. */
  chunk->references = 2;
  flow->stage = a->stage;
  flow->kind = kind;
  flow->axis = axis;
  chunk->size = tl_extent(chunk, 0, chunk->rank);
  flow->merged = a->stage && axis >= 0 ? a->stage->merged : 1;
  flow->rows = tl_extent(chunk, 0, axis) * flow->merged;
  flow->bytes = tl_extent(chunk, axis + 1, chunk->rank) * tl_width(chunk->dtype);
  return TL_OK;
}

static tl_code centre_window(analysis *a, tl_stage_input *operand) {
  tl_timing *timing = &operand->timing;
  const tl_stage *from = operand->flow->stage;
  const tl_stage *source = from->source ? from->source : a->schedule->stages;
  timing->before = tl_same_padding(timing, TL_MAX(from->total, 1));
  bool known = from->total > 0 || source->total != TL_TOO_SHORT;
  if (known || timing->before == tl_same_padding(timing, timing->stride)) return TL_OK;
  a->advised = true;
  return tl_reject(a->call, "its SAME padding depends on the total length: give `length`");
}

static tl_code check_together(const analysis *a, const tl_timing *timing) {
  const tl_step *step = a->stage->step;
  for (int i = 0; i < TL_MIN(step->num_inputs, 32); i++) {
    const tl_flow *flow = step->inputs[i]->flow;
    if (!(timing->together >> i & 1) || (flow && flow->kind == TL_FLOW_FRAMES)) continue;
    return tl_reject(a->call, "input %d is streamed, so input %d must be too", timing->input, i);
  }
  return TL_OK;
}

/* Where rows are merged with time, neighbours on that axis may be of different rows. */
static tl_code keep_merged(const analysis *a, const tl_stage_input *operand) {
  size_t merged = operand->flow->merged;
  if (operand == a->stage->stage_inputs) a->stage->merged = merged;
  bool alone = tl_goes_frame_by_frame(&operand->timing);
  if (merged == a->stage->merged && (merged == 1 || alone)) return TL_OK;
  return tl_reject(a->call, "it works along an axis in which time is merged with the batch");
}

/* Frames that came at different rates would pile up without end. */
static tl_code join_rates(const analysis *a, const tl_stage_input *operand) {
  tl_stage *stage = a->stage;
  const tl_timing *timing = &operand->timing;
  const tl_stage *from = operand->flow->stage;
  tl_rate rate = {tl_dim_mul(from->rate.made, timing->up),
                  timing->limit == TL_DIM_LIMIT ? tl_dim_mul(from->rate.taken, timing->stride) : 0};
  if (operand == stage->stage_inputs) {
    stage->source = from->source;
    stage->rate = rate;
    stage->irregular = from->irregular;
  }
  if (from->source != stage->source) stage->source = NULL;
  bool same = tl_dim_mul(rate.made, stage->rate.taken) == tl_dim_mul(rate.taken, stage->rate.made);
  if ((same || !stage->source) && from->irregular == stage->irregular) return TL_OK;
  return tl_reject(a->call, "its inputs come at different rates");
}

static tl_code time_stage_input(analysis *a, tl_stage_input *operand) {
  tl_stage *stage = a->stage;
  tl_call *call = a->call;
  tl_timing *timing = &operand->timing;
  TL_TRY(stage->step->scan ? tl_time_scan(stage->step, timing)
         : call->def->time ? call->def->time(call, timing)
                           : tl_reject(call, "this op does not stream"));
  TL_TRY(check_together(a, timing));
  TL_TRY(timing->regroups ? tl_regroup(call, stage, operand) : keep_merged(a, operand));
  if (timing->centred) TL_TRY(centre_window(a, operand));
  stage->kind = TL_MAX(stage->kind, timing->kind);
  stage->flushes |= timing->kind > TL_TIME_CARRIED || timing->after || timing->covers;
  return join_rates(a, operand);
}

static tl_code add_stage_inputs(analysis *a) {
  tl_stage *stage = a->stage;
  tl_stage_input **end = &stage->stage_inputs;
  for (int i = 0; i < stage->step->num_inputs; i++) {
    tl_flow *flow = stage->step->inputs[i]->flow;
    if (!flow || flow->kind == TL_FLOW_LENGTH) continue;
    tl_stage_input *operand = *end = tl_program_alloc(&a->schedule->program, 1, sizeof *operand);
    TL_TRY_ALLOC(operand);
    end = &operand->next;
    operand->timing = tl_plain_timing(i, flow->axis);
    operand->flow = flow;
    operand->cell = a->schedule->num_stage_inputs++;
    if (stage->follows_totals)
      operand->timing.kind = TL_TIME_TOTAL;
    else
      TL_TRY(time_stage_input(a, operand));
  }
  return TL_OK;
}

/* The kernel gets such an input with zeros for the length. */
static tl_code stand_in_for_lengths(const analysis *a) {
  const tl_step *step = a->stage->step;
  for (int i = 0; i < step->num_inputs; i++) {
    tl_flow *flow = step->inputs[i]->flow;
    const tl_fact *fact = &step->inputs[i]->fact;
    if (!flow || flow->kind != TL_FLOW_LENGTH) continue;
    if (!a->stage->stage_inputs->timing.takes_length || !fact->items) {
      return tl_reject(a->call, "input %d depends on the total length", i);
    }
    size_t bytes = fact->size * sizeof(int64_t) + TL_OVERREAD;
    flow->chunk.size = fact->size;
    flow->chunk.data = tl_program_alloc(&a->schedule->program, 1, bytes);
    TL_TRY_ALLOC(flow->chunk.data);
    for (size_t k = 0; k < fact->size; k++) {
      tl_dim item = fact->items[k];
      if (tl_is_constant(item)) tl_store_index(fact->dtype, flow->chunk.data, k, item);
    }
  }
  return TL_OK;
}

/* Frames are small enough that their bytes, times a count of them, cannot wrap. */
static tl_code add_output(const analysis *a, tl_value *output, int axis) {
  TL_TRY(add_flow(a, output, axis < 0 ? TL_FLOW_AT_FLUSH : TL_FLOW_FRAMES, axis));
  tl_fact *frame = output->tensor;
  if (axis >= 0) frame->dims[axis] = 1;
  bool sized = tl_constant_size(frame) <= MOST_FRAME_ELEMENTS || !a->schedule->runs;
  bool eager = a->stage->follows_totals || a->stage->kind >= TL_TIME_SUMMARY;
  if ((eager || (sized && tl_has_rank(frame))) && tl_dtype_in(frame->dtype, TL_VALUES)) {
    return TL_OK;
  }
  return tl_reject(a->call, "the frames of %s are too large, or vary in size",
                   tl_fact_phrase(&output->fact).text);
}

/* Whether a Transpose moves only axes of length 1, which time never counts as. */
static bool keeps_order(const tl_step *transpose) {
  const tl_fact *order = &transpose->inputs[1]->fact;
  const tl_fact *input = &transpose->inputs[0]->fact;
  tl_dim latest = -1;
  for (size_t i = 0; order->data && i < order->size; i++) {
    tl_dim axis = (tl_item(order, i) + input->rank) % input->rank;
    if (input->dims[axis] == 1 && axis != transpose->inputs[0]->flow->axis) continue;
    if (axis < latest) return false;
    latest = axis;
  }
  return order->data;
}

static tl_code build_stage(analysis *a, tl_step *step, bool follows_totals) {
  tl_schedule *schedule = a->schedule;
  tl_program *program = &schedule->program;
  tl_stage *stage = tl_program_alloc(program, 1, sizeof *stage);
  int *axes = tl_program_alloc(program, step->num_outputs, sizeof *axes);
  a->call = tl_call_on_facts(program, step);
  TL_TRY_ALLOC(stage && axes && a->call);
  add_stage(a, stage);
  stage->step = step;
  stage->follows_totals = follows_totals;
  TL_TRY(tl_ready_step(program, step, schedule->runs && !follows_totals));
  TL_TRY(add_stage_inputs(a));
  TL_TRY(stand_in_for_lengths(a));
  TL_TRY(tl_find_time_axes(stage, a->call, axes));
  for (int i = 0; i < step->num_outputs; i++) TL_TRY(add_output(a, step->outputs[i], axes[i]));
  stage->shares = a->call->def->flags & TL_OP_SHARES ||
                  (tl_role_of(step) == TL_ROLE_TRANSPOSE && !follows_totals && keeps_order(step));
  const tl_stage_input *first = stage->stage_inputs;
  if (stage->kind == TL_TIME_LOCAL && !follows_totals && (!first->timing.input || !first->next)) {
    step->call->time_window = &first->time_window;
  }
  stage->same_rate = !first->next && tl_goes_frame_by_frame(&first->timing) && !first->timing.least;
  tl_count_frames(stage, true);
  if (stage->kind == TL_TIME_IRREGULAR) {
    stage->source = stage;
    stage->rate = (tl_rate){1, 1};
    stage->irregular = true;
    stage->total = TL_TOO_SHORT;
  }
  return TL_OK;
}

static tl_code analyse_step(analysis *a, tl_step *step) {
  tl_program *program = &a->schedule->program;
  const tl_op_def *def = step->operation.def;
  unsigned kinds = 0;
  for (int i = 0; i < step->num_inputs; i++) {
    if (step->inputs[i]->flow) kinds |= step->inputs[i]->flow->kind;
  }

  if (step->place.loop || step->kind == TL_STEP_LOOP || (kinds && tl_list_kind_of(def)) ||
      (step->num_outputs && step->outputs[0]->update)) {
    return tl_fail(program->env, TL_INVALID_ARGUMENT,
                   "its loop does not simply walk forwards over time, a frame to each step");
  }
  if (!def || step->place.guard) {
    return tl_fail(program->env, TL_INVALID_ARGUMENT,
                   "which branch runs is not known until the input is");
  }
  if (!kinds) return tl_fold_step(program, step);
  if (kinds & TL_FLOW_AT_FLUSH) {
    if (!(kinds & TL_FLOW_FRAMES)) return build_stage(a, step, true);
    return tl_fail(program->env, TL_INVALID_ARGUMENT, "it needs a total over all of time");
  }
  bool measures = def->flags & TL_OP_READS_SHAPES && !def->time;
  if (kinds & TL_FLOW_FRAMES && !measures) return build_stage(a, step, false);
  for (int i = 0; i < step->num_outputs; i++) {
    TL_TRY(add_flow(a, step->outputs[i], TL_FLOW_LENGTH, -1));
  }
  return TL_OK;
}

static void advise(tl_env *env) {
  size_t length = strlen(env->message);
  tl_text text = tl_text_over(env->message + length, TL_MESSAGE_CAPACITY - length);
  tl_text_add(&text, ". Fetch what comes before it, or give `blocks` to run on each block alone");
}

tl_code tl_build_stages(tl_schedule *schedule) {
  const tl_stream_request *request = &schedule->request;
  tl_program *program = &schedule->program;
  tl_env *env = program->env;
  analysis a = {schedule, &schedule->stages};
  for (int i = 0; i < request->num_streamed; i++) {
    tl_stage *stage = &schedule->inputs[i].stage;
    add_stage(&a, stage);
    stage->source = stage;
    stage->rate = (tl_rate){1, 1};
    tl_count_frames(stage, true);
    TL_TRY(add_flow(&a, program->feeds[i], TL_FLOW_FRAMES, request->axes[i]));
  }
  TL_FOR_EACH_STEP(program, step) {
    size_t mark = tl_scratch_mark(env);
    tl_code code = analyse_step(&a, step);
    tl_scratch_rewind(env, mark);
    if (code == TL_INVALID_ARGUMENT && !a.advised && !request->block_size) advise(env);
    if (code != TL_OK) return tl_fail_within_step(env, step);
  }
  for (int i = 0; i < request->edges.num_fetches; i++) {
    tl_flow *flow = program->fetches[i]->flow;
    if (flow) flow->fetched = true;
    bool framed = flow && flow->kind != TL_FLOW_LENGTH;
    if (framed && flow->merged == 1) continue;
    return tl_fail(
        env, TL_INVALID_ARGUMENT, "'%s' %s",
        request->edges.edges[request->edges.num_feeds + i].node->name,
        framed ? "has time merged with the batch"
               : "is not made from the frames of a streamed input: leave it out of `fetches`");
  }
  return TL_OK;
}
