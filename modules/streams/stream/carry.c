/* Kernels change their carried state in place, and a push that fails must leave it as it was. So a
 * stage has a checkpoint, which is a copy of an earlier state, and a log of the frames since. After
 * an error the checkpoint becomes the state, and the next push first runs the kernel on the log.
 * A new checkpoint is taken when the log would be half as large as the state, so a push costs time
 * in proportion to its chunk, however large the state is. */
#include "kernels/fill.h"
#include "streams/stream/state.h"

/* A state this small is copied faster than a chunk is logged. */
enum { LARGEST_UNLOGGED_BYTES = 4 << 10 };

static tl_queue *log_of(const tl_stream_state *state, const tl_stage_input *operand) {
  return &state->inputs[operand->cell].log;
}

static tl_code take_checkpoint(tl_env *env, tl_stage_cell *cell) {
  tl_carry *checkpoint = &cell->checkpoint;
  size_t bytes = cell->carry.bytes;
  if (checkpoint->bytes != bytes) {
    tl_free(env, checkpoint->state);
    *checkpoint = (tl_carry){bytes ? tl_alloc(env, (uint64_t)bytes + TL_OVERREAD) : NULL};
    TL_TRY_ALLOC(checkpoint->state || !bytes);
    checkpoint->bytes = bytes;
  }
  tl_copy(checkpoint->state, cell->carry.state, bytes);
  cell->has_checkpoint = true;
  return TL_OK;
}

/* The results were given the first time, and are dropped. */
static tl_code replay(const tl_stream_state *state, const tl_stage *stage) {
  tl_call *call = stage->step->call;
  const tl_stage_input *first = stage->stage_inputs;
  size_t frames = log_of(state, first)->count;
  size_t count = (size_t)call->num_inputs;
  tl_tensor **given = (tl_tensor **)tl_scratch(call->env, count * sizeof *given);
  tl_tensor *logged = tl_scratch(call->env, count * sizeof *logged);
  TL_TRY_ALLOC(given && logged);
  memcpy((void *)given, (void *)call->in, count * sizeof *given);
  TL_FOR_EACH_STAGE_INPUT(stage, operand) {
    tl_tensor *header = call->in[operand->timing.input] = logged++;
    *header = operand->flow->chunk;
    tl_set_frames(header, operand->flow, frames);
    header->data = tl_queue_read(call->env, log_of(state, operand), operand->flow, 0, frames);
    TL_TRY_ALLOC(header->data);
  }
  int64_t end = stage->taken - (int64_t)first->read;
  int64_t made = TL_MAX(tl_frames_of(&first->timing, end, false), 0) -
                 TL_MAX(tl_frames_of(&first->timing, end - (int64_t)frames, false), 0);
  tl_code code = tl_run_kernel(stage, (size_t)made);
  tl_drop_chunks(call->env, stage);
  memcpy((void *)call->in, (void *)given, count * sizeof *given);
  return code;
}

/* How many frames the logs may hold. Those of a reduction would round differently if replayed. */
static size_t longest_log(const tl_stage *stage, const tl_stage_cell *cell) {
  if (cell->checkpoint.bytes <= LARGEST_UNLOGGED_BYTES || stage->kind == TL_TIME_TOTAL) return 0;
  uint64_t frame = 1;
  TL_FOR_EACH_STAGE_INPUT(stage, operand) frame += operand->flow->rows * operand->flow->bytes;
  return (size_t)(cell->checkpoint.bytes / 2 / frame);
}

static tl_code log_frames(const tl_stream_state *state, tl_stage *stage, size_t longest) {
  const tl_call *call = stage->step->call;
  TL_FOR_EACH_STAGE_INPUT(stage, operand) {
    tl_queue *log = log_of(state, operand);
    /* All at once, so that memory is level from the start. */
    TL_TRY(tl_queue_reserve(call->env, log, operand->flow, longest - log->count));
    tl_queue_write(log, operand->flow, call->in[operand->timing.input]->data, operand->read);
  }
  return TL_OK;
}

tl_code tl_run_carried(tl_stream_state *state, tl_stage *stage, bool ending) {
  tl_stage_cell *cell = &state->cells[stage->cell];
  tl_call *call = stage->step->call;
  if (!cell->has_checkpoint) TL_TRY(take_checkpoint(call->env, cell));
  stage->ran = true;
  call->carry = &cell->carry;
  cell->carry.ended = false;
  if (cell->behind) TL_TRY(replay(state, stage));
  const tl_stage_input *first = stage->stage_inputs;
  size_t longest = ending ? 0 : longest_log(stage, cell);
  stage->logs = log_of(state, first)->count + first->read < longest;
  if (stage->logs) TL_TRY(log_frames(state, stage, longest));
  cell->carry.ended = ending;
  return tl_run_kernel(stage, stage->added);
}

void tl_keep_carried(tl_stream_state *state, const tl_stage *stage) {
  tl_env *env = state->schedule->program.env;
  tl_stage_cell *cell = &state->cells[stage->cell];
  cell->carried_bytes = cell->carry.bytes;
  cell->behind = false;
  cell->has_checkpoint = stage->logs;
  TL_FOR_EACH_STAGE_INPUT(stage, operand) {
    tl_queue *log = log_of(state, operand);
    if (stage->logs) {
      tl_queue_keep(env, log, operand->flow, operand->read, log->count + operand->read);
    } else if (cell->carry.bytes < cell->checkpoint.bytes) {
      tl_queue_free(env, log, operand->flow);
    } else if (log->count) {
      tl_queue_keep(env, log, operand->flow, 0, 0);
    }
  }
}

void tl_undo_carried(tl_stream_state *state, const tl_stage *stage) {
  tl_stage_cell *cell = &state->cells[stage->cell];
  tl_carry spoilt = cell->carry;
  cell->carry = cell->checkpoint;
  cell->checkpoint = spoilt;
  cell->has_checkpoint = false;
  cell->behind = log_of(state, stage->stage_inputs)->count;
}
