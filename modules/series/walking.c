#include "series/walking.h"

tl_walk tl_walk_of(const tl_call *call, int other) {
  int axis = tl_given_axis(call, 1, 0);
  const tl_tensor *output = call->out[0];
  return (tl_walk){.wide = call->types[0] == TL_FLOAT64,
                   .shape = tl_around_axis(call->in[0], axis),
                   .results = output ? (size_t)output->dims[axis] : 0,
                   .in = call->in[0]->data,
                   .other = call->in[other]->data,
                   .out = output ? output->data : NULL,
                   .whole = !call->carry};
}

tl_code tl_time_walks_with(tl_call *call, tl_timing *timing, uint32_t together) {
  if (!(together >> timing->input & 1) || !call->in[1]->data)
    return tl_time_not_local(call, timing);
  if (tl_time_is_among(call, timing, call->in[1])) timing->kind = TL_TIME_CARRIED;
  timing->together = together;
  return TL_OK;
}
