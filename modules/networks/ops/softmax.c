/* Softmax and LogSoftmax, along the last axis. */
#include "networks/kernels/softmax.h"

#include "ops/reducing.h"
#include "ops/timing.h"

static tl_code softmax_eval(tl_call *call) {
  tl_tensor *input = call->in[0];
  tl_tensor *output = call->out[0];
  tl_around shape = tl_around_axis(input, input->rank - 1);
  tl_softmax_job job = {tl_wide_dtype(input->dtype), call->def->variant, shape.outer, shape.length};
  tl_threads *threads = job.rows > 4 ? call->env->threads : NULL;
  job.in = tl_elements_as(call, input, job.dtype);
  job.out = tl_staging(call, output, job.dtype);
  job.workspace = tl_worker_scratch(call->env, threads, tl_softmax_workspace(&job));
  TL_TRY_ALLOC(job.in && job.out && job.workspace);
  tl_softmax(threads, &job);
  tl_unstage(output, job.out, job.dtype);
  return TL_OK;
}

#define SOFTMAX(op_name, output, logarithms)                                                       \
  {.name = (op_name),                                                                              \
   .inputs = {"logits", {TL_T}},                                                                   \
   .outputs = {(output), {TL_T}},                                                                  \
   .types = {{"T", TL_FLOATS}},                                                                    \
   .variant = (logarithms),                                                                        \
   .shape = tl_shape_along_last,                                                                   \
   .time = tl_time_not_last,                                                                       \
   .eval = softmax_eval}

const tl_op_def tl_softmax_ops[] = {
    SOFTMAX("Softmax", "softmax", false),
    SOFTMAX("LogSoftmax", "logsoftmax", true),
    {0},
};
