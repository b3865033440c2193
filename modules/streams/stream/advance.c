/* A push or a flush, in three parts: count the frames and take the memory that must last, run the
 * stages on scratch, and only then change the state. */
#include <string.h>

#include "kernels/fill.h"
#include "ops/execute.h"
#include "streams/stream/state.h"

static int64_t clamp(int64_t value, int64_t least, int64_t most) {
  return value < least ? least : value > most ? most : value;
}

static int64_t count_of(int64_t total) { return TL_MAX(total, 0); }

/* Frames are numbered from the start of the stage input's flow here. */
static void plan_stage_input(const tl_stage *stage, tl_stage_input *operand, size_t held) {
  const tl_timing *timing = &operand->timing;
  size_t added = operand->flow->stage->added;
  int64_t have = count_of(operand->flow->stage->total);
  int64_t made = count_of(stage->total);
  int64_t next_start = made * timing->stride - timing->before;
  int64_t start = next_start - (int64_t)stage->added * timing->stride;
  int64_t end = next_start - timing->stride + timing->span;
  int64_t from = clamp(start, 0, have);
  int64_t read = stage->added ? clamp(end, from, have) - from : 0;
  int64_t before = TL_MIN(end, 0) - TL_MIN(start, 0);
  operand->time_window = (tl_time_window){timing->axis, before, end - start - before - read};
  operand->first = (size_t)(from - have) + added + held;
  operand->read = (size_t)read;
  operand->kept = made < timing->limit ? (size_t)(have - clamp(next_start, 0, have)) : 0;
  operand->queued =
      operand->kept || (stage->added && (operand->first != held || operand->read != added));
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
  int64_t ready = tl_frames_of(timing, total, true);
  if (ready == stage->total || stage->total < 0 || stage->if_ended < 0) return TL_OK;
  return tl_fail(env, TL_INVALID_ARGUMENT,
                 "one input ends after %" PRId64 " frames, and another after %" PRId64,
                 stage->total, ready);
}

/* Adds to `*hash` every size that the stage's use of scratch depends on. */
static tl_code plan_stage(tl_stream_state *state, tl_stage *stage, bool ending, uint64_t *hash) {
  tl_env *env = state->schedule->program.env;
  int64_t before = state->cells[stage->cell].total;
  if (!stage->step) stage->total += count_of(before);
  tl_count_frames(stage, ending);
  /* A join that has to wait cannot take back what it gave. */
  stage->total = TL_MAX(stage->total, before);
  int64_t added = count_of(stage->total) - count_of(before);
  if (added > INT32_MAX) return tl_fail(env, TL_RESOURCE_EXHAUSTED, "too many frames at once");
  stage->added = (size_t)added;
  TL_FOR_EACH_STAGE_INPUT(stage, operand) {
    tl_queue *queue = &state->cells[operand->cell].queue;
    size_t arriving = operand->flow->stage->added;
    if (stage->kind != TL_TIME_TOTAL) plan_stage_input(stage, operand, queue->count);
    if (ending) TL_TRY(check_ending(env, stage, operand));
    if (operand->queued) TL_TRY(tl_queue_reserve(env, queue, operand->flow, arriving));
    uint64_t sizes = (uint64_t)(operand->read + arriving) << 32 | stage->added;
    *hash = ((*hash ^ *hash >> 29 ^ sizes) + operand->queued) * 0x9e3779b97f4a7c15U;
  }
  return TL_OK;
}

/* Gives a header of the flow that many frames. */
static void set_frames(tl_tensor *header, const tl_flow *flow, size_t frames) {
  if (flow->axis >= 0) header->dims[flow->axis] = (tl_dim)frames;
  header->size = tl_extent(header, 0, header->rank);
}

/* The rule has not seen the values of the totals, so the op runs as an eager one does. */
static tl_code run_on_totals(const tl_step *step, tl_call *call) {
  TL_TRY(tl_call_execute(call));
  for (int i = 0; i < step->num_outputs; i++) {
    tl_tensor *chunk = step->outputs[i]->tensor;
    tl_tensor *made = call->out[i];
    tl_copy(chunk->data, made->data, TL_MIN(tl_tensor_bytes(chunk), tl_tensor_bytes(made)));
    tl_tensor_release(call->env, made);
  }
  return TL_OK;
}

static tl_code run_stage(tl_stream_state *state, const tl_stage *stage) {
  const tl_step *step = stage->step;
  tl_call *call = step->call;
  bool shares = call->def->flags & TL_OP_SHARES && !stage->follows_totals;
  call->carry = stage->kind != TL_TIME_LOCAL ? &state->cells[stage->cell].carry : NULL;
  for (int i = 0; i < step->num_inputs; i++) call->in[i] = step->inputs[i]->tensor;
  TL_FOR_EACH_STAGE_INPUT(stage, operand) {
    if (!operand->queued) continue;
    const tl_flow *flow = operand->flow;
    tl_queue *queue = &state->cells[operand->cell].queue;
    tl_queue_write(queue, flow, flow->chunk.data, flow->stage->added);
    if (!stage->added) continue;
    tl_tensor *window = call->in[operand->timing.input] = &operand->window;
    *window = flow->chunk;
    set_frames(window, flow, operand->read);
    window->data = tl_queue_read(call->env, queue, flow, operand->first, operand->read);
    TL_TRY_ALLOC(window->data);
  }
  for (int i = 0; i < step->num_outputs; i++) {
    tl_flow *flow = step->outputs[i]->flow;
    tl_tensor *out = call->out[i] = &flow->chunk;
    set_frames(out, flow, stage->added);
    uint64_t bytes = (uint64_t)(flow->rows * flow->bytes) * (flow->axis < 0 ? 1 : stage->added);
    out->data = shares ? call->in[i]->data : tl_scratch(call->env, bytes);
    if (!shares) TL_TRY_ALLOC(out->data);
  }
  if (stage->kind == TL_TIME_TOTAL) {
    return stage->added || stage->stage_inputs->flow->stage->added ? tl_run_total(stage, call)
                                                                   : TL_OK;
  }
  if (!stage->added || shares) return TL_OK;
  if (stage->scan) return tl_run_scan(stage, call);
  if (stage->follows_totals) return run_on_totals(step, call);
  if (!stage->stage_inputs->timing.input) call->time_window = &stage->stage_inputs->time_window;
  return tl_call_kernel(call);
}

static tl_code save_carries(tl_stream_state *state) {
  TL_FOR_EACH_STAGE(state->schedule, stage) {
    const tl_carry *carry = &state->cells[stage->cell].carry;
    stage->saved = NULL;
    if (!carry->state) continue;
    stage->saved = tl_scratch(state->schedule->program.env, carry->bytes);
    TL_TRY_ALLOC(stage->saved);
    memcpy(stage->saved, carry->state, carry->bytes);
  }
  return TL_OK;
}

/* State that was not there is zeroed. */
static void restore_carries(tl_stream_state *state) {
  TL_FOR_EACH_STAGE(state->schedule, stage) {
    const tl_carry *carry = &state->cells[stage->cell].carry;
    if (stage->saved) {
      memcpy(carry->state, stage->saved, carry->bytes);
    } else if (carry->state) {
      memset(carry->state, 0, carry->bytes);
    }
  }
}

/* Kernels change carried state in place, so it is saved first; but not when this push is like the
 * last, which allocated nothing, and no kernel can reject its data. */
static tl_code run_stages(tl_stream_state *state, uint64_t hash) {
  const tl_schedule *schedule = state->schedule;
  tl_env *env = schedule->program.env;
  size_t allocations = env->allocations;
  hash += (uint64_t)env->scratch.capacity << 32;
  bool saves = hash != state->steady || schedule->may_fail;
  if (saves) TL_TRY(save_carries(state));
  TL_FOR_EACH_STAGE(schedule, stage) {
    if (!stage->step || run_stage(state, stage) == TL_OK) continue;
    if (saves) restore_carries(state);
    return tl_fail_within_step(env, stage->step);
  }
  state->steady = allocations == env->allocations ? hash : 0;
  return TL_OK;
}

/* A total has no frames before the flush: its first axis is then empty. */
static tl_tensor *create_output(tl_env *env, const tl_flow *flow) {
  tl_fact shape = flow->chunk;
  size_t frames = flow->stage->added;
  if (flow->axis >= 0 || !frames) {
    shape.dims[TL_MAX(flow->axis, 0)] = (tl_dim)frames;
    shape.rank = TL_MAX(shape.rank, 1);
  }
  return tl_tensor_create(env, shape.dtype, shape.rank, shape.dims);
}

static void commit(tl_stream_state *state) {
  TL_FOR_EACH_STAGE(state->schedule, stage) {
    state->cells[stage->cell].total = stage->total;
    TL_FOR_EACH_STAGE_INPUT(stage, operand) {
      tl_queue_keep(state->schedule->program.env, &state->cells[operand->cell].queue, operand->flow,
                    operand->flow->stage->added, operand->kept);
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
    set_frames(&flow->chunk, flow, (size_t)flow->stage->total);
  }
  size_t mark = tl_scratch_mark(env);
  uint64_t hash = (uint64_t)mark + !chunks + 1;
  TL_FOR_EACH_STAGE(schedule, stage) {
    if (plan_stage(state, stage, !chunks, &hash) == TL_OK) continue;
    return stage->step ? tl_fail_within_step(env, stage->step) : env->code;
  }
  int count = 0;
  for (; count < program->request.num_fetches; count++) {
    outputs[count] = create_output(env, program->fetches[count]->flow);
    if (!outputs[count]) break;
  }
  tl_code code = count < program->request.num_fetches ? env->code : run_stages(state, hash);
  for (int i = 0; i < count; i++) {
    if (code == TL_OK) {
      tl_copy(outputs[i]->data, program->fetches[i]->tensor->data, tl_tensor_bytes(outputs[i]));
    } else {
      tl_tensor_release(env, outputs[i]);
    }
  }
  tl_scratch_rewind(env, mark);
  TL_TRY(code);
  commit(state);
  state->started = true;
  state->ended = !chunks;
  return TL_OK;
}
