/* Running sums and products. */
#include "kernels/cast.h"
#include "kernels/fill.h"
#include "kernels/statistics/cumulate.h"
#include "ops/along.h"
#include "ops/timing.h"

enum { EXCLUSIVE, REVERSE };

typedef struct running_state {
  uint64_t frames;
  _Alignas(8) char totals[];
} running_state;

/* The dtype that there are loops for. Signed and unsigned integers wrap alike. */
static tl_dtype working_dtype(tl_dtype dtype, bool multiplies) {
  if (dtype == TL_FLOAT16) return TL_FLOAT32;
  if (tl_dtype_in(dtype, TL_INTEGERS))
    return multiplies || tl_width(dtype) == 8 ? TL_INT64 : TL_INT32;
  return multiplies && dtype == TL_COMPLEX64 ? TL_COMPLEX128 : dtype;
}

static tl_code cumulative_eval(tl_call *call) {
  tl_tensor *input = call->in[0];
  tl_tensor *output = call->out[0];
  bool multiplies = call->def->variant == TL_REDUCE_PROD;
  int axis;
  TL_TRY(tl_read_along(call, &axis));
  tl_dtype working = working_dtype(input->dtype, multiplies);
  tl_cumulation job = {.dtype = multiplies ? working : tl_part_dtype(working),
                       .multiplies = multiplies,
                       .exclusive = call->attrs[EXCLUSIVE].integer,
                       .reverse = call->attrs[REVERSE].integer,
                       .shape = tl_around_axis(input, axis),
                       .in = input->data,
                       .out = output->data};
  if (job.dtype != working) job.shape.inner *= 2;
  if (tl_width(working) != tl_width(input->dtype)) {
    job.in = job.out = (void *)tl_elements_as(call, input, working);
  }
  size_t series = job.shape.outer * job.shape.inner;
  tl_dtype total = tl_cumulation_total(job.dtype);
  running_state *state = tl_carried_state(call, sizeof *state + (uint64_t)series * tl_width(total));
  TL_TRY_ALLOC(job.in && state);
  if (multiplies && !state->frames) {
    double one[2];
    tl_cast(one, total, &multiplies, TL_BOOL, 1);
    tl_fill(state->totals, series, tl_width(total), one);
  }
  state->frames += job.shape.length;
  job.totals = state->totals;
  tl_cumulate(call->env->threads, &job);
  tl_unstage(output, job.out, working);
  return TL_OK;
}

static tl_code cumulative_time(tl_call *call, tl_timing *timing) {
  return call->attrs[REVERSE].integer ? tl_time_not_among(call, timing, call->in[1])
                                      : tl_time_walks(call, timing);
}

#define CUMULATIVE(op_name, how)                                                                   \
  {.name = (op_name),                                                                              \
   .inputs = TL_ARGS({"x", TL_T}, {"axis", TL_U}),                                                 \
   .outputs = TL_ARGS({"out", TL_T}),                                                              \
   .attrs = TL_ATTRS({"exclusive", TL_ATTR_BOOL, .optional = true},                                \
                     {"reverse", TL_ATTR_BOOL, .optional = true}),                                 \
   .types = {{"T", TL_NUMBERS}, {"Tidx", TL_INDICES, TL_INT32}},                                   \
   .variant = (how),                                                                               \
   .shape = tl_shape_along_axis,                                                                   \
   .time = cumulative_time,                                                                        \
   .eval = cumulative_eval}

const tl_op_def tl_cumulative_ops[] = {
    CUMULATIVE("Cumsum", TL_REDUCE_SUM),
    CUMULATIVE("Cumprod", TL_REDUCE_PROD),
    {0},
};
