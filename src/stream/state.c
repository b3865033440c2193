#include "stream/state.h"

#include <string.h>

tl_code tl_stream_state_new(tl_schedule *schedule, tl_stream_state **state) {
  uint64_t flows = (uint64_t)schedule->num_flows;
  uint64_t bytes = flows * (2 * sizeof(int64_t) + sizeof(tl_tensor) + sizeof(void *)) +
                   (uint64_t)schedule->num_lanes * sizeof(tl_passage) +
                   (uint64_t)schedule->num_stages * sizeof(tl_carry) +
                   (uint64_t)schedule->widest * sizeof(void *);
  tl_stream_state *made = tl_alloc_zeroed(schedule->graph->env, sizeof *made + bytes);
  if (!made) {
    tl_schedule_release(schedule);
    return TL_RESOURCE_EXHAUSTED;
  }
  made->schedule = schedule;
  made->totals = (int64_t *)(made + 1);
  made->next = made->totals + flows;
  made->chunks = (tl_tensor *)(made->next + flows);
  made->passages = (tl_passage *)(made->chunks + flows);
  made->carries = (tl_carry *)(made->passages + schedule->num_lanes);
  made->finals = (tl_tensor **)(made->carries + schedule->num_stages);
  made->arguments = made->finals + flows;
  for (int i = 0; i < schedule->num_flows; i++) {
    const tl_value *value = schedule->flows[i].value;
    if (value) memcpy(&made->chunks[i], &value->fact, offsetof(tl_fact, size));
    /* A plan may hold a header for a moment, and must not find itself the last to do so. */
    made->chunks[i].references = 2;
  }
  *state = made;
  return TL_OK;
}

void tl_stream_state_delete(tl_stream_state *state) {
  if (!state) return;
  tl_schedule *schedule = state->schedule;
  tl_env *env = schedule->graph->env;
  for (int i = 0; i < schedule->num_lanes; i++) tl_free(env, state->passages[i].queue.data);
  for (int i = 0; i < schedule->num_stages; i++) tl_free(env, state->carries[i].state);
  tl_free(env, state);
  tl_schedule_release(schedule);
}

void tl_stream_state_reset(tl_stream_state *state) {
  const tl_schedule *schedule = state->schedule;
  state->started = state->ended = false;
  state->steady = 0;
  memset(state->totals, 0, (size_t)schedule->num_flows * sizeof(int64_t));
  for (int i = 0; i < schedule->num_lanes; i++) state->passages[i].queue.count = 0;
  for (int i = 0; i < schedule->num_stages; i++) {
    tl_free(schedule->graph->env, state->carries[i].state);
    state->carries[i] = (tl_carry){0};
  }
}

size_t tl_stream_state_size(const tl_stream_state *state) {
  const tl_schedule *schedule = state->schedule;
  size_t bytes = 0;
  for (int i = 0; i < schedule->num_lanes; i++) {
    const tl_flow *flow = &schedule->flows[schedule->lanes[i].flow];
    bytes += state->passages[i].queue.count * flow->rows * flow->bytes;
  }
  for (int i = 0; i < schedule->num_stages; i++) bytes += state->carries[i].bytes;
  return bytes;
}
