/* How many frames each flow has had follows from the totals of the inputs alone, however they were
 * cut into chunks. */
#include "streams/stream/schedule.h"

int64_t tl_frames_of(const tl_timing *timing, int64_t total, bool ended) {
  if (total == TL_TOO_SHORT) return total;
  if (timing->up != 1) total = tl_dim_mul(total, timing->up);
  if (total < timing->least) return TL_TOO_SHORT;
  if (tl_is_total(timing->kind)) return ended;
  int64_t stride = timing->stride;
  int64_t spare = total + timing->before - timing->span;
  int64_t padded = spare + timing->after;
  bool only_padding = timing->needs_input && !total && padded >= 0;
  if (timing->must_fit && (padded + 2 * stride <= 0 || only_padding)) return TL_TOO_SHORT;
  if (ended && timing->covers) {
    spare = total - 1;
  } else if (ended || timing->after < 0) {
    spare = padded;
  }
  if (spare < 0) return 0;
  return TL_MIN((stride == 1 ? spare : spare / stride) + 1, timing->limit);
}

/* Stage inputs of one input can differ in length only because it is short, as x[2:] padded by 2 and
 * x do for one frame. A run would fail there, so their join waits. */
void tl_count_frames(tl_stage *stage, bool ended) {
  stage->starved = false;
  stage->if_ended = stage->total;
  bool uneven = false;
  TL_FOR_EACH_STAGE_INPUT(stage, operand) {
    const tl_timing *timing = &operand->timing;
    const tl_stage *from = operand->flow->stage;
    int64_t total = tl_frames_of(timing, from->total, ended);
    int64_t if_ended = tl_frames_of(timing, from->if_ended, true);
    /* An end that is cut off may be of padding, and then no frame need wait for it. */
    if (timing->after < 0 && timing->kind == TL_TIME_LOCAL && total >= 0) {
      tl_timing uncut = *timing;
      uncut.after = 0;
      total = TL_MAX(total, TL_MIN(tl_frames_of(&uncut, from->total, ended), if_ended));
    }
    stage->starved |=
        from->starved || if_ended < (timing->limit == TL_DIM_LIMIT ? 1 : timing->limit);
    if (operand == stage->stage_inputs || total < stage->total) stage->total = total;
    if (operand == stage->stage_inputs) stage->if_ended = if_ended;
    if (operand == stage->stage_inputs || from->total < stage->taken) stage->taken = from->total;
    uneven |= if_ended != stage->if_ended;
  }
  if (uneven && stage->starved && stage->source) {
    stage->total = stage->if_ended = stage->taken = TL_TOO_SHORT;
  }
}

int64_t tl_same_padding(const tl_timing *timing, int64_t length) {
  int64_t in_last_stride = (length + timing->stride - 1) % timing->stride + 1;
  return TL_MAX(timing->span - in_last_stride, 0) / 2;
}

int64_t tl_delay_of(const tl_schedule *schedule, const tl_stage *last) {
  enum { DELAY_BITS = 52 };
  int64_t delay = 0;
  for (int bit = DELAY_BITS; bit--;) {
    int64_t longer = delay | (int64_t)1 << bit;
    TL_FOR_EACH_STAGE(schedule, stage) {
      stage->total = longer;
      tl_count_frames(stage, false);
    }
    if (last->total > 0) continue;
    if (bit == DELAY_BITS - 1) return -1;
    delay = longer;
  }
  return delay;
}
