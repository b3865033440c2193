#include "streams/stream/state.h"

tl_stream_state *tl_stream_state_new(tl_schedule *schedule) {
  if (!schedule) return NULL;
  size_t bytes = sizeof(tl_stream_state) + (size_t)schedule->num_stages * sizeof(tl_stage_cell) +
                 (size_t)schedule->num_stage_inputs * sizeof(tl_input_cell);
  tl_stream_state *state = tl_alloc_zeroed(schedule->program.env, bytes);
  if (!state) {
    tl_schedule_release(schedule);
    return NULL;
  }
  state->schedule = schedule;
  state->inputs = (tl_input_cell *)(state->cells + schedule->num_stages);
  for (int i = 0; i < schedule->num_stages; i++) state->cells[i].total = TL_TOO_SHORT;
  return state;
}

void tl_stream_state_delete(tl_stream_state *state) {
  if (!state) return;
  tl_schedule *schedule = state->schedule;
  tl_env *env = schedule->program.env;
  TL_FOR_EACH_STAGE(schedule, stage) {
    tl_free(env, state->cells[stage->cell].carry.state);
    tl_free(env, state->cells[stage->cell].checkpoint.state);
    TL_FOR_EACH_STAGE_INPUT(stage, operand) {
      tl_queue_free(env, &state->inputs[operand->cell].queue, operand->flow);
      tl_queue_free(env, &state->inputs[operand->cell].log, operand->flow);
    }
  }
  tl_free(env, state);
  tl_schedule_release(schedule);
}

size_t tl_stream_state_size(const tl_stream_state *state) {
  size_t bytes = 0;
  TL_FOR_EACH_STAGE(state->schedule, stage) {
    bytes += state->cells[stage->cell].carried_bytes;
    TL_FOR_EACH_STAGE_INPUT(stage, operand) {
      bytes += tl_queue_bytes(&state->inputs[operand->cell].queue, operand->flow);
    }
  }
  return bytes;
}

static size_t memory_of(const tl_queue *queue, const tl_flow *flow) {
  size_t text = tl_queue_bytes(queue, flow) - queue->count * flow->rows * flow->bytes;
  return tl_allocated_size(queue->data) + text;
}

size_t tl_stream_state_memory(const tl_stream_state *state) {
  if (!state) return 0;
  size_t bytes = tl_allocated_size(state) + tl_schedule_share(state->schedule);
  TL_FOR_EACH_STAGE(state->schedule, stage) {
    bytes += state->cells[stage->cell].carry.bytes + state->cells[stage->cell].checkpoint.bytes;
    TL_FOR_EACH_STAGE_INPUT(stage, operand) {
      const tl_input_cell *input = &state->inputs[operand->cell];
      bytes += memory_of(&input->queue, operand->flow) + memory_of(&input->log, operand->flow);
    }
  }
  return bytes;
}

/* Checkpoints are left out, since the next push can take new ones. */
void tl_archive_write_state(const tl_archive *archive, const tl_stream_state *state) {
  TL_TRANSFER(archive, state->ended);
  TL_FOR_EACH_STAGE(state->schedule, stage) {
    const tl_stage_cell *cell = &state->cells[stage->cell];
    TL_TRANSFER(archive, *cell);
    if (cell->carry.state) archive->transfer(cell->carry.state, cell->carry.bytes);
    TL_FOR_EACH_STAGE_INPUT(stage, operand) {
      const tl_input_cell *input = &state->inputs[operand->cell];
      tl_archive_write_queue(archive, &input->queue, operand->flow);
      if (cell->behind) tl_archive_write_queue(archive, &input->log, operand->flow);
    }
  }
}

tl_code tl_archive_read_state(const tl_archive *archive, tl_stream_state *state) {
  state->started = true;
  TL_TRANSFER(archive, state->ended);
  TL_FOR_EACH_STAGE(state->schedule, stage) {
    tl_stage_cell *cell = &state->cells[stage->cell];
    TL_TRANSFER(archive, *cell);
    cell->checkpoint = (tl_carry){0};
    cell->has_checkpoint = false;
    if (cell->carry.state) {
      cell->carry.state = tl_alloc(archive->env, (uint64_t)cell->carry.bytes + TL_OVERREAD);
      TL_TRY_ALLOC(cell->carry.state);
      archive->transfer(cell->carry.state, cell->carry.bytes);
    }
    TL_FOR_EACH_STAGE_INPUT(stage, operand) {
      tl_input_cell *input = &state->inputs[operand->cell];
      TL_TRY(tl_archive_read_queue(archive, &input->queue, operand->flow));
      if (cell->behind) TL_TRY(tl_archive_read_queue(archive, &input->log, operand->flow));
    }
  }
  return TL_OK;
}
