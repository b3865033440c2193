/* A push or a flush, in three parts: count the frames and take the memory that must last, run the
 * stages on scratch, and only then change the state. */
#include <string.h>

#include "kernels/fill.h"
#include "ops/execute.h"
#include "stream/state.h"

static int64_t clamp(int64_t value, int64_t least, int64_t most) {
  return value < least ? least : value > most ? most : value;
}

static int64_t count_of(int64_t total) { return TL_MAX(total, 0); }

static int64_t new_frames(const tl_stream_state *state, int flow) {
  return count_of(state->next[flow]) - count_of(state->totals[flow]);
}

/* Frames are numbered from the start of the lane's flow here. */
static void plan_passage(const tl_stream_state *state, const tl_stage *stage, const tl_lane *lane,
                         tl_passage *passage) {
  const tl_timing *timing = &lane->timing;
  int64_t have = count_of(state->next[lane->flow]);
  int64_t made = count_of(state->next[stage->flow]);
  int64_t frames = new_frames(state, stage->flow);
  int64_t next_start = made * timing->stride - timing->before;
  int64_t start = next_start - frames * timing->stride;
  int64_t end = next_start - timing->stride + timing->span;
  int64_t from = clamp(start, 0, have);
  int64_t read = frames ? clamp(end, from, have) - from : 0;
  int64_t before = TL_MIN(end, 0) - TL_MIN(start, 0);
  bool keeps = stage->kind != TL_TIME_TOTAL && made < timing->limit;
  passage->excerpt = (tl_excerpt){timing->axis, before, end - start - before - read};
  passage->added = (size_t)new_frames(state, lane->flow);
  passage->first = (size_t)(from - have) + passage->added + passage->queue.count;
  passage->read = (size_t)read;
  passage->kept = keeps ? (size_t)(have - clamp(next_start, 0, have)) : 0;
  bool whole = passage->first == passage->queue.count && passage->read == passage->added;
  passage->queued = passage->kept || (frames && !whole && stage->kind != TL_TIME_TOTAL);
}

/* At the flush: whether a whole run would have padded as we did, and had inputs of one length. */
static tl_code check_ending(const tl_stream_state *state, const tl_stage *stage,
                            const tl_lane *lane) {
  const tl_schedule *schedule = state->schedule;
  const tl_timing *timing = &lane->timing;
  int64_t total = state->next[lane->flow];
  int64_t made = state->next[stage->flow];
  if (timing->centred && total > 0 && tl_same_padding(timing, total) != timing->before) {
    return tl_fail(schedule->graph->env, TL_INVALID_ARGUMENT,
                   "a total of %d frames needs other padding than the stream's `length` did",
                   total);
  }
  int64_t ready = tl_frames_of(timing, total, true);
  bool too_short = made < 0 || (!made && schedule->flows[stage->flow].source >= 0);
  if (ready == made || too_short) return TL_OK;
  return tl_fail(schedule->graph->env, TL_INVALID_ARGUMENT,
                 "one input ends after %d frames, and another after %d", made, ready);
}

/* Gives a hash of every size that the stages' use of scratch depends on. */
static tl_code prepare_lanes(tl_stream_state *state, bool ending, uint64_t *hash) {
  const tl_schedule *schedule = state->schedule;
  tl_env *env = schedule->graph->env;
  for (int i = 0; i < schedule->num_lanes; i++) {
    const tl_lane *lane = &schedule->lanes[i];
    const tl_stage *stage = lane->stage;
    tl_passage *passage = &state->passages[i];
    int64_t frames = new_frames(state, stage->flow);
    plan_passage(state, stage, lane, passage);
    tl_code code = ending ? check_ending(state, stage, lane) : TL_OK;
    if (frames > INT32_MAX) code = tl_fail(env, TL_RESOURCE_EXHAUSTED, "too many frames at once");
    if (code == TL_OK && passage->queued) {
      code = tl_queue_reserve(env, &passage->queue, &schedule->flows[lane->flow], passage->added);
    }
    if (code != TL_OK) return tl_fail_within_step(env, stage->step);
    uint64_t sizes = (uint64_t)(passage->read + passage->added) << 32 | (uint64_t)frames;
    *hash = ((*hash ^ *hash >> 29 ^ sizes) + passage->queued) * 0x9e3779b97f4a7c15U;
  }
  return TL_OK;
}

static tl_tensor *set_frames(tl_tensor *chunk, int axis, int64_t frames) {
  if (axis >= 0) chunk->dims[axis] = frames;
  chunk->size = tl_extent(chunk, 0, chunk->rank);
  return chunk;
}

static tl_code run_on_frames(tl_stream_state *state, const tl_stage *stage, tl_call *call) {
  int64_t frames = new_frames(state, stage->flow);
  bool shares = call->def->flags & TL_OP_SHARES;
  tl_passage *passage = &state->passages[stage->lanes - state->schedule->lanes];
  if (!stage->lanes->timing.input) call->excerpt = &passage->excerpt;
  for (const tl_lane *lane = stage->lanes; lane < stage->lanes + stage->num_lanes;
       lane++, passage++) {
    if (!passage->queued) continue;
    const tl_flow *flow = &state->schedule->flows[lane->flow];
    tl_tensor *window = &passage->window;
    *window = state->chunks[lane->flow];
    tl_queue_write(&passage->queue, flow, window->data, passage->added);
    if (!frames) continue;
    window->data = tl_queue_read(call->env, &passage->queue, flow, passage->first, passage->read);
    TL_TRY_ALLOC(window->data);
    call->in[lane->timing.input] = set_frames(window, flow->axis, (int64_t)passage->read);
  }
  for (int i = 0; i < call->num_outputs; i++) {
    const tl_flow *flow = &state->schedule->flows[stage->flow + i];
    tl_tensor *out = &state->chunks[stage->flow + i];
    call->out[i] = set_frames(out, flow->axis, frames);
    uint64_t bytes = flow->axis < 0 ? tl_tensor_bytes(out)
                                    : (uint64_t)flow->rows * flow->bytes * (uint64_t)frames;
    out->data = shares ? call->in[i]->data : tl_scratch(call->env, bytes);
    if (!shares) TL_TRY_ALLOC(out->data);
  }
  if (!frames || shares) return TL_OK;
  if (stage->scan) return tl_run_scan(stage, call, state->totals[stage->flow] <= 0);
  return tl_call_kernel(call);
}

static tl_code run_stage(tl_stream_state *state, int index) {
  const tl_stage *stage = &state->schedule->stages[index];
  const tl_step *step = stage->step;
  tl_env *env = state->schedule->graph->env;
  tl_call call = tl_call_of(env, &step->operation);
  call.num_inputs = step->num_inputs;
  call.num_outputs = step->num_outputs;
  call.in = state->arguments;
  call.out = call.in + step->num_inputs;
  call.prepared = step->prepared;
  if (stage->kind != TL_TIME_LOCAL) call.carry = &state->carries[index];
  for (int i = 0; i < step->num_inputs; i++) {
    tl_value *input = step->inputs[i];
    int flow = tl_flow_of(input);
    call.in[i] = input->tensor      ? input->tensor
                 : stage->num_lanes ? &state->chunks[flow]
                                    : state->finals[flow];
  }
  if (stage->num_lanes && stage->kind != TL_TIME_TOTAL) return run_on_frames(state, stage, &call);
  bool due = new_frames(state, stage->flow);
  call.out = &state->finals[stage->flow];
  if (!stage->num_lanes) return due ? tl_call_execute(&call) : TL_OK;
  const tl_fact *fact = &step->outputs[0]->fact;
  const tl_lane *lane = stage->lanes;
  if (due) {
    call.out[0] = tl_tensor_create(env, fact->dtype, fact->rank, fact->dims);
    TL_TRY_ALLOC(call.out[0]);
  }
  if (!due && !new_frames(state, lane->flow)) return TL_OK;
  return tl_run_total(&call, fact, lane->timing.axis, state->next[lane->flow]);
}

/* Copies carried state to `saved`, or back from it. State that was not there is zeroed. */
static void copy_carries(tl_stream_state *state, tl_carry *saved, bool back) {
  for (int i = 0; i < state->schedule->num_stages; i++) {
    tl_carry *carry = &state->carries[i];
    if (saved[i].bytes) {
      memcpy((back ? carry : &saved[i])->state, (back ? &saved[i] : carry)->state, saved[i].bytes);
    } else if (back && carry->state) {
      memset(carry->state, 0, carry->bytes);
    }
  }
}

static tl_code save_carries(tl_stream_state *state, tl_carry **saved) {
  tl_env *env = state->schedule->graph->env;
  int count = state->schedule->num_stages;
  *saved = tl_scratch(env, (uint64_t)count * sizeof **saved);
  TL_TRY_ALLOC(*saved);
  for (int i = 0; i < count; i++) {
    size_t bytes = (*saved)[i].bytes = state->carries[i].bytes;
    if (bytes) {
      (*saved)[i].state = tl_scratch(env, bytes);
      TL_TRY_ALLOC((*saved)[i].state);
    }
  }
  copy_carries(state, *saved, false);
  return TL_OK;
}

/* Kernels change carried state in place, so it is saved first; but not when this push is like the
 * last, which allocated nothing, and no kernel can reject its data. */
static tl_code run_stages(tl_stream_state *state, uint64_t hash) {
  const tl_schedule *schedule = state->schedule;
  tl_env *env = schedule->graph->env;
  tl_carry *saved = NULL;
  size_t allocations = env->allocations;
  if (hash != state->steady || schedule->may_fail) TL_TRY(save_carries(state, &saved));
  for (int i = 0; i < schedule->num_stages; i++) {
    if (run_stage(state, i) == TL_OK) continue;
    if (saved) copy_carries(state, saved, true);
    return tl_fail_within_step(env, schedule->stages[i].step);
  }
  state->steady = allocations == env->allocations ? hash : 0;
  return TL_OK;
}

/* A total has no frames before the flush: its first axis is then empty. */
static tl_code create_outputs(const tl_stream_state *state, tl_tensor **outputs) {
  const tl_schedule *schedule = state->schedule;
  tl_env *env = schedule->graph->env;
  for (int i = 0; i < schedule->program.num_fetches; i++) {
    int flow = tl_flow_of(schedule->program.fetches[i]);
    int axis = schedule->flows[flow].axis;
    tl_fact shape = state->chunks[flow];
    int64_t frames = new_frames(state, flow);
    if (axis >= 0 || !frames) {
      shape.dims[TL_MAX(axis, 0)] = frames;
      shape.rank = TL_MAX(shape.rank, 1);
    }
    outputs[i] = tl_tensor_create(env, shape.dtype, shape.rank, shape.dims);
    if (!outputs[i]) return env->code;
  }
  return TL_OK;
}

static void commit(tl_stream_state *state, tl_tensor **outputs) {
  const tl_schedule *schedule = state->schedule;
  for (int i = 0; i < schedule->program.num_fetches; i++) {
    int flow = tl_flow_of(schedule->program.fetches[i]);
    const tl_tensor *made = state->finals[flow] ? state->finals[flow] : &state->chunks[flow];
    tl_tensor *output = outputs[i];
    if (output->size) tl_copy(output->data, made->data, tl_tensor_bytes(output));
  }
  for (int i = 0; i < schedule->num_lanes; i++) {
    tl_passage *passage = &state->passages[i];
    tl_queue *queue = &passage->queue;
    queue->start += queue->count + passage->added - passage->kept;
    queue->count = passage->kept;
    if (!queue->count) queue->start = 0;
  }
  memcpy(state->totals, state->next, (size_t)schedule->num_flows * sizeof(int64_t));
}

tl_code tl_stream_advance(tl_stream_state *state, tl_tensor *const *chunks, tl_tensor **outputs) {
  const tl_schedule *schedule = state->schedule;
  tl_env *env = schedule->graph->env;
  int num_outputs = schedule->program.num_fetches;
  for (int i = 0; i < schedule->request.num_streamed; i++) {
    int axis = schedule->flows[i].axis;
    int64_t frames = chunks ? chunks[i]->dims[axis] : 0;
    set_frames(&state->chunks[i], axis, frames)->data = chunks ? chunks[i]->data : state;
    state->next[i] = state->totals[i] + frames;
  }
  tl_count_frames(schedule, state->next, !chunks);
  for (int i = 0; i < num_outputs; i++) outputs[i] = NULL;
  size_t mark = tl_scratch_mark(env);
  uint64_t hash = ((uint64_t)env->scratch.capacity << 32 | mark) + !chunks + 1;
  tl_code code = prepare_lanes(state, !chunks, &hash);
  if (code == TL_OK) code = create_outputs(state, outputs);
  if (code == TL_OK) code = run_stages(state, hash);
  if (code == TL_OK) {
    commit(state, outputs);
    state->started = true;
    state->ended = !chunks;
  }
  for (int i = 0; code != TL_OK && i < num_outputs; i++) tl_tensor_release(env, outputs[i]);
  for (int i = 0; !chunks && i < schedule->num_flows; i++) {
    tl_tensor_release(env, state->finals[i]);
    state->finals[i] = NULL;
  }
  tl_scratch_rewind(env, mark);
  return code;
}
