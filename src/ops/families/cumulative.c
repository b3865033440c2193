/* Running sums and products. */
#include "kernels/cast.h"
#include "kernels/fill.h"
#include "kernels/reduction/cumulate.h"
#include "ops/reducing.h"
#include "ops/timing.h"

enum { EXCLUSIVE, REVERSE };

typedef struct running_state {
  uint64_t frames;
  _Alignas(8) char latest[];
} running_state;

static tl_code cumulative_time(tl_call *call, tl_timing *timing) {
  return call->attrs[REVERSE].integer ? tl_time_not_among(call, timing, call->in[1])
                                      : tl_time_walks(call, timing);
}

static tl_code cumulative_eval(tl_call *call) {
  static const double starts[] = {[TL_RUNNING_PRODUCT] = 1};
  tl_tensor *input = call->in[0];
  tl_tensor *output = call->out[0];
  tl_cumulation job = {call->def->variant, tl_wide_dtype(input->dtype),
                       call->attrs[EXCLUSIVE].integer, call->attrs[REVERSE].integer};
  job.shape = tl_around_axis(input, tl_given_axis(call, 1, 0));
  job.in = tl_elements_as(call, input, job.dtype);
  job.out = tl_staging(call, output, job.dtype);
  /* Unsigned integers wrap as signed ones do. */
  if (tl_dtype_in(job.dtype, TL_UNSIGNED)) job.dtype -= TL_UINT8 - TL_INT8;
  size_t series = job.shape.outer * job.shape.inner;
  tl_dtype held = tl_cumulation_state(&job);
  running_state *state = tl_carried_state(call, sizeof *state + (uint64_t)series * tl_width(held));
  TL_TRY_ALLOC(job.in && job.out && state);
  if (!state->frames) {
    double start[2];
    tl_cast(start, held, &starts[job.kind], TL_FLOAT64, 1);
    tl_fill(state->latest, series, tl_width(held), start);
  }
  state->frames += job.shape.length;
  job.state = state->latest;
  tl_cumulate(call->env->threads, &job);
  tl_unstage(output, job.out, job.dtype);
  return TL_OK;
}

static const tl_attr_def directions[] = {{"exclusive", TL_ATTR_BOOL, .optional = true},
                                         {"reverse", TL_ATTR_BOOL, .optional = true},
                                         {0}};

#define CUMULATIVE(op_name, kind)                                                                  \
  {.name = (op_name),                                                                              \
   .inputs = {"x|axis", {TL_T, TL_U}},                                                             \
   .outputs = {"out", {TL_T}},                                                                     \
   .attrs = directions,                                                                            \
   .types = {{"T", TL_NUMBERS}, TL_INDEX_TYPE("Tidx")},                                            \
   .variant = (kind),                                                                              \
   .shape = tl_shape_along_axis,                                                                   \
   .time = cumulative_time,                                                                        \
   .eval = cumulative_eval}

const tl_op_def tl_cumulative_ops[] = {
    CUMULATIVE("Cumsum", TL_RUNNING_SUM),
    CUMULATIVE("Cumprod", TL_RUNNING_PRODUCT),
    {0},
};
