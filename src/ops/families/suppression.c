/* NonMaxSuppression: V4 adds padding and a count, and V5 soft suppression and the scores. */
#include "kernels/suppression.h"

#include <string.h>

#include "kernels/cast.h"
#include "ops/rules.h"

enum { BOXES, SCORES, MAX_OUTPUT_SIZE, IOU_THRESHOLD, SCORE_THRESHOLD, SIGMA };

static bool is_padded(const tl_call *call) {
  return call->num_outputs > 1 && call->attrs[0].integer;
}

static tl_code suppression_shape(tl_call *call) {
  TL_TRY(tl_set_shape(call, call->in[BOXES], 2, (tl_dim[]){TL_UNKNOWN, 4}));
  for (int i = SCORES; i < call->num_inputs; i++)
    TL_TRY(tl_set_rank(call, call->in[i], i == SCORES));
  TL_TRY(tl_unify_dim(call, call->in[BOXES], 0, call->in[SCORES], 0));
  TL_TRY(tl_set_rank(call, call->out[0], 1));
  TL_TRY(is_padded(call) ? tl_set_dim(call, call->out[0], 0, tl_item(call->in[MAX_OUTPUT_SIZE], 0))
                         : tl_set_fresh_dim(call, call->out[0], 0));
  if (call->num_outputs == 3) TL_TRY(tl_unify_shape(call, call->out[0], call->out[1]));
  return call->num_outputs > 1 ? tl_set_rank(call, call->out[call->num_outputs - 1], 0) : TL_OK;
}

/* A copy as float32, in scratch. */
static float *floats_of(tl_call *call, int index) {
  const tl_tensor *input = call->in[index];
  float *copy = tl_scratch(call->env, (uint64_t)input->size * sizeof(float));
  if (copy) tl_cast(copy, TL_FLOAT32, input->data, input->dtype, input->size);
  return copy;
}

static tl_code write_selection(tl_call *call, const tl_suppression *job, size_t count,
                               tl_dim length) {
  for (int i = 0; i < 1 + (call->num_outputs == 3); i++) {
    TL_TRY(tl_create_output(call, i, i ? call->types[0] : TL_INT32, 1, &length));
    tl_tensor *output = call->out[i];
    char *out = memset(output->data, 0, tl_tensor_bytes(output));
    if (!i) memcpy(out, job->selected, count * sizeof(int32_t));
    for (size_t k = 0; i && k < count; k++, out += tl_width(output->dtype)) {
      tl_cast(out, output->dtype, &job->scores[job->selected[k]], TL_FLOAT32, 1);
    }
  }
  if (call->num_outputs > 1) *(int32_t *)call->out[call->num_outputs - 1]->data = (int32_t)count;
  return TL_OK;
}

static tl_code suppression_eval(tl_call *call) {
  float scalars[SIGMA + 1] = {0};
  for (int i = IOU_THRESHOLD; i < call->num_inputs; i++) {
    tl_cast(&scalars[i], TL_FLOAT32, call->in[i]->data, call->in[i]->dtype, 1);
  }
  int32_t most = *(const int32_t *)call->in[MAX_OUTPUT_SIZE]->data;
  size_t boxes = call->in[SCORES]->size;
  tl_suppression job = {.count = boxes,
                        .most = TL_MIN((size_t)most, boxes),
                        .iou_threshold = scalars[IOU_THRESHOLD],
                        .score_threshold = scalars[SCORE_THRESHOLD],
                        .sigma = scalars[SIGMA]};
  if (!(job.iou_threshold >= 0 && job.iou_threshold <= 1)) {
    return tl_reject(call, "iou_threshold %g is not in [0, 1]", job.iou_threshold);
  }
  if (most < 0 || !(job.sigma >= 0)) {
    return tl_reject(call, "max_output_size %d and sigma %g cannot be negative", most, job.sigma);
  }
  job.boxes = floats_of(call, BOXES);
  TL_TRY_ALLOC(job.boxes);
  job.scores = floats_of(call, SCORES);
  TL_TRY_ALLOC(job.scores);
  job.selected = tl_scratch(call->env, job.most * sizeof(int32_t));
  TL_TRY_ALLOC(job.selected);
  job.work = tl_scratch(call->env, tl_suppression_work(boxes, job.most));
  TL_TRY_ALLOC(job.work);
  size_t count = tl_suppress(&job);
  return write_selection(call, &job, count, is_padded(call) ? most : (tl_dim)count);
}

#define SCORE_TYPE(name) {name, TL_SET(TL_FLOAT16) | TL_SET(TL_FLOAT32), TL_FLOAT32}
#define INPUTS(threshold_type)                                                                     \
  TL_IN("boxes", TL_T), TL_IN("scores", TL_T), TL_IN("max_output_size", TL_INT32),                 \
      TL_IN("iou_threshold", threshold_type), TL_IN("score_threshold", threshold_type)
#define PADS .attrs = TL_ATTRS({"pad_to_max_output_size", TL_ATTR_BOOL, .optional = true})
#define SUPPRESSES                                                                                 \
  .flags = TL_OP_SIZED_BY_DATA | TL_OP_RUNS_EMPTY, .shape = suppression_shape,                     \
  .eval = suppression_eval

const tl_op_def tl_suppression_ops[] = {
    {
        .name = "NonMaxSuppressionV3",
        .inputs = {INPUTS(TL_U)},
        .outputs = {"selected_indices", {TL_INT32}},
        .types = {SCORE_TYPE("T"), SCORE_TYPE("T_threshold")},
        SUPPRESSES,
    },
    {
        .name = "NonMaxSuppressionV4",
        .inputs = {INPUTS(TL_U)},
        .outputs = {"selected_indices|valid_outputs", {TL_INT32, TL_INT32}},
        PADS,
        .types = {SCORE_TYPE("T"), SCORE_TYPE("T_threshold")},
        SUPPRESSES,
    },
    {
        .name = "NonMaxSuppressionV5",
        .inputs = {INPUTS(TL_T), TL_IN("soft_nms_sigma", TL_T)},
        .outputs = {"selected_indices|selected_scores|valid_outputs", {TL_INT32, TL_T, TL_INT32}},
        PADS,
        .types = {SCORE_TYPE("T")},
        SUPPRESSES,
    },
    {0},
};
