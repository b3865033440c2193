/* Follows time through a Reshape. The elements of a flow are rows of frames. They stay in order, so
 * a frame may become several, or several one; and axes before time may be merged into it, as when a
 * dense layer makes one matrix of a batch of sequences. */
#include "streams/stream/schedule.h"

typedef struct grouping {
  int axis;
  tl_dim merged, up, stride;
} grouping;

/* 0 unless `part` goes into `whole` a known number of times. */
static tl_dim times_in(tl_dim whole, tl_dim part) {
  if (whole == part && whole != TL_UNKNOWN) return 1;
  bool known = tl_is_constant(whole) && tl_is_constant(part) && part > 0;
  return known && whole % part == 0 ? whole / part : 0;
}

static tl_dim product_after(const tl_fact *fact, int axis) {
  return tl_dim_product(fact->rank - axis - 1, fact->dims + axis + 1);
}

/* False if time cannot be that axis of the output. */
static bool try_axis(const tl_call *call, const tl_flow *flow, grouping *it) {
  const tl_fact *input = call->in[0];
  const tl_fact *output = call->out[0];
  tl_dim given = input->dims[flow->axis];
  tl_dim made = output->dims[it->axis];
  tl_dim rows = tl_dim_mul(tl_dim_product(flow->axis, input->dims), (tl_dim)flow->merged);
  tl_dim frame = product_after(input, flow->axis);
  tl_dim new_frame = product_after(output, it->axis);
  it->merged = times_in(rows, tl_dim_product(it->axis, output->dims));
  it->up = times_in(frame, new_frame);
  it->stride = it->up ? 1 : times_in(new_frame, frame);
  it->up = TL_MAX(it->up, 1);
  if (!it->merged || !it->stride || (made == 1 && given != 1)) return false;
  /* A size that is spelled out must be right for every length. */
  tl_dim expected = tl_dim_div(tl_dim_mul(given, tl_dim_mul(it->up, it->merged)),
                               tl_dim_mul(it->stride, (tl_dim)flow->merged));
  return made == expected && made != TL_UNKNOWN;
}

/* Only with a declared length is there a choice. The least change is the likeliest. */
static int cost_of(const grouping *it) {
  return (it->merged > 1) + 2 * (it->up > 1) + 4 * (it->stride > 1);
}

tl_code tl_regroup(const tl_call *call, tl_stage *stage, tl_stage_input *operand) {
  grouping best = {-1};
  for (grouping it = {0}; it.axis < call->out[0]->rank; it.axis++) {
    if (!try_axis(call, operand->flow, &it)) continue;
    if (best.axis < 0 || cost_of(&it) < cost_of(&best)) best = it;
  }
  tl_timing *timing = &operand->timing;
  if (best.axis < 0) {
    return tl_reject(call, "%s does not keep time, which is axis %d of %s, in order on one axis",
                     tl_shape_phrase(call->out[0]).text, timing->axis,
                     tl_shape_phrase(call->in[0]).text);
  }
  timing->out_axis = best.axis;
  timing->up = best.up;
  timing->span = timing->stride = best.stride;
  stage->merged = (size_t)best.merged;
  return TL_OK;
}
