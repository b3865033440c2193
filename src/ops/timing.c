#include "ops/timing.h"

tl_code tl_time_by_shape(tl_call *call, tl_timing *timing) { return TL_OK; }

tl_code tl_time_not_local(const tl_call *call, const tl_timing *timing) {
  return tl_reject(call, "it is not local in time, which is axis %d of %s", timing->axis,
                   tl_shape_phrase(call->in[timing->input]).text);
}

static tl_code refuse_last(const tl_call *call, const tl_timing *timing, int count) {
  bool among = timing->axis >= call->in[timing->input]->rank - count;
  return among ? tl_time_not_local(call, timing) : TL_OK;
}

tl_code tl_time_not_last(tl_call *call, tl_timing *timing) { return refuse_last(call, timing, 1); }

tl_code tl_time_not_last_two(tl_call *call, tl_timing *timing) {
  return refuse_last(call, timing, 2);
}

bool tl_time_is_among(const tl_call *call, const tl_timing *timing, const tl_fact *axes) {
  bool among = !axes->data;
  for (size_t i = 0; !among && i < axes->size; i++) {
    tl_dim axis = tl_item(axes, i);
    among = axis == timing->axis || axis == timing->axis - call->in[timing->input]->rank;
  }
  return among;
}

tl_code tl_time_not_among(const tl_call *call, const tl_timing *timing, const tl_fact *axes) {
  return tl_time_is_among(call, timing, axes) ? tl_time_not_local(call, timing) : TL_OK;
}

tl_code tl_time_walks(tl_call *call, tl_timing *timing) {
  if (timing->input || !call->in[1]->data) return tl_time_not_local(call, timing);
  if (tl_time_is_among(call, timing, call->in[1])) timing->kind = TL_TIME_CARRIED;
  return TL_OK;
}
