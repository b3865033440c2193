/* LRN: local response normalization, across the channels. */
#include "networks/kernels/local_response.h"

#include "ops/eval.h"
#include "ops/timing.h"

enum { DEPTH_RADIUS, BIAS, ALPHA, BETA };

static tl_code lrn_shape(tl_call *call) {
  return tl_require_least(call, "'depth_radius'", call->attrs[DEPTH_RADIUS].integer, 0);
}

static tl_code lrn_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  tl_dim channels = input->dims[3];
  tl_local_response job = {
      .type = tl_wide_dtype(input->dtype),
      .pixels = tl_extent(input, 0, 3),
      .channels = (size_t)channels,
      .radius = (size_t)TL_MIN(call->attrs[DEPTH_RADIUS].integer, channels - 1),
      .bias = call->attrs[BIAS].real,
      .alpha = call->attrs[ALPHA].real,
      .beta = call->attrs[BETA].real,
  };
  tl_threads *threads = call->env->threads;
  job.in = tl_elements_as(call, input, job.type);
  job.out = tl_staging(call, call->out[0], job.type);
  job.scratch = tl_worker_scratch(call->env, threads, tl_local_response_scratch_bytes(&job));
  TL_TRY_ALLOC(job.in && job.out && job.scratch);
  tl_normalize_locally(threads, &job);
  tl_unstage(call->out[0], job.out, job.type);
  return TL_OK;
}

const tl_op_def tl_local_response_ops[] = {
    {
        .name = "LRN",
        .inputs = {"input", {TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_ATTRS({"depth_radius", TL_ATTR_INT, .optional = true, .number = 5},
                          {"bias", TL_ATTR_FLOAT, .optional = true, .number = 1},
                          {"alpha", TL_ATTR_FLOAT, .optional = true, .number = 1},
                          {"beta", TL_ATTR_FLOAT, .optional = true, .number = 0.5F}),
        .types = {{"T", TL_FLOATS, TL_FLOAT32}},
        .shape_signature = "[n,h,w,c] -> [n,h,w,c]",
        .shape = lrn_shape,
        .time = tl_time_not_last,
        .eval = lrn_eval,
    },
    {0},
};
