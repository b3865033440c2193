/* TFLite_Detection_PostProcess, whose options are a FlexBuffer with the names of our attributes. */
#include <math.h>

#include "tflite/translate/operator.h"

void tl_lite_detection(tl_lite *r, const tl_lite_operator *op) {
  static const struct {
    const char *name;
    tl_attr_kind kind;
    float fallback;
  } OPTIONS[] = {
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
  };
  tl_edge node = TL_EMIT(r, "DetectionPostProcess", tl_lite_real(r, op->in[0]),
                         tl_lite_real(r, op->in[1]), tl_lite_real(r, op->in[2]));
  for (size_t i = 0; i < TL_COUNT_OF(OPTIONS); i++) {
    double number =
        tl_flex_number(&r->file, op->custom_options, OPTIONS[i].name, OPTIONS[i].fallback);
    tl_attr value = {OPTIONS[i].kind, .real = number};
    if (value.kind != TL_ATTR_FLOAT)
      value.integer = fabs(number) <= INT32_MAX ? (int64_t)number : -1;
    tl_lite_set(r, node, OPTIONS[i].name, value);
  }
  tl_lite_give_all(op, node);
}
