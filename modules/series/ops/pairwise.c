#include "series/kernels/pairwise.h"
#include "ops/eval.h"
#include "series/walking.h"

static tl_code nan_corrcoef_eval(tl_call *call) {
  const tl_tensor *x = call->in[0];
  tl_pairwise job = {tl_elements_as(call, x, TL_FLOAT64), (size_t)x->dims[0], (size_t)x->dims[1],
                     tl_staging(call, call->out[0], TL_FLOAT64)};
  TL_TRY_ALLOC(job.in && job.out);
  tl_correlate_pairs(call->env->threads, &job);
  tl_unstage(call->out[0], job.out, TL_FLOAT64);
  return TL_OK;
}

const tl_op_def tl_pairwise_ops[] = {
    {
        .name = "NanCorrcoef",
        .inputs = {"x", {TL_T}},
        .outputs = {"output", {TL_T}},
        .types = {{"T", TL_WALKED}},
        .flags = TL_OP_OURS,
        .shape_signature = "[n,?] -> [n,n]",
        .shape = tl_shape_by_signature,
        .eval = nan_corrcoef_eval,
    },
    {0},
};
