#include "streams/stream/state.h"

tl_stream_state *tl_stream_state_new(tl_schedule *schedule) {
  if (!schedule) return NULL;
  size_t bytes = sizeof(tl_stream_state) + (size_t)schedule->num_cells * sizeof(tl_stream_cell);
  tl_stream_state *state = tl_alloc_zeroed(schedule->program.env, bytes);
  if (!state) {
    tl_schedule_release(schedule);
    return NULL;
  }
  state->schedule = schedule;
  for (int i = 0; i < schedule->num_cells; i++) state->cells[i].total = TL_TOO_SHORT;
  return state;
}

void tl_stream_state_delete(tl_stream_state *state) {
  if (!state) return;
  tl_schedule *schedule = state->schedule;
  tl_env *env = schedule->program.env;
  for (int i = 0; i < schedule->num_cells; i++) {
    tl_free(env, state->cells[i].carry.state);
    tl_free(env, state->cells[i].queue.data);
  }
  tl_free(env, state);
  tl_schedule_release(schedule);
}

size_t tl_stream_state_size(const tl_stream_state *state) {
  size_t bytes = 0;
  TL_FOR_EACH_STAGE(state->schedule, stage) {
    bytes += state->cells[stage->cell].carry.bytes;
    TL_FOR_EACH_STAGE_INPUT(stage, operand) {
      bytes += state->cells[operand->cell].queue.count * operand->flow->rows * operand->flow->bytes;
    }
  }
  return bytes;
}

size_t tl_stream_state_memory(const tl_stream_state *state) {
  if (!state) return 0;
  size_t bytes = tl_allocated_size(state) + tl_schedule_share(state->schedule);
  for (int i = 0; i < state->schedule->num_cells; i++) {
    bytes += state->cells[i].carry.bytes + tl_allocated_size(state->cells[i].queue.data);
  }
  return bytes;
}

void tl_archive_write_state(const tl_archive *archive, const tl_stream_state *state) {
  TL_TRANSFER(archive, state->ended);
  TL_FOR_EACH_STAGE(state->schedule, stage) {
    const tl_stream_cell *cell = &state->cells[stage->cell];
    TL_TRANSFER(archive, cell->total);
    TL_TRANSFER(archive, cell->carry);
    if (cell->carry.state) archive->transfer(cell->carry.state, cell->carry.bytes);
    TL_FOR_EACH_STAGE_INPUT(stage, operand) {
      const tl_queue *queue = &state->cells[operand->cell].queue;
      TL_TRANSFER(archive, queue->count);
      tl_queue_transfer(archive, queue, operand->flow);
    }
  }
}

tl_code tl_archive_read_state(const tl_archive *archive, tl_stream_state *state) {
  state->started = true;
  TL_TRANSFER(archive, state->ended);
  TL_FOR_EACH_STAGE(state->schedule, stage) {
    tl_stream_cell *cell = &state->cells[stage->cell];
    TL_TRANSFER(archive, cell->total);
    TL_TRANSFER(archive, cell->carry);
    if (cell->carry.state) {
      cell->carry.state = tl_alloc(archive->env, (uint64_t)cell->carry.bytes + TL_OVERREAD);
      TL_TRY_ALLOC(cell->carry.state);
      archive->transfer(cell->carry.state, cell->carry.bytes);
    }
    TL_FOR_EACH_STAGE_INPUT(stage, operand) {
      tl_queue *queue = &state->cells[operand->cell].queue;
      size_t count = 0;
      TL_TRANSFER(archive, count);
      if (count) TL_TRY(tl_queue_reserve(archive->env, queue, operand->flow, count));
      queue->count = count;
      tl_queue_transfer(archive, queue, operand->flow);
    }
  }
  return TL_OK;
}
