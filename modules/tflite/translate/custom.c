/* The interpreter's own custom ops, whose options are a FlexBuffer with the names of our
 * attributes. */
#include <math.h>

#include "tflite/translate/operator.h"

typedef struct named_option {
  const char *name;
  tl_attr_kind kind;
  float fallback;
} named_option;

/* `options` is ended by {0}. */
static void finish(tl_lite *r, const tl_lite_operator *op, tl_edge node,
                   const named_option *options) {
  for (const named_option *option = options; option->name; option++) {
    double number = tl_flex_number(&r->file, op->custom_options, option->name, option->fallback);
    tl_attr value = {option->kind, .real = number};
    if (value.kind != TL_ATTR_FLOAT)
      value.integer = fabs(number) <= INT32_MAX ? (int64_t)number : -1;
    tl_lite_set(r, node, option->name, value);
  }
  tl_lite_give_all(op, node);
}

void tl_lite_detection(tl_lite *r, const tl_lite_operator *op) {
  static const named_option OPTIONS[] = {
      {"max_detections", TL_ATTR_INT},
      {"max_classes_per_detection", TL_ATTR_INT},
      {"detections_per_class", TL_ATTR_INT, 100},
      {"num_classes", TL_ATTR_INT},
      {"use_regular_nms", TL_ATTR_BOOL},
      {"nms_score_threshold", TL_ATTR_FLOAT},
      {"nms_iou_threshold", TL_ATTR_FLOAT},
      {"y_scale", TL_ATTR_FLOAT},
      {"x_scale", TL_ATTR_FLOAT},
      {"h_scale", TL_ATTR_FLOAT},
      {"w_scale", TL_ATTR_FLOAT},
      {0},
  };
  tl_edge node = TL_EMIT(r, "DetectionPostProcess", tl_lite_real(r, op->in[0]),
                         tl_lite_real(r, op->in[1]), tl_lite_real(r, op->in[2]));
  finish(r, op, node, OPTIONS);
}

void tl_lite_spectrogram(tl_lite *r, const tl_lite_operator *op) {
  static const named_option OPTIONS[] = {{"window_size", TL_ATTR_INT},
                                         {"stride", TL_ATTR_INT},
                                         {"magnitude_squared", TL_ATTR_BOOL},
                                         {0}};
  finish(r, op, TL_EMIT(r, "AudioSpectrogram", tl_lite_stored(r, op->in[0])), OPTIONS);
}

/* The interpreter reads the frequencies as whole numbers. */
void tl_lite_mfcc(tl_lite *r, const tl_lite_operator *op) {
  static const named_option OPTIONS[] = {{"upper_frequency_limit", TL_ATTR_INT},
                                         {"lower_frequency_limit", TL_ATTR_INT},
                                         {"filterbank_channel_count", TL_ATTR_INT},
                                         {"dct_coefficient_count", TL_ATTR_INT},
                                         {0}};
  tl_edge rate = tl_lite_as_scalar(r, tl_lite_stored(r, op->in[1]));
  finish(r, op, TL_EMIT(r, "Mfcc", tl_lite_stored(r, op->in[0]), rate), OPTIONS);
}
