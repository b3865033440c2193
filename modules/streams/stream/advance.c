/* A push or a flush: each stage in turn counts its frames and runs, and only when all have does the
 * stream change what it holds. */
#include "streams/stream/state.h"

static int64_t count_of(int64_t total) { return TL_MAX(total, 0); }

/* The first of `have` frames that lies at or after a position. */
static int64_t frame_from(const tl_timing *timing, int64_t position, int64_t have) {
  if (timing->up != 1) position = (position + timing->up - 1) / timing->up;
  return tl_clamp(position, 0, have);
}

/* Frames are numbered from the start of the stage input's flow here. */
static void plan_window(const tl_stage *stage, tl_stage_input *operand, size_t held) {
  const tl_timing *timing = &operand->timing;
  int64_t have = count_of(operand->flow->stage->total);
  int64_t made = count_of(stage->total);
  int64_t next_start = made * timing->stride - timing->before;
  int64_t start = next_start - (int64_t)stage->added * timing->stride;
  int64_t end = next_start - timing->stride + timing->span;
  int64_t from = frame_from(timing, start, have);
  int64_t read = stage->added ? TL_MAX(frame_from(timing, end, have) - from, 0) : 0;
  int64_t before = tl_clamp(from * timing->up - start, 0, end - start);
  operand->time_window = (tl_time_window){
      timing->axis, before, end - start - before - read * timing->up, start + timing->before};
  operand->first = (size_t)(from - have) + operand->flow->stage->added + held;
  operand->read = (size_t)read;
  operand->kept = made < timing->limit ? (size_t)(have - frame_from(timing, next_start, have)) : 0;
  if (timing->mirrors) operand->kept = TL_MAX(operand->kept, (size_t)TL_MIN(have, timing->least));
}

static void plan_tail(const tl_stage *stage, tl_stage_input *operand, size_t held) {
  size_t waiting = held + operand->flow->stage->added;
  operand->read = operand->kept = (size_t)TL_MIN((int64_t)waiting, operand->timing.span);
  operand->first = waiting - operand->read;
}

/* A kernel with carried state takes as many frames as all its inputs have. */
static void plan_intake(const tl_stage *stage, tl_stage_input *operand, size_t held) {
  const tl_stage *from = operand->flow->stage;
  size_t waiting = held + from->added;
  int64_t ahead = count_of(from->total) - stage->taken;
  operand->first = 0;
  operand->kept = stage->taken < 0 ? waiting : (size_t)ahead;
  operand->read = waiting - operand->kept;
}

/* At the flush: whether a whole run would have padded as we did, and had inputs of one length. */
static tl_code check_ending(tl_env *env, const tl_stage *stage, const tl_stage_input *operand) {
  const tl_timing *timing = &operand->timing;
  int64_t total = operand->flow->stage->total;
  if (timing->centred && total > 0 && tl_same_padding(timing, total) != timing->before) {
    return tl_fail(
        env, TL_INVALID_ARGUMENT,
        "a total of %" PRId64 " frames needs other padding than the stream's `length` did", total);
  }
  if (timing->regroups && total > 0 && total % timing->stride) {
    return tl_fail(env, TL_INVALID_ARGUMENT,
                   "a total of %" PRId64 " frames does not divide into groups of %" PRId64, total,
                   timing->stride);
  }
  bool local = stage->kind == TL_TIME_LOCAL;
  int64_t ready = local ? tl_frames_of(timing, total, true) : total;
  int64_t least = local ? stage->total : stage->taken;
  if (ready == least || stage->total < 0 || stage->if_ended < 0) return TL_OK;
  return tl_fail(env, TL_INVALID_ARGUMENT,
                 "one input ends after %" PRId64 " frames, and another after %" PRId64, least,
                 ready);
}

static tl_code count_stage(const tl_stream_state *state, tl_stage *stage, bool ending) {
  int64_t before = state->cells[stage->cell].total;
  if (!stage->step) stage->total += count_of(before);
  tl_count_frames(stage, ending);
  /* A join that has to wait cannot take back what it gave. An irregular stage has yet to run. */
  bool uncounted = stage->kind == TL_TIME_IRREGULAR && stage->total > 0;
  stage->total = uncounted ? count_of(before) : TL_MAX(stage->total, before);
  int64_t added = count_of(stage->total) - count_of(before);
  stage->added = (size_t)added;
  if (added <= INT32_MAX) return TL_OK;
  return tl_fail(state->schedule->program.env, TL_RESOURCE_EXHAUSTED, "too many frames at once");
}

/* The frames with their padding, which leaves none for the kernel to add. NULL when out of memory.
 */
static void *read_reflected(tl_env *env, const tl_stage *stage, tl_stage_input *operand,
                            const tl_queue *queue) {
  const tl_flow *flow = operand->flow;
  int64_t have = flow->stage->total;
  int64_t oldest = have - (int64_t)(queue->count + flow->stage->added);
  int64_t start = stage->total - (int64_t)stage->added - operand->timing.before;
  int64_t edge = operand->timing.mirrors == TL_MIRROR_WITH_EDGE;
  char *dense = tl_scratch(env, (uint64_t)flow->rows * flow->bytes * stage->added);
  for (size_t i = 0, count; dense && i < stage->added; i += count) {
    int64_t at = start + (int64_t)i;
    int64_t source = at < 0 ? -at - edge : at >= have ? 2 * (have - 1) + edge - at : at;
    count = at < 0 || at >= have ? 1 : operand->read;
    tl_queue_copy(queue, flow, (size_t)(source - oldest), count, dense + i * flow->bytes,
                  stage->added);
  }
  operand->time_window.before = operand->time_window.after = 0;
  return dense;
}

/* Gives the call the frames that it reads, and stores those that a later push needs. */
static tl_code feed(const tl_stream_state *state, const tl_stage *stage, tl_stage_input *operand) {
  tl_call *call = stage->step->call;
  const tl_flow *flow = operand->flow;
  tl_queue *queue = &state->inputs[operand->cell].queue;
  size_t arriving = flow->stage->added;
  bool carries = tl_carries(stage);
  if (carries) {
    plan_intake(stage, operand, queue->count);
  } else {
    (stage->kind == TL_TIME_TAIL ? plan_tail : plan_window)(stage, operand, queue->count);
  }
  bool reflects = operand->timing.mirrors && stage->added;
  bool direct = !(stage->added || carries) ||
                (operand->first == queue->count && operand->read == arriving && !reflects);
  if (direct && !operand->kept) return TL_OK;
  TL_TRY(tl_queue_reserve(call->env, queue, flow, arriving));
  tl_queue_write(queue, flow, flow->chunk.data, arriving);
  if (direct) return TL_OK;
  tl_tensor *window = call->in[operand->timing.input] = &operand->window;
  *window = flow->chunk;
  tl_set_frames(window, flow, reflects ? stage->added : operand->read);
  window->data = reflects ? read_reflected(call->env, stage, operand, queue)
                          : tl_queue_read(call->env, queue, flow, operand->first, operand->read);
  return window->data ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

static tl_code run_stage(tl_stream_state *state, tl_stage *stage, bool ending) {
  const tl_step *step = stage->step;
  tl_call *call = step->call;
  for (int i = 0; i < step->num_inputs; i++) call->in[i] = step->inputs[i]->tensor;
  TL_FOR_EACH_STAGE_INPUT(stage, operand) {
    if (ending) TL_TRY(check_ending(call->env, stage, operand));
    if (stage->follows_totals) {
      call->in[operand->timing.input] = operand->flow->made;
    } else {
      TL_TRY(feed(state, stage, operand));
    }
  }
  bool carries = tl_carries(stage);
  bool told = ending && stage->flushes && stage->taken >= 0;
  if (!stage->added && !(carries && (told || stage->stage_inputs->read))) {
    tl_skip_kernel(stage);
    return TL_OK;
  }
  if (!carries) return tl_run_kernel(stage, stage->added);
  TL_TRY(tl_run_carried(state, stage, ending));
  if (stage->kind == TL_TIME_IRREGULAR) {
    const tl_flow *flow = step->outputs[0]->flow;
    stage->added = (size_t)flow->chunk.dims[flow->axis];
    stage->total += (int64_t)stage->added;
  }
  return TL_OK;
}

/* Most stages have nothing to count or to hold back, and a short push is mostly such stages. */
static tl_code run_in_pace(tl_stage *stage) {
  const tl_step *step = stage->step;
  tl_stage_input *operand = stage->stage_inputs;
  const tl_stage *from = operand->flow->stage;
  stage->total = from->total;
  stage->added = from->added;
  stage->if_ended = from->if_ended;
  stage->starved = from->starved || from->if_ended < 1;
  if (!stage->added) {
    tl_skip_kernel(stage);
    return TL_OK;
  }
  operand->time_window =
      (tl_time_window){.axis = operand->timing.axis, .start = stage->total - (int64_t)stage->added};
  for (int i = 0; i < step->num_inputs; i++) step->call->in[i] = step->inputs[i]->tensor;
  return tl_run_kernel(stage, stage->added);
}

static tl_code run_stages(tl_stream_state *state, bool ending) {
  TL_FOR_EACH_STAGE(state->schedule, stage) {
    tl_code code = stage->same_rate ? run_in_pace(stage) : count_stage(state, stage, ending);
    if (code == TL_OK && stage->step && !stage->same_rate) code = run_stage(state, stage, ending);
    if (code != TL_OK) {
      return stage->step ? tl_fail_within_step(state->schedule->program.env, stage->step) : code;
    }
    if (stage->kind == TL_TIME_IRREGULAR) stage->if_ended = stage->total;
  }
  return TL_OK;
}

/* A total has no frames before the flush: its first axis, and any that is not known, is empty. */
static tl_tensor *result_of(tl_env *env, const tl_flow *flow) {
  if (flow->made) return tl_tensor_retain(flow->made);
  if (flow->axis >= 0) return tl_tensor_copy(env, &flow->chunk);
  tl_dim dims[TL_MAX_RANK] = {0};
  for (int axis = 1; axis < flow->chunk.rank; axis++) {
    if (tl_is_constant(flow->chunk.dims[axis])) dims[axis] = flow->chunk.dims[axis];
  }
  return tl_tensor_create(env, flow->chunk.dtype, TL_MAX(flow->chunk.rank, 1), dims);
}

static tl_code collect_results(const tl_program *program, tl_tensor **outputs) {
  for (int i = 0; i < program->request.num_fetches; i++) {
    outputs[i] = result_of(program->env, program->fetches[i]->flow);
    if (outputs[i]) continue;
    while (i--) tl_tensor_release(program->env, outputs[i]);
    return program->env->code;
  }
  return TL_OK;
}

static void commit(tl_stream_state *state) {
  tl_env *env = state->schedule->program.env;
  TL_FOR_EACH_STAGE(state->schedule, stage) {
    if (stage->same_rate) continue;
    state->cells[stage->cell].total = stage->total;
    if (stage->ran) tl_keep_carried(state, stage);
    TL_FOR_EACH_STAGE_INPUT(stage, operand) {
      tl_queue *queue = &state->inputs[operand->cell].queue;
      if (!queue->data) continue;
      tl_queue_keep(env, queue, operand->flow, operand->flow->stage->added, operand->kept);
      tl_queue_trim(env, queue, operand->flow);
    }
  }
}

tl_code tl_stream_advance(tl_stream_state *state, tl_tensor *const *chunks, tl_tensor **outputs) {
  const tl_schedule *schedule = state->schedule;
  const tl_program *program = &schedule->program;
  tl_env *env = program->env;
  for (int i = 0; i < schedule->request.num_streamed; i++) {
    tl_flow *flow = program->feeds[i]->flow;
    flow->stage->total = chunks ? chunks[i]->dims[flow->axis] : 0;
    flow->chunk.data = chunks ? chunks[i]->data : flow;
    tl_set_frames(&flow->chunk, flow, (size_t)flow->stage->total);
  }
  size_t mark = tl_scratch_mark(env);
  tl_code code = run_stages(state, !chunks);
  if (code == TL_OK) code = collect_results(program, outputs);
  if (code == TL_OK) {
    commit(state);
    state->started = true;
    state->ended = !chunks;
  }
  TL_FOR_EACH_STAGE(schedule, stage) {
    if (stage->ran && code != TL_OK) tl_undo_carried(state, stage);
    stage->ran = false;
    if (stage->step && (stage->follows_totals || !stage->shares)) tl_drop_chunks(env, stage);
  }
  tl_scratch_rewind(env, mark);
  return code;
}
