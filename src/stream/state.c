#include "stream/state.h"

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
    TL_FOR_EACH_LANE(stage, lane) {
      bytes += state->cells[lane->cell].queue.count * lane->flow->rows * lane->flow->bytes;
    }
  }
  return bytes;
}
