/* Non-maximum suppression for each image and each class. */
#include <string.h>

#include "image/kernels/suppression.h"
#include "ops/eval.h"

enum { BOXES, SCORES, MAX_OUTPUT_SIZE, IOU_THRESHOLD, SCORE_THRESHOLD };

/* Gives a row of an image, a class and a box for each that is selected. */
static tl_code suppression_eval(tl_call *call) {
  const tl_tensor *scores = call->in[SCORES];
  size_t boxes = (size_t)scores->dims[2];
  size_t classes = (size_t)scores->dims[1];
  size_t lists = boxes ? scores->size / boxes : 0;
  tl_dim most = tl_item(call->in[MAX_OUTPUT_SIZE], 0);
  tl_suppression job = {.count = boxes,
                        .most = (size_t)TL_MIN(TL_MAX(most, 0), (tl_dim)boxes),
                        .iou_threshold = *(const float *)call->in[IOU_THRESHOLD]->data,
                        .score_threshold = *(const float *)call->in[SCORE_THRESHOLD]->data};
  TL_TRY(tl_check_fraction(call, "iou_threshold", job.iou_threshold));
  job.scores = tl_room(call, lists ? boxes : 0, sizeof(float));
  job.selected = tl_room(call, lists * job.most, sizeof(int32_t));
  job.work = tl_scratch(call->env, lists ? tl_suppression_work(boxes, job.most) : 0);
  size_t *counts = tl_room(call, lists, sizeof *counts);
  TL_TRY_ALLOC(job.scores && job.selected && job.work && counts);
  const int32_t *selected = job.selected;
  for (size_t list = 0; list < lists; list++) {
    job.boxes = (const float *)call->in[BOXES]->data + list / classes * boxes * 4;
    memcpy(job.scores, (const float *)scores->data + list * boxes, boxes * sizeof(float));
    counts[list] = tl_suppress(&job);
    job.selected += counts[list];
  }
  TL_TRY(tl_create_output(call, 0, TL_INT64, 2, (tl_dim[]){job.selected - selected, 3}));
  int64_t *row = call->out[0]->data;
  for (size_t list = 0; list < lists; list++) {
    for (size_t i = 0; i < counts[list]; i++) {
      *row++ = (int64_t)(list / classes);
      *row++ = (int64_t)(list % classes);
      *row++ = *selected++;
    }
  }
  return TL_OK;
}

const tl_op_def tl_class_suppression_ops[] = {
    {
        .name = "NonMaxSuppressionByClass",
        .inputs = {"boxes|scores|max_output_size|iou_threshold|score_threshold",
                   {TL_FLOAT32, TL_FLOAT32, TL_INT64, TL_FLOAT32, TL_FLOAT32}},
        .outputs = {"selected_indices", {TL_INT64}},
        .flags = TL_OP_OURS | TL_OP_SIZED_BY_DATA | TL_OP_RUNS_EMPTY,
        .shape_signature = "[b,n,4] [b,?,n] [] [] [] -> [K,3]",
        .shape = tl_shape_by_signature,
        .eval = suppression_eval,
    },
    {0},
};
