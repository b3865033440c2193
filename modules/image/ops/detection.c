/* The last step of a single-shot detector, as in TensorFlow Lite's TFLite_Detection_PostProcess:
 * boxes are decoded against their anchors, and the best that do not overlap are kept.
 * CombinedNonMaxSuppression does the same for a batch of boxes that are decoded already. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "image/kernels/suppression.h"
#include "ops/eval.h"
#include "ops/timing.h"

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
  size_t class_step; /* from the boxes of one class to those of the next; 0 if they share them */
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

/* Boxes compete within each class, and the best of all are left in `room`. */
static size_t best_of_classes(const detector *d, size_t most, detection *room) {
  tl_suppression of_class = d->suppression;
  tl_suppression *job = &of_class;
  size_t kept = 0;
  for (size_t label = 0; label < d->classes; label++, job->boxes += d->class_step) {
    for (size_t anchor = 0; anchor < job->count; anchor++)
      job->scores[anchor] = d->scores[anchor * d->columns + label];
    size_t count = tl_suppress(job);
    for (size_t i = 0; i < count; i++)
      room[kept++] = (detection){job->scores[job->selected[i]], (size_t)job->selected[i], label};
    if (count) qsort(room, kept, sizeof *room, by_falling_score);
    kept = TL_MIN(kept, most);
  }
  return kept;
}

static size_t detect_by_class(const detector *d, size_t most, detection *room) {
  size_t kept = best_of_classes(d, most, room);
  for (size_t i = 0; i < kept; i++) report(d, i, &room[i]);
  return kept;
}

static bool make_room(const tl_call *call, tl_suppression *job) {
  job->scores = tl_room(call, job->count, sizeof(float));
  job->selected = tl_room(call, job->most, sizeof(int32_t));
  job->work = tl_scratch(call->env, tl_suppression_work(job->count, job->most));
  return job->scores && job->selected && job->work;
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
  d.suppression.boxes = boxes;
  TL_TRY_ALLOC(boxes && room && make_room(call, &d.suppression));
  decode_boxes(call, boxes, count);
  for (int i = FOUND_BOXES; i < FOUND_COUNT; i++) tl_clear_output(call, i);
  size_t found = !count                    ? 0
                 : attrs[BY_CLASS].integer ? detect_by_class(&d, most, room)
                                           : detect_once(&d, room);
  *(float *)call->out[FOUND_COUNT]->data = (float)found;
  return TL_OK;
}

/* ---- CombinedNonMaxSuppression ---- */

enum { BOXES, MOST_A_CLASS = SCORES + 1, MOST_IN_ALL, MOST_OVERLAP, LEAST_SCORE };
enum { KEPT_BOXES, KEPT_SCORES, KEPT_CLASSES, KEPT_COUNTS };
enum { PAD_PER_CLASS, CLIP_BOXES };

static tl_code combined_shape(tl_call *call) {
  TL_TRY(tl_require_count(call, MOST_A_CLASS, "'max_output_size_per_class'", 1));
  TL_TRY(tl_require_count(call, MOST_IN_ALL, "'max_total_size'", 1));
  tl_dim sets = call->in[BOXES]->dims[2];
  if (tl_is_constant(sets) && sets != 1)
    TL_TRY(tl_unify_dim(call, call->in[BOXES], 2, call->in[SCORES], 2));
  tl_dim rows = tl_item(call->in[MOST_IN_ALL], 0);
  if (call->attrs[PAD_PER_CLASS].integer) {
    tl_dim padded = tl_dim_mul(tl_item(call->in[MOST_A_CLASS], 0), call->in[SCORES]->dims[2]);
    if (!tl_is_constant(rows) || !tl_is_constant(padded)) return TL_OK;
    rows = TL_MIN(rows, padded);
  }
  for (int i = KEPT_BOXES; i < KEPT_COUNTS; i++) TL_TRY(tl_set_dim(call, call->out[i], 1, rows));
  return TL_OK;
}

static tl_code combined_time(tl_call *call, tl_timing *timing) {
  timing->together = 1 << BOXES | 1 << SCORES;
  return timing->axis ? tl_time_not_local(call, timing) : TL_OK;
}

static void report_combined(const detector *d, size_t row, const detection *found) {
  tl_tensor *const *out = d->call->out;
  const float *box = d->suppression.boxes + found->label * d->class_step + 4 * found->anchor;
  for (size_t i = 0; i < 4; i++) {
    ((float *)out[KEPT_BOXES]->data)[4 * row + i] =
        d->call->attrs[CLIP_BOXES].integer ? fmaxf(fminf(box[i], 1), 0) : box[i];
  }
  ((float *)out[KEPT_SCORES]->data)[row] = found->score;
  ((float *)out[KEPT_CLASSES]->data)[row] = (float)found->label;
}

static tl_code combined_eval(tl_call *call) {
  tl_tensor *const *in = call->in;
  size_t count = (size_t)in[BOXES]->dims[1];
  size_t sets = (size_t)in[BOXES]->dims[2];
  size_t classes = (size_t)in[SCORES]->dims[2];
  size_t rows = (size_t)call->out[KEPT_SCORES]->dims[1];
  size_t most = TL_MIN((size_t)tl_item(in[MOST_A_CLASS], 0), rows);
  detector d = {call,
                {.count = count,
                 .most = TL_MIN(most, count),
                 .iou_threshold = *(const float *)in[MOST_OVERLAP]->data,
                 .score_threshold = *(const float *)in[LEAST_SCORE]->data},
                .columns = classes,
                .classes = classes,
                .class_step = sets > 1 ? 4 * count : 0};
  TL_TRY(tl_check_fraction(call, "iou_threshold", d.suppression.iou_threshold));
  for (int i = KEPT_BOXES; i <= KEPT_COUNTS; i++) tl_clear_output(call, i);
  if (!in[SCORES]->size) return TL_OK;
  float *boxes = tl_room(call, count * sets, 4 * sizeof *boxes);
  detection *room = tl_room(call, rows + most, sizeof *room);
  d.suppression.boxes = boxes;
  TL_TRY_ALLOC(boxes && room && make_room(call, &d.suppression));
  const float *given = in[BOXES]->data;
  for (size_t image = 0; image < call->out[KEPT_COUNTS]->size; image++) {
    for (size_t i = 0; i < count * sets; i++, given += 4)
      memcpy(boxes + 4 * (i % sets * count + i / sets), given, 4 * sizeof *boxes);
    d.scores = (const float *)in[SCORES]->data + image * count * classes;
    size_t kept = best_of_classes(&d, rows, room);
    for (size_t i = 0; i < kept; i++) report_combined(&d, image * rows + i, &room[i]);
    ((int32_t *)call->out[KEPT_COUNTS]->data)[image] = (int32_t)kept;
  }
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
    {
        .name = "CombinedNonMaxSuppression",
        .inputs =
            {"boxes|scores|max_output_size_per_class|max_total_size|iou_threshold|score_threshold",
             {TL_FLOAT32, TL_FLOAT32, TL_INT32, TL_INT32, TL_FLOAT32, TL_FLOAT32}},
        .outputs = {"nmsed_boxes|nmsed_scores|nmsed_classes|valid_detections",
                    {TL_FLOAT32, TL_FLOAT32, TL_FLOAT32, TL_INT32}},
        .attrs = TL_ATTRS({"pad_per_class", TL_ATTR_BOOL, .optional = true},
                          {"clip_boxes", TL_ATTR_BOOL, .optional = true, .number = 1}),
        .shape_signature = "[b,n,?,4] [b,n,?] [] [] [] [] -> [b,?,4] [b,?] [b,?] [b]",
        .shape = combined_shape,
        .time = combined_time,
        .eval = combined_eval,
    },
    {0},
};
