/* Quantiles of the last axis. */
#include "distributions/kernels/merge_sort.h"
#include "distributions/kernels/select.h"
#include "ops/reducing.h"
#include "ops/timing.h"

/* The axes of `q`, then all but the last of the input. */
static tl_code quantile_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_fact *q = call->in[1];
  TL_TRY(tl_require_rank(call, input, 1));
  if (!tl_has_rank(input) || !tl_has_rank(q)) return TL_OK;
  TL_TRY(tl_set_rank(call, call->out[0], q->rank + input->rank - 1));
  TL_TRY(tl_unify_run(call, q, 0, call->out[0], 0, q->rank));
  return tl_unify_run(call, input, 0, call->out[0], q->rank, input->rank - 1);
}

static tl_code quantile_eval(tl_call *call) {
  tl_tensor *input = call->in[0];
  tl_around shape = tl_around_axis(input, input->rank - 1);
  const double *fractions = call->in[1]->data;
  size_t count = call->in[1]->size;
  for (size_t i = 0; i < count; i++) TL_TRY(tl_check_fraction(call, "q", fractions[i]));
  tl_threads *threads = shape.outer > 1 ? call->env->threads : NULL;
  tl_ranked *room = tl_room(call, count, 2 * sizeof *room);
  double *rising = tl_room(call, count, sizeof *rising);
  tl_quantiles job = {.wide = input->dtype == TL_FLOAT64,
                      .skips_nan = call->attrs[0].integer,
                      .in = tl_elements_as(call, input, tl_wide_dtype(input->dtype)),
                      .rows = shape.outer,
                      .length = shape.length,
                      .fractions = fractions,
                      .rising = rising,
                      .count = count,
                      .out = tl_staging(call, call->out[0], TL_FLOAT64),
                      .workspace = tl_worker_scratch(
                          call->env, threads, ((uint64_t)shape.length + count) * sizeof(double))};
  TL_TRY_ALLOC(room && rising && job.in && job.out && job.workspace);
  const tl_ranked *order = tl_merge_sort(room, TL_FLOAT64, fractions, count, false);
  for (size_t i = 0; i < count; i++) rising[i] = fractions[order[i].place];
  tl_find_quantiles(threads, &job);
  tl_unstage(call->out[0], job.out, TL_FLOAT64);
  return TL_OK;
}

const tl_op_def tl_quantile_ops[] = {
    {
        .name = "Quantile",
        .inputs = {"input|q", {TL_T, TL_FLOAT64}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_ATTRS({"skip_nan", TL_ATTR_BOOL, .optional = true}),
        .types = {{"T", TL_FLOATS}},
        .flags = TL_OP_OURS,
        .shape = quantile_shape,
        .time = tl_time_by_shape,
        .eval = quantile_eval,
    },
    {0},
};
