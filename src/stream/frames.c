/* How many frames each flow has had follows from the totals of the inputs alone, however they were
 * cut into chunks. */
#include "stream/schedule.h"

int64_t tl_frames_of(const tl_timing *timing, int64_t total, bool ended) {
  if (total == TL_TOO_SHORT) return total;
  if (timing->kind == TL_TIME_TOTAL) return ended;
  int64_t stride = timing->stride;
  int64_t spare = total + timing->before - timing->span;
  if (timing->must_fit && spare + timing->after + 2 * stride <= 0) return TL_TOO_SHORT;
  if (ended && timing->covers) {
    spare = total - 1;
  } else if (ended || timing->after < 0) {
    spare += timing->after;
  }
  if (spare < 0) return 0;
  return TL_MIN((stride == 1 ? spare : spare / stride) + 1, timing->limit);
}

void tl_count_stage(const tl_stage *stage, int64_t *totals, bool ended) {
  const tl_step *step = stage->step;
  int64_t frames = stage->num_lanes ? INT64_MAX : ended;
  for (int i = 0; i < stage->num_lanes; i++) {
    const tl_lane *lane = &stage->lanes[i];
    int64_t ready = tl_frames_of(&lane->timing, totals[lane->flow], ended);
    frames = TL_MIN(frames, ready);
  }
  for (int i = 0; !stage->num_lanes && i < step->num_inputs; i++) {
    const tl_value *input = step->inputs[i];
    if (!input->tensor) frames = TL_MIN(frames, totals[tl_flow_of(input)]);
  }
  for (int i = 0; i < step->num_outputs; i++) totals[stage->flow + i] = frames;
  if (!step->num_outputs) totals[stage->flow] = frames;
}

void tl_count_frames(const tl_schedule *schedule, int64_t *totals, bool ended) {
  for (int i = 0; i < schedule->num_stages; i++)
    tl_count_stage(&schedule->stages[i], totals, ended);
}

int64_t tl_same_padding(const tl_timing *timing, int64_t length) {
  int64_t in_last_stride = (length + timing->stride - 1) % timing->stride + 1;
  return TL_MAX(timing->span - in_last_stride, 0) / 2;
}

int64_t tl_delay_of(const tl_schedule *schedule, int flow, int64_t *totals) {
  enum { DELAY_BITS = 52 };
  int64_t delay = 0;
  for (int bit = DELAY_BITS; bit--;) {
    int64_t longer = delay | (int64_t)1 << bit;
    for (int i = 0; i < schedule->request.num_streamed; i++) totals[i] = longer;
    tl_count_frames(schedule, totals, false);
    if (totals[flow] > 0) continue;
    if (bit == DELAY_BITS - 1) return -1;
    delay = longer;
  }
  return delay;
}
