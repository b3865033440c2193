/* NonMaxSuppression: V3 adds a least score, V4 padding and a count, and V5 soft suppression and the
 * scores. */
#include "image/kernels/suppression.h"

#include <math.h>
#include <string.h>

#include "kernels/cast.h"
#include "ops/eval.h"

enum { BOXES, SCORES, MAX_OUTPUT_SIZE, IOU_THRESHOLD, SCORE_THRESHOLD, SIGMA };

static bool is_padded(const tl_call *call) {
  return call->num_outputs > 1 && call->attrs[0].integer;
}

static tl_code suppression_shape(tl_call *call) {
  tl_fact *selected = call->out[0];
  if (is_padded(call)) {
    TL_TRY(tl_set_dim(call, selected, 0, tl_item(call->in[MAX_OUTPUT_SIZE], 0)));
  } else {
    tl_set_fresh_dim(call, selected, 0);
  }
  return call->num_outputs == 3 ? tl_unify_shape(call, selected, call->out[1]) : TL_OK;
}

static tl_code write_selection(tl_call *call, const tl_suppression *job, size_t count,
                               tl_dim length) {
  for (int i = 0; i < 1 + (call->num_outputs == 3); i++) {
    TL_TRY(tl_create_output(call, i, i ? call->types[0] : TL_INT32, 1, &length));
    tl_tensor *output = call->out[i];
    char *out = tl_clear_output(call, i);
    if (!i) memcpy(out, job->selected, count * sizeof(int32_t));
    for (size_t k = 0; i && k < count; k++, out += tl_width(output->dtype)) {
      tl_cast(out, output->dtype, &job->scores[job->selected[k]], TL_FLOAT32, 1);
    }
  }
  if (call->num_outputs > 1) *(int32_t *)call->out[call->num_outputs - 1]->data = (int32_t)count;
  return TL_OK;
}

static tl_code suppression_eval(tl_call *call) {
  float scalars[SIGMA + 1] = {[SCORE_THRESHOLD] = -INFINITY};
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
  TL_TRY(tl_check_fraction(call, "iou_threshold", job.iou_threshold));
  TL_TRY(tl_require_least(call, "'max_output_size'", most, 0));
  if (!(job.sigma >= 0)) return tl_reject(call, "sigma %g cannot be negative", job.sigma);
  job.boxes = tl_copy_as(call, call->in[BOXES], TL_FLOAT32);
  job.scores = tl_copy_as(call, call->in[SCORES], TL_FLOAT32);
  job.selected = tl_room(call, job.most, sizeof(int32_t));
  job.work = tl_scratch(call->env, tl_suppression_work(boxes, job.most));
  TL_TRY_ALLOC(job.boxes && job.scores && job.selected && job.work);
  size_t count = tl_suppress(&job);
  return write_selection(call, &job, count, is_padded(call) ? most : (tl_dim)count);
}

#define SCORE_TYPE(name) {name, TL_SET(TL_FLOAT16) | TL_SET(TL_FLOAT32), TL_FLOAT32}
#define NAMES "boxes|scores|max_output_size|iou_threshold|score_threshold"
#define PADS .attrs = TL_ATTRS({"pad_to_max_output_size", TL_ATTR_BOOL, .optional = true})
#define SUPPRESSES                                                                                 \
  .flags = TL_OP_SIZED_BY_DATA | TL_OP_RUNS_EMPTY, .shape = suppression_shape,                     \
  .eval = suppression_eval

const tl_op_def tl_suppression_ops[] = {
    {
        .name = "NonMaxSuppressionV2",
        .inputs = {"boxes|scores|max_output_size|iou_threshold", {TL_T, TL_T, TL_INT32, TL_U}},
        .outputs = {"selected_indices", {TL_INT32}},
        .shape_signature = "[n,4] [n] [] [] -> [?]",
        .types = {SCORE_TYPE("T"), SCORE_TYPE("T_threshold")},
        SUPPRESSES,
    },
    {
        .name = "NonMaxSuppressionV3",
        .inputs = {NAMES, {TL_T, TL_T, TL_INT32, TL_U, TL_U}},
        .outputs = {"selected_indices", {TL_INT32}},
        .shape_signature = "[n,4] [n] [] [] [] -> [?]",
        .types = {SCORE_TYPE("T"), SCORE_TYPE("T_threshold")},
        SUPPRESSES,
    },
    {
        .name = "NonMaxSuppressionV4",
        .inputs = {NAMES, {TL_T, TL_T, TL_INT32, TL_U, TL_U}},
        .outputs = {"selected_indices|valid_outputs", {TL_INT32, TL_INT32}},
        .shape_signature = "[n,4] [n] [] [] [] -> [?] []",
        PADS,
        .types = {SCORE_TYPE("T"), SCORE_TYPE("T_threshold")},
        SUPPRESSES,
    },
    {
        .name = "NonMaxSuppressionV5",
        .inputs = {NAMES "|soft_nms_sigma", {TL_T, TL_T, TL_INT32, TL_T, TL_T, TL_T}},
        .outputs = {"selected_indices|selected_scores|valid_outputs", {TL_INT32, TL_T, TL_INT32}},
        .shape_signature = "[n,4] [n] [] [] [] [] -> [?] [?] []",
        PADS,
        .types = {SCORE_TYPE("T")},
        SUPPRESSES,
    },
    {0},
};
