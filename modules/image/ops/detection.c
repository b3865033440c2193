/* The last step of a single-shot detector, as in TensorFlow Lite's TFLite_Detection_PostProcess:
 * boxes are decoded against their anchors, and the best that do not overlap are kept. */
#include <math.h>
#include <stdlib.h>

#include "image/kernels/suppression.h"
#include "ops/eval.h"

enum { ENCODINGS, SCORES, ANCHORS };
enum { FOUND_BOXES, FOUND_CLASSES, FOUND_SCORES, FOUND_COUNT };
enum {
  MAX_DETECTIONS,
  CLASSES_PER_DETECTION,
  DETECTIONS_PER_CLASS,
  NUM_CLASSES,
  BY_CLASS,
  SCORE_THRESHOLD,
  IOU_THRESHOLD,
  CENTRE_SCALES, /* y, x */
  SIZE_SCALES = CENTRE_SCALES + 2,
};

static tl_code detection_shape(tl_call *call) {
  const tl_attr *attrs = call->attrs;
  for (int i = MAX_DETECTIONS; i <= NUM_CLASSES; i++)
    TL_TRY(tl_require_least(call, call->def->attrs[i].name, tl_dim_of(attrs[i].integer), 1));
  TL_TRY(tl_require_size(call, call->in[ENCODINGS], 2, 4));
  tl_dim columns = call->in[SCORES]->dims[2];
  if (tl_is_constant(columns) && (uint64_t)(columns - attrs[NUM_CLASSES].integer) > 1) {
    return tl_reject(call,
                     "the scores %s must have each of num_classes, after at most a background",
                     tl_shape_phrase(call->in[SCORES]).text);
  }
  tl_dim rows = tl_dim_mul(tl_dim_of(attrs[MAX_DETECTIONS].integer),
                           tl_dim_of(attrs[CLASSES_PER_DETECTION].integer));
  for (int i = FOUND_BOXES; i < FOUND_COUNT; i++) TL_TRY(tl_set_dim(call, call->out[i], 1, rows));
  return TL_OK;
}

typedef struct detection {
  float score;
  size_t anchor, label;
} detection;

typedef struct detector {
  const tl_call *call;
  tl_suppression suppression;
  const float *scores; /* of the first class */
  size_t columns, classes;
} detector;

/* An anchor is a centre and a size, y before x. */
static void decode_boxes(const tl_call *call, float *boxes, size_t count) {
  size_t step = (size_t)call->in[ENCODINGS]->dims[2];
  for (size_t i = 0; i < count; i++) {
    const float *code = (const float *)call->in[ENCODINGS]->data + i * step;
    const float *anchor = (const float *)call->in[ANCHORS]->data + 4 * i;
    for (int axis = 0; axis < 2; axis++) {
      float centre =
          (float)(code[axis] / call->attrs[CENTRE_SCALES + axis].real * anchor[2 + axis] +
                  anchor[axis]);
      float half = (float)(0.5 * exp(code[2 + axis] / call->attrs[SIZE_SCALES + axis].real) *
                           anchor[2 + axis]);
      boxes[4 * i + axis] = centre - half;
      boxes[4 * i + axis + 2] = centre + half;
    }
  }
}

static int by_falling_score(const void *first, const void *second) {
  const detection *a = first;
  const detection *b = second;
  if (a->score > b->score || a->score < b->score) return a->score > b->score ? -1 : 1;
  if (a->label != b->label) return a->label < b->label ? -1 : 1;
  return (a->anchor > b->anchor) - (a->anchor < b->anchor);
}

static void report(const detector *d, size_t row, const detection *found) {
  tl_tensor *const *out = d->call->out;
  for (size_t i = 0; i < 4; i++)
    ((float *)out[FOUND_BOXES]->data)[4 * row + i] = d->suppression.boxes[4 * found->anchor + i];
  ((float *)out[FOUND_CLASSES]->data)[row] = (float)found->label;
  ((float *)out[FOUND_SCORES]->data)[row] = found->score;
}

/* Boxes compete by their best class, and each that is kept reports its best few. */
static size_t detect_once(const detector *d, detection *room) {
  const tl_suppression *job = &d->suppression;
  for (size_t anchor = 0; anchor < job->count; anchor++) {
    const float *row = d->scores + anchor * d->columns;
    float best = row[0];
    for (size_t label = 1; label < d->classes; label++)
      best = row[label] > best ? row[label] : best;
    job->scores[anchor] = best;
  }
  size_t count = tl_suppress(job);
  size_t each = (size_t)d->call->attrs[CLASSES_PER_DETECTION].integer;
  for (size_t i = 0; i < count; i++) {
    size_t anchor = (size_t)job->selected[i];
    for (size_t label = 0; label < d->classes; label++)
      room[label] = (detection){d->scores[anchor * d->columns + label], anchor, label};
    qsort(room, d->classes, sizeof *room, by_falling_score);
    for (size_t k = 0; k < TL_MIN(each, d->classes); k++) report(d, i * each + k, &room[k]);
  }
  return count;
}

/* Boxes compete within each class, and the best of all are kept. */
static size_t detect_by_class(const detector *d, size_t most, detection *room) {
  const tl_suppression *job = &d->suppression;
  size_t kept = 0;
  for (size_t label = 0; label < d->classes; label++) {
    for (size_t anchor = 0; anchor < job->count; anchor++)
      job->scores[anchor] = d->scores[anchor * d->columns + label];
    size_t count = tl_suppress(job);
    for (size_t i = 0; i < count; i++)
      room[kept++] = (detection){job->scores[job->selected[i]], (size_t)job->selected[i], label};
    if (count) qsort(room, kept, sizeof *room, by_falling_score);
    kept = TL_MIN(kept, most);
  }
  for (size_t i = 0; i < kept; i++) report(d, i, &room[i]);
  return kept;
}

static tl_code detection_eval(tl_call *call) {
  const tl_attr *attrs = call->attrs;
  TL_TRY(tl_check_fraction(call, "nms_iou_threshold", attrs[IOU_THRESHOLD].real));
  size_t count = (size_t)call->in[ANCHORS]->dims[0];
  size_t most = (size_t)attrs[MAX_DETECTIONS].integer;
  size_t each_pass = attrs[BY_CLASS].integer
                         ? (size_t)TL_MIN(attrs[DETECTIONS_PER_CLASS].integer, (int64_t)most)
                         : most;
  detector d = {call,
                {.count = count,
                 .most = TL_MIN(each_pass, count),
                 .iou_threshold = (float)attrs[IOU_THRESHOLD].real,
                 /* A score that equals the threshold passes. */
                 .score_threshold = nextafterf((float)attrs[SCORE_THRESHOLD].real, -INFINITY)},
                .columns = (size_t)call->in[SCORES]->dims[2],
                .classes = (size_t)attrs[NUM_CLASSES].integer};
  d.scores = (const float *)call->in[SCORES]->data + (d.columns - d.classes);
  float *boxes = tl_room(call, count, 4 * sizeof *boxes);
  detection *room = tl_scratch(call->env, ((uint64_t)2 * most + d.classes) * sizeof *room);
  tl_suppression *job = &d.suppression;
  job->boxes = boxes;
  job->scores = tl_room(call, count, sizeof(float));
  job->selected = tl_room(call, job->most, sizeof(int32_t));
  job->work = tl_scratch(call->env, tl_suppression_work(count, job->most));
  TL_TRY_ALLOC(boxes && room && job->scores && job->selected && job->work);
  decode_boxes(call, boxes, count);
  for (int i = FOUND_BOXES; i < FOUND_COUNT; i++) tl_clear_output(call, i);
  size_t found = !count                    ? 0
                 : attrs[BY_CLASS].integer ? detect_by_class(&d, most, room)
                                           : detect_once(&d, room);
  *(float *)call->out[FOUND_COUNT]->data = (float)found;
  return TL_OK;
}

const tl_op_def tl_detection_ops[] = {
    {
        .name = "DetectionPostProcess",
        .inputs = {"box_encodings|class_scores|anchors", {TL_FLOAT32, TL_FLOAT32, TL_FLOAT32}},
        .outputs = {"boxes|classes|scores|count", {TL_FLOAT32, TL_FLOAT32, TL_FLOAT32, TL_FLOAT32}},
        .attrs = TL_ATTRS(
            {"max_detections", TL_ATTR_INT},
            {"max_classes_per_detection", TL_ATTR_INT, .optional = true, .number = 1},
            {"detections_per_class", TL_ATTR_INT, .optional = true, .number = 100},
            {"num_classes", TL_ATTR_INT}, {"use_regular_nms", TL_ATTR_BOOL, .optional = true},
            {"nms_score_threshold", TL_ATTR_FLOAT}, {"nms_iou_threshold", TL_ATTR_FLOAT},
            {"y_scale", TL_ATTR_FLOAT}, {"x_scale", TL_ATTR_FLOAT}, {"h_scale", TL_ATTR_FLOAT},
            {"w_scale", TL_ATTR_FLOAT}),
        .flags = TL_OP_OURS,
        .shape_signature = "[1,n,?] [1,n,?] [n,4] -> [1,?,4] [1,?] [1,?] [1]",
        .shape = detection_shape,
        .eval = detection_eval,
    },
    {0},
};
