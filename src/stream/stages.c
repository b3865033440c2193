/* Follows time through a program, step by step, and refuses what cannot stream. */
#include <string.h>

#include "graph/control.h"
#include "ops/execute.h"
#include "stream/schedule.h"

enum { MOST_FRAME_ELEMENTS = 1 << 27 };

typedef struct analysis {
  tl_schedule *schedule;
  int64_t *totals; /* of each flow, for an input of the expected length */
  tl_call *call;   /* on copies of the facts of the current step */
  tl_stage *stage; /* the next one */
  bool carries;    /* some stage so far has carried state */
} analysis;

static tl_flow *flow_of(const analysis *a, const tl_value *value) {
  return tl_flow_of(value) < 0 ? NULL : &a->schedule->flows[tl_flow_of(value)];
}

static tl_flow_kind kind_of(const analysis *a, const tl_value *value) {
  return flow_of(a, value) ? flow_of(a, value)->kind : TL_FLOW_FIXED;
}

static void add_flow(tl_schedule *schedule, tl_value *value, tl_flow flow) {
  flow.value = value;
  if (value) value->offset = (size_t)schedule->num_flows + 1;
  if (value && flow.kind == TL_FLOW_FRAMES && schedule->runs) {
    const tl_fact *fact = &value->fact;
    flow.rows = tl_extent(fact, 0, flow.axis);
    flow.bytes = tl_extent(fact, flow.axis + 1, fact->rank) * tl_width(fact->dtype);
  }
  schedule->flows[schedule->num_flows++] = flow;
}

static tl_call *call_on_inputs(const analysis *a) {
  const tl_step *step = a->stage->step;
  tl_call *call =
      tl_blank_call(a->schedule->graph->env, &step->operation, step->num_inputs, step->num_outputs);
  for (int i = 0; call && i < step->num_inputs; i++) *call->in[i] = step->inputs[i]->fact;
  return call;
}

/* Runs the shape rule with a new symbol for each streamed axis. They must all turn out to be one
 * axis of each output that is used; `axes` gets which. */
static tl_code probe_with(const analysis *a, tl_call *probe, int *axes) {
  const tl_stage *stage = a->stage;
  for (int i = 0; i < probe->num_inputs; i++) {
    tl_fact *fact = probe->in[i];
    fact->items = NULL;
    for (int axis = 0; axis < fact->rank; axis++) {
      if (!tl_is_constant(fact->dims[axis])) fact->dims[axis] = TL_UNKNOWN;
    }
  }
  tl_dim *times = tl_scratch(probe->env, (uint64_t)stage->num_lanes * sizeof *times);
  TL_TRY_ALLOC(times);
  for (int i = 0; i < stage->num_lanes; i++) {
    const tl_timing *timing = &stage->lanes[i].timing;
    /* Names repeat in a very wide join, since only so many symbols can be bound. */
    char name = (char)('0' + i % 64);
    times[i] = tl_dim_symbol(probe->symbols, (tl_bytes){&name, 1});
    probe->in[timing->input]->dims[timing->axis] = times[i];
  }
  tl_code code = tl_call_infer(probe);
  tl_dim time = tl_dim_resolve(times[0]);
  bool kept = code == TL_OK && tl_is_symbolic(time);
  for (int i = 0; i < stage->num_lanes; i++) kept &= tl_dim_resolve(times[i]) == time;
  for (int i = 0; kept && i < probe->num_outputs; i++) {
    const tl_fact *out = probe->out[i];
    int places = 0;
    axes[i] = -1;
    for (int axis = 0; axis < out->rank; axis++) {
      tl_dim dim = tl_dim_resolve(out->dims[axis]);
      if (dim == time) axes[i] = axis;
      places += tl_dim_mentions(dim, time);
    }
    kept = (places == 1 && axes[i] >= 0) || (i && !places && !stage->step->outputs[i]->uses);
  }
  TL_TRY(tl_symbols_status(probe->symbols));
  if (kept || code == TL_RESOURCE_EXHAUSTED) return code;
  return tl_time_not_local(a->call, &stage->lanes[0].timing);
}

/* Only an op with one streamed input may name its outputs' time axis itself. */
static tl_code find_out_axes(const analysis *a, int *axes) {
  int named = a->stage->lanes[0].timing.out_axis;
  for (int i = 0; i < a->call->num_outputs; i++) axes[i] = named;
  if (named != TL_BY_SHAPE && a->stage->num_lanes == 1) return TL_OK;
  tl_call *probe = call_on_inputs(a);
  TL_TRY_ALLOC(probe);
  probe->symbols = tl_symbols_new(probe->env);
  TL_TRY_ALLOC(probe->symbols);
  tl_code code = probe_with(a, probe, axes);
  tl_symbols_delete(probe->symbols);
  return code;
}

static tl_code centre_window(const analysis *a, tl_lane *lane) {
  tl_timing *timing = &lane->timing;
  int64_t length = a->totals[lane->flow];
  timing->before = tl_same_padding(timing, length > 0 ? length : 1);
  int source = a->schedule->flows[lane->flow].source;
  bool known = length > 0 || a->totals[TL_MAX(source, 0)] != TL_TOO_SHORT;
  if (known || timing->before == tl_same_padding(timing, timing->stride)) return TL_OK;
  return tl_reject(a->call, "its SAME padding depends on the total length: give `length`");
}

/* Every other call has been inlined. */
static bool is_scan(const tl_call *call) { return tl_control_kind_of(call->def) == TL_CALL; }

static tl_code time_scan(tl_call *call, tl_timing *timing) {
  timing->kind = TL_TIME_CARRIED;
  timing->out_axis = 0;
  return tl_time_in_batch(call, timing);
}

static tl_code add_lanes(analysis *a) {
  tl_stage *stage = a->stage;
  tl_call *call = a->call;
  tl_code (*rule)(tl_call *, tl_timing *) = is_scan(call) ? time_scan : call->def->time;
  if (!rule) return tl_reject(call, "this op does not stream");
  for (int i = 0; i < call->num_inputs; i++) {
    if (kind_of(a, stage->step->inputs[i]) != TL_FLOW_FRAMES) continue;
    tl_lane *lane = &stage->lanes[stage->num_lanes++];
    int flow = tl_flow_of(stage->step->inputs[i]);
    int axis = a->schedule->flows[flow].axis;
    *lane =
        (tl_lane){{i, axis, TL_TIME_LOCAL, TL_BY_SHAPE, 1, 1, .limit = TL_DIM_LIMIT}, flow, stage};
    TL_TRY(rule(call, &lane->timing));
    if (lane->timing.centred) TL_TRY(centre_window(a, lane));
    stage->kind = TL_MAX(stage->kind, lane->timing.kind);
  }
  return TL_OK;
}

/* The kernel gets such an input with zeros for the length. */
static tl_code stand_in_for_lengths(analysis *a) {
  const tl_step *step = a->stage->step;
  for (int i = 0; i < step->num_inputs; i++) {
    tl_value *value = step->inputs[i];
    const tl_fact *fact = &value->fact;
    if (kind_of(a, value) != TL_FLOW_LENGTH) continue;
    if (!a->stage->num_lanes || !a->stage->lanes[0].timing.takes_length || !fact->items) {
      return tl_reject(a->call, "input %d depends on the total length", i);
    }
    if (value->tensor) continue;
    value->tensor = tl_tensor_create(a->call->env, fact->dtype, fact->rank, fact->dims);
    TL_TRY_ALLOC(value->tensor);
    for (size_t k = 0; k < fact->size; k++) {
      tl_dim item = fact->items[k];
      tl_store_index(fact->dtype, value->tensor->data, k, tl_is_constant(item) ? item : 0);
    }
  }
  return TL_OK;
}

/* The source and the pace that the outputs have. */
static tl_code join_lanes(const analysis *a, tl_flow *joined) {
  for (int i = 0; i < a->stage->num_lanes; i++) {
    const tl_timing *timing = &a->stage->lanes[i].timing;
    const tl_flow *flow = &a->schedule->flows[a->stage->lanes[i].flow];
    tl_dim pace = timing->limit == TL_DIM_LIMIT ? tl_dim_mul(flow->pace, timing->stride) : 0;
    if (!i) *joined = (tl_flow){.kind = TL_FLOW_FRAMES, .source = flow->source, .pace = pace};
    if (flow->source != joined->source) joined->source = -1;
    if (joined->source >= 0 && pace != joined->pace) {
      return tl_reject(a->call, "its inputs come at different rates");
    }
  }
  return TL_OK;
}

/* Frames are small enough that their bytes, times a count of them, cannot wrap. */
static tl_code check_output(const analysis *a, const tl_fact *out, int time_axis) {
  tl_fact frame = *out;
  if (time_axis >= 0) frame.dims[time_axis] = 1;
  tl_dim size = tl_fact_size(&frame);
  bool sized = tl_has_shape(&frame) && size <= MOST_FRAME_ELEMENTS;
  if (tl_has_rank(out) && tl_dtype_in(out->dtype, TL_PLAIN) && (sized || !a->schedule->runs)) {
    return TL_OK;
  }
  return tl_reject(a->call, "the frames of %F are too large, or vary in size", out);
}

/* Whether the kernel might reject its data, as it does an index or an integer divisor. */
static bool may_fail(const analysis *a) {
  const tl_stage *stage = a->stage;
  bool may = !stage->num_lanes || stage->scan || tl_step_is(stage->step, "CheckNumerics");
  for (int i = 0; i < a->call->num_inputs; i++) {
    bool varies = kind_of(a, stage->step->inputs[i]) == TL_FLOW_FRAMES;
    may |= varies && !tl_dtype_in(a->call->in[i]->dtype, TL_FLOATS | TL_COMPLEXES);
  }
  return may;
}

static tl_code add_stage(analysis *a) {
  tl_schedule *schedule = a->schedule;
  tl_stage *stage = a->stage;
  tl_step *step = stage->step;
  tl_flow flow = {.kind = TL_FLOW_AT_FLUSH};
  int *axes = tl_scratch(a->call->env, (uint64_t)step->num_outputs * sizeof *axes);
  TL_TRY_ALLOC(axes);
  TL_TRY(stand_in_for_lengths(a));
  bool has_time = stage->num_lanes && stage->kind != TL_TIME_TOTAL;
  if (has_time) {
    TL_TRY(join_lanes(a, &flow));
    TL_TRY(find_out_axes(a, axes));
  }
  for (int i = 0; i < step->num_outputs; i++) {
    flow.axis = has_time ? axes[i] : -1;
    if (flow.axis < 0) flow = (tl_flow){.kind = TL_FLOW_AT_FLUSH, .axis = -1};
    TL_TRY(check_output(a, &step->outputs[i]->fact, flow.axis));
    add_flow(schedule, step->outputs[i], flow);
  }
  if (!step->num_outputs) add_flow(schedule, NULL, (tl_flow){.kind = TL_FLOW_AT_FLUSH});
  if (is_scan(a->call) && schedule->runs) TL_TRY(tl_prepare_scan(schedule, stage));
  if (a->call->def->prepare && has_time && schedule->runs) {
    TL_TRY(a->call->def->prepare(a->call, &step->prepared));
  }
  a->carries |= stage->kind != TL_TIME_LOCAL;
  schedule->may_fail |= a->carries && may_fail(a);
  schedule->widest = TL_MAX(schedule->widest, step->num_inputs + step->num_outputs);
  schedule->num_lanes += stage->num_lanes;
  schedule->num_stages++;
  tl_count_stage(stage, a->totals, true);
  return TL_OK;
}

/* Runs a step that the program did not fold. */
static tl_code run_once(analysis *a) {
  const tl_step *step = a->stage->step;
  tl_call *call = a->call;
  call->symbols = NULL;
  if (!call->def->eval && !(call->def->flags & TL_OP_SHARES)) {
    return tl_reject(call, "its input is not streamed");
  }
  for (int i = 0; i < step->num_inputs; i++) call->in[i] = step->inputs[i]->tensor;
  TL_TRY(tl_call_execute(call));
  for (int i = 0; i < step->num_outputs; i++) {
    tl_value *value = step->outputs[i];
    value->tensor = call->out[i];
    value->fact = *call->out[i];
    add_flow(a->schedule, value, (tl_flow){.kind = TL_FLOW_FIXED});
  }
  return TL_OK;
}

static tl_code analyse_step(analysis *a, tl_step *step) {
  tl_schedule *schedule = a->schedule;
  if (step->kind != TL_STEP_OP || step->place.guard || step->place.loop) {
    return tl_fail(schedule->graph->env, TL_INVALID_ARGUMENT,
                   "loops and branches do not stream, but for scan");
  }
  a->stage = &schedule->stages[schedule->num_stages];
  *a->stage =
      (tl_stage){step, .lanes = schedule->lanes + schedule->num_lanes, .flow = schedule->num_flows};
  a->call = call_on_inputs(a);
  TL_TRY_ALLOC(a->call);
  a->call->symbols = schedule->reasoner.symbols;
  for (int i = 0; i < step->num_outputs; i++) a->call->out[i] = &step->outputs[i]->fact;
  bool has[TL_FLOW_AT_FLUSH + 1] = {false};
  for (int i = 0; i < step->num_inputs; i++) has[kind_of(a, step->inputs[i])] = true;
  bool measures = a->call->def->flags & TL_OP_READS_SHAPES && !a->call->def->time;
  if (has[TL_FLOW_FRAMES] && !measures) {
    if (has[TL_FLOW_AT_FLUSH]) return tl_reject(a->call, "it needs a total over all of time");
    TL_TRY(add_lanes(a));
    return add_stage(a);
  }
  if (has[TL_FLOW_AT_FLUSH]) return add_stage(a);
  if (!has[TL_FLOW_FRAMES] && !has[TL_FLOW_LENGTH]) return run_once(a);
  for (int i = 0; i < step->num_outputs; i++) {
    add_flow(schedule, step->outputs[i], (tl_flow){.kind = TL_FLOW_LENGTH});
  }
  return TL_OK;
}

tl_code tl_build_stages(tl_schedule *schedule, int64_t *totals) {
  const tl_stream_request *request = &schedule->request;
  tl_program *program = &schedule->program;
  tl_env *env = program->env;
  analysis a = {schedule, totals};
  for (int i = 0; i < request->num_streamed; i++) {
    add_flow(schedule, program->feeds[i], (tl_flow){NULL, TL_FLOW_FRAMES, request->axes[i], i, 1});
  }
  TL_FOR_EACH_STEP(program, step) {
    size_t mark = tl_scratch_mark(env);
    tl_code code = analyse_step(&a, step);
    tl_scratch_rewind(env, mark);
    if (code != TL_OK) return tl_fail_within_step(env, step);
  }
  for (int i = 0; i < program->num_fetches; i++) {
    if (kind_of(&a, program->fetches[i]) >= TL_FLOW_FRAMES) continue;
    return tl_fail(env, TL_INVALID_ARGUMENT, "'%s' is not made from the frames of a streamed input",
                   schedule->graph->nodes[request->edges.fetches[i].node].name);
  }
  return TL_OK;
}
