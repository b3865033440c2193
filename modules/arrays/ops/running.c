/* Running extremes, and unwrapping phases. */
#include "arrays/kernels/running.h"

#include "ops/reducing.h"
#include "ops/timing.h"

enum { CUMMAX, CUMMIN, UNWRAP };
enum { PERIOD = 2, DISCONTINUITY };

typedef struct walk_state {
  bool has_started;
  _Alignas(8) char series[];
} walk_state;

/* One that the kernels take, and that keeps the order of the values. */
static tl_dtype working_dtype(tl_dtype dtype) {
  return dtype == TL_UINT32 ? TL_INT64 : tl_wide_dtype(dtype);
}

static tl_code running_eval(tl_call *call) {
  bool unwraps = call->def->variant == UNWRAP;
  double period = unwraps ? *(const double *)call->in[PERIOD]->data : 1;
  if (!(period > 0)) return tl_reject(call, "the period must be above 0, not %g", period);
  tl_running job = {tl_around_axis(call->in[0], tl_given_axis(call, 1, 0)),
                    working_dtype(call->types[0])};
  uint64_t series = (uint64_t)job.shape.outer * job.shape.inner;
  walk_state *state = tl_carried_state(
      call, sizeof *state + series * (unwraps ? sizeof(tl_unwrapping) : tl_width(job.dtype)));
  job.in = tl_elements_as(call, call->in[0], job.dtype);
  job.out = tl_staging(call, call->out[0], job.dtype);
  TL_TRY_ALLOC(state && job.in && job.out);
  job.is_first = !state->has_started;
  job.state = state->series;
  state->has_started = true;
  if (unwraps) {
    tl_unwrap(&job, period, *(const double *)call->in[DISCONTINUITY]->data);
  } else {
    tl_running_extreme(&job, call->def->variant == CUMMAX);
  }
  tl_unstage(call->out[0], job.out, job.dtype);
  return TL_OK;
}

#define WALK(op_name, kind, dtypes)                                                                \
  .name = (op_name), .outputs = {"out", {TL_T}}, .types = {{"T", (dtypes)}}, .flags = TL_OP_OURS,  \
  .variant = (kind), .shape = tl_shape_along_axis, .time = tl_time_walks, .eval = running_eval

const tl_op_def tl_running_ops[] = {
    {WALK("Cummax", CUMMAX, TL_REALS | TL_SET(TL_BOOL)), .inputs = {"x|axis", {TL_T, TL_INT32}}},
    {WALK("Cummin", CUMMIN, TL_REALS | TL_SET(TL_BOOL)), .inputs = {"x|axis", {TL_T, TL_INT32}}},
    {WALK("Unwrap", UNWRAP, TL_FLOATS), .shape_signature = "* * [] []",
     .inputs = {"x|axis|period|discontinuity", {TL_T, TL_INT32, TL_FLOAT64, TL_FLOAT64}}},
    {0},
};
